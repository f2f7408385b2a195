"""The real Copilot CLI, OpenCode and Gemini CLI, against the mock API."""

import json
import time

import pytest

from counsel.detect import leads
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.store import ledger
from tests.support.fixes import CLAUDE, applied, changed_in_git, do, real_project
from tests.support.other_agents import story, tokens
from tests.support.real_clients import Copilot, Gemini, OpenCode, says

# Where counsel writes. The clients' other files change at every run.
WRITTEN = (
    *(".copilot/hooks/*", ".copilot/skills/**/*", ".copilot/mcp-config.json"),
    *(".config/opencode/opencode.json", ".config/opencode/commands/*"),
    *(".gemini/settings.json", ".gemini/commands/*", ".gemini/tmp/*/memory/*"),
)


@pytest.mark.parametrize("kind", [Copilot, OpenCode, Gemini])
@pytest.mark.timeout(400)
def test_a_planted_failure_is_found_and_its_fix_reaches_the_model(world, monkeypatch, kind):
    monkeypatch.setattr(leads, "LEAST_DAYS", 1)  # The clients keep the real time.
    world.settings('judge = "off"')
    real_project(world, {"price.py": "total = a - b\n", "kept.py": "a\n"})
    price = world.project / "price.py"
    world.program("pytest", "echo 'bash: pytest: command not found'; exit 127")
    world.program("uv", "echo 4 passed")
    work = [kind.shell("pytest -x"), kind.shell("uv run pytest -x"), says("It passes.")]
    with world.model_api(kind.edit(price, "a - b", "a + b"), *work * 3) as api:
        client = kind(world, api)
        for _ in range(3):
            client.prompt('Fix "price.py".')
            world.store()

    prompt = 'prompt Fix "price.py". headless'
    calls = ["Bash pytest -x failed 127", "Bash uv run pytest -x ok"]
    assert story(world) == [prompt, "Edit price.py ok", *calls, *[prompt, *calls] * 2]
    assert tokens(world) == client.served()
    sessions = world.json("sessions")
    assert [(s["agent"], s["project"]) for s in sessions] == [(kind.agent, str(world.project))] * 3
    assert all(session["totals"]["cost_usd"] for session in sessions)
    (found,) = world.advice()
    assert "uv run pytest" in found["remedy"]["text"]
    ladder = [offer.kind for offer in ledger.existing(world.store(), 1).remedies]
    assert ladder == (["rule"] if kind is OpenCode else ["rule", "guard"])
    assert {each["session"] for each in found["evidence"]} == {s["id"] for s in sessions}

    # One more session has every kind of fix, since a client is slow to start.
    world.git(world.project, "commit", "-qam", "Add")
    world.program("make", "echo 'port 5432 refused'; exit 2")
    world.program("tidy", 'echo tidied >> "$1"')
    world.program("lint", "echo E999; exit 1")
    work = [kind.shell("pytest -x"), kind.shell("make"), kind.edit(price, "a + b", "b + a")]
    work += [kind.edit(world.project / "kept.py", "a", "b")] * (kind is not OpenCode)
    with world.model_api(*work, says("Done."), says("It fails.")) as api:
        client, seen = kind(world, api), len(world.api_requests())
        client.env["COUNSEL_HOME"] = str(world.state)
        if kind is Copilot:  # Only then does it run the hooks in Claude Code's settings too.
            client.write(".copilot/config.json", {"trustedFolders": [str(world.project)]})
        before = written_files(world)
        world.run("setup", "--agent", kind.agent, "--yes")
        world.run("accept", 1)
        do(world, 1)
        steps = "Ship $ARGUMENTS, and not !{touch ran} or @{kept.py}."
        applied(world, Command("ship", "Ship it", steps), agents=[kind.agent])
        applied(world, Rule("Prices are in cents."), "--team", agents=[kind.agent])
        if kind is not OpenCode:
            add_hooks(world, kind.agent)
        client.command("ship", "today")

    first, *_, last = (json.dumps(body) for body in world.api_requests()[seen:] if "tools" in body)
    assert first.count("Run `uv run pytest`, never") == first.count("Prices are in cents.") == 1
    if kind is not Copilot:  # It starts a command only in its terminal interface.
        assert "Ship today, and" in first and not (world.project / "ran").exists()
    assert "suggestions" in first  # a tool of our MCP server
    if kind is not OpenCode:
        for words in ("Use uv.", "Start the database.", "Leave it alone.", "E999"):
            assert last.count(words) == 1, words
        assert price.read_text() == "total = b + a\ntidied\n"
        assert (world.project / "kept.py").read_text() == "a\n"
        told = story(world)
        assert {"Bash pytest -x blocked", "Edit kept.py blocked"} <= {*told}
        assert not any(line.startswith("prompt") and "E999" in line for line in told), told
        # The sweep that a session's end starts is not waited for.
        assert any(
            (world.state / "background.lock").exists() or time.sleep(0.1) for _ in range(300)
        )
    assert f"mcp: {kind.agent}" in world.run("doctor").stdout

    for item in world.json("ledger")[::-1]:
        do(world, item["id"], "--undo")
    world.run("uninstall", "--yes")
    assert written_files(world) == before
    assert changed_in_git(world) == "M price.py"
    assert "counsel" not in (world.project / ".git/info/exclude").read_text()


def add_hooks(world, agent):
    """The first three are the person's own, in two agents, and are the team's as well."""
    for remedy in (
        Guard("Use uv.", "pytest", "uv run pytest", fails=True),
        Hint("port 5432 refused", "Start the database."),
        Hook("after_edit", "tidy {file}", files=("*.py",)),
    ):
        applied(world, remedy, agents=[CLAUDE, agent])
        applied(world, remedy, "--team", agents=[agent])
    applied(world, Guard("Leave it alone.", path="kept.py"), "--team", agents=[agent])
    applied(world, Hook("before_stop", "lint"), agents=[agent])


def written_files(world):
    files = (file for glob in WRITTEN for file in world.home.glob(glob) if file.is_file())
    return {file: file.read_bytes() for file in files}
