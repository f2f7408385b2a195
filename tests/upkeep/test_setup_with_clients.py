"""`counsel setup`, `/counsel`, the plugin and `uninstall`, as the real clients meet them."""

import json
import re
import subprocess

import pytest

from counsel.remedies.kinds.rule import Rule
from counsel.upkeep.parts import PLUGIN
from tests.support.fixes import call, claude, planted, real_project, state
from tests.support.habits import bare_pytest
from tests.support.rollouts import Codex

RULE = "Address the user as Captain."
SKILL = "Walk the user through counsel's pending advice"


@pytest.fixture(autouse=True)
def project(world):
    real_project(world)
    world.settings('judge = "off"\nbackground_tokens = 0')


def run(command, **options):
    pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 120}
    done = subprocess.run(command, shell=isinstance(command, str), **pipes, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(world, way, agent="claude", **options):
    world.needs("node"), world.needs(agent)
    if way == "setup":
        world.run("setup", "--yes", "--agent", agent)
        return
    for command in world.run("setup", "--plugin", "--agent", agent).stdout.splitlines():
        run(command, **options)


def typed(world, words, *options):
    return run([world.needs("claude"), "-p", words, *options])


def test_the_person_applies_a_fix_through_the_command_and_no_model_is_asked(world):
    number = planted(world, Rule(RULE), status="pending")
    with world.model_api():
        installed(world, "setup")
        claude(world, "--session-id", session := "11111111-1111-4111-8111-111111111111")
        asked = len(world.api_requests())
        assert RULE in typed(world, "/counsel", "--resume", session)
        preview = typed(world, f"/counsel apply {number}", "--resume", session)
        confirmation = re.search(r"/counsel apply \d+ \w{4}", preview)[0]
        assert (state(world), len(world.api_requests())) == ("not applied", asked)
        assert confirmation not in claude(world, "--resume", session)[-1]
        assert "Wrote" in typed(world, confirmation, "--resume", session)
        assert RULE in claude(world)[-1]


def test_the_model_can_neither_start_the_command_nor_run_counsel(world):
    number = planted(world, Rule(RULE), status="accepted")
    tries = [
        call("Skill", skill="counsel", args=f"apply {number}"),
        call("Bash", command=f"echo y | counsel do {number}"),
    ]
    with world.model_api(*tries):
        installed(world, "setup")
        # With hooks off, the command's words go to the model.
        off = ["--settings", '{"disableAllHooks": true}', "--permission-mode", "default"]
        sent = claude(world, *off, prompt=f"/counsel apply {number}")
    assert SKILL in sent[0]
    assert (sent[-1].count('"is_error": true'), state(world)) == (2, "not applied")


@pytest.mark.parametrize("way", ["setup", "plugin"])
def test_claude_gets_the_notice_and_the_server_and_keeps_its_settings(world, way):
    world.habit(bare_pytest)
    world.advice()
    (settings := world.claude / "settings.json").write_text('{ "cleanupPeriodDays": 90 }')
    tool = f"mcp__{'plugin_counsel_' if way == 'plugin' else ''}counsel__recall"
    with world.model_api(call(tool, error="pytest: command not found")):
        installed(world, way)
        options = ["--allowedTools", tool, "--output-format", "stream-json", "--verbose"]
        assert "waiting in this project. Type /counsel." in typed(world, "go", *options)
        assert "uv run pytest -x" in json.dumps(world.api_requests()[-1]["messages"])
        assert "/counsel apply 1" in typed(world, "/counsel")
        offered = world.run("setup", "--dry-run").stdout
        assert offered.count("from the plugin") == (3 if way == "plugin" else 0)
        world.run("doctor")
        own = json.loads((world.home / ".claude.json").read_text())
        said = world.run("uninstall", "--yes").stdout
        if way == "plugin":
            for command in re.findall(r"claude plugin .*", said):
                run(command)
        else:
            del own["mcpServers"]
            assert json.loads((world.home / ".claude.json").read_text()) == own
            assert settings.read_text() == '{ "cleanupPeriodDays": 90 }'
        assert "counsel" not in json.dumps(json.loads(settings.read_text()))
        assert "counsel__" not in claude(world)[-1]


@pytest.mark.parametrize("way", ["setup", "plugin"])
def test_codex_gets_the_skill_and_a_server_with_our_store(world, way):
    planted(world, Rule(RULE), status="pending")
    source = "text(await tools.mcp__counsel__suggestions({}));"
    with world.model_api({"reply": [{"tool": "exec", "input": source}]}) as api:
        codex = Codex(world, api)
        codex.config.write_text(
            codex.config.read_text().replace("plugins = false", "plugins = true")
        )
        before = codex.config.read_text()
        codex.env["COUNSEL_HOME"] = str(world.state) if way == "plugin" else "/nowhere"
        installed(world, way, "codex", env=codex.env)
        codex.exec("$counsel" if way == "setup" else "$counsel:counsel")
    sent = json.dumps(world.api_requests()[-1]["input"])
    assert SKILL in sent and "It keeps happening." in sent
    said = world.run("uninstall", "--yes").stdout
    for command in re.findall(r"codex plugin .*", said):
        run(command, env=codex.env)
    assert codex.config.read_text().strip() == before.strip()


def test_claude_finds_the_plugin_sound(world):
    world.needs("node")
    with world.model_api():
        assert "passed" in run([world.needs("claude"), "plugin", "validate", str(PLUGIN)])
