"""Fixes and set-up for Copilot CLI, OpenCode and Gemini CLI, with no real client."""

import json
import os
import subprocess
import tomllib

import pytest

from counsel.advice.gathering import facts_in
from counsel.advice.verify import cannot_run
from counsel.agents.copilot import dialect as copilot
from counsel.agents.gemini import dialect as gemini
from counsel.core import clock
from counsel.detect.leads import Tally
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.rule import Rule
from counsel.sessions.ids import start_of_id
from counsel.setup.project import Setup
from tests.support.fixes import (
    CLAUDE,
    CODEX,
    applied,
    changed_in_git,
    do,
    fire,
    planted,
    real_project,
    users_files,
    worktree,
)

COPILOT, OPENCODE, GEMINI = "copilot", "opencode", "gemini"
RULE, GUARD = Rule("Prices are in cents."), Guard("Use uv.", "pytest", fails=True)
OWN = ".github/copilot-instructions.md"


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def changed(world):
    return sorted(line.split()[-1] for line in changed_in_git(world).splitlines())


def started_in(world, *folders):
    projects = {str(folder): folder.name for folder in folders}
    put(world.home / ".gemini/projects.json", json.dumps({"projects": projects}))


@pytest.mark.parametrize(
    ("agents", "there", "written"),
    [
        ([GEMINI], [], ["GEMINI.md"]),
        ([GEMINI], ["AGENTS.md"], ["AGENTS.md", "GEMINI.md"]),
        ([CLAUDE], ["CLAUDE.md", "GEMINI.md"], ["CLAUDE.md", "GEMINI.md"]),
        ([COPILOT], [], [OWN]),
        ([COPILOT], ["CLAUDE.md"], ["CLAUDE.md"]),
        ([COPILOT, CODEX], [OWN], ["AGENTS.md"]),
        ([COPILOT, GEMINI], [], ["GEMINI.md"]),
        ([OPENCODE], [], ["AGENTS.md"]),
        ([OPENCODE], ["CLAUDE.md"], ["CLAUDE.md"]),
        ([OPENCODE, CLAUDE], [], ["AGENTS.md"]),
        ([OPENCODE], ["AGENTS.md", "CLAUDE.md"], ["AGENTS.md", "CLAUDE.md"]),
    ],
)
def test_a_teams_rule_goes_in_the_fewest_files_that_reach_all(world, agents, there, written):
    real_project(world, {name: f"# {name}\n" for name in there})
    applied(world, RULE, "--team", agents=agents)
    assert changed(world) == written


def test_gemini_needs_no_file_of_its_own_when_it_is_told_to_read_the_common_one(world):
    settings = json.dumps({"context": {"fileName": "AGENTS.md"}})
    real_project(world, {"AGENTS.md": "# Shop\n", ".gemini/settings.json": settings})
    applied(world, RULE, "--team", agents=[GEMINI])
    assert changed(world) == ["AGENTS.md"]


def test_no_file_is_made_that_would_hide_the_one_that_opencode_reads(world):
    real_project(world, {"CLAUDE.md": "# Shop\n"})
    said = do(world, planted(world, RULE, agents=[CODEX, OPENCODE]), "--team", exit=1).output
    assert "A new AGENTS.md would hide CLAUDE.md from OpenCode." in said
    assert changed(world) == []

    put(world.claude / "CLAUDE.md", "Be brief.\n")
    applied(world, RULE, agents=[CLAUDE, OPENCODE], project="")
    assert (world.claude / "CLAUDE.md").read_text().count("cents") == 1
    assert not (world.home / ".config/opencode").exists()


def test_a_personal_rule_reaches_each_folder_that_gemini_has_worked_in(world):
    real_project(world)
    other = world.repository("other")
    started_in(world, world.project, world.project / "src", worktree(world), other)
    before = users_files(world)
    number = applied(world, RULE, agents=[GEMINI])
    notes = world.home.glob(".gemini/tmp/*/memory/MEMORY.md")
    assert sorted(note.parts[-3] for note in notes) == ["shop", "shop-fix", "src"]
    do(world, number, "--undo")
    assert users_files(world) == before


def test_a_personal_rule_says_if_gemini_has_no_place_for_it_yet(world):
    for agents in ([GEMINI], [CLAUDE, GEMINI]):
        said = do(world, planted(world, RULE, agents=agents)).output
        assert "only once you have started it in this project" in said


def test_an_edit_leaves_a_command_of_geminis_valid_and_inert(world):
    name = ".gemini/commands/ship.toml"
    real_project(world, {name: 'prompt = "Run make."\n', "GEMINI.md": "# Shop\n"})
    facts = facts_in(db := world.store(), Setup(db, str(world.project)), clock.last_days(30))

    def objections(new):
        return " ".join(Edit((Replacement(name, "make", new),)).objections(facts, Tally([])))

    assert not objections("just")
    assert "valid TOML" in objections('"just"')
    assert "by itself" in objections("!{just}") and "by itself" in objections("\\u0040{.env}")


def test_opencodes_settings_keep_their_comments_and_list_the_rules_while_there_is_one(world):
    real_project(world)
    text = '{\n  // mine\n  "instructions": [\n    "a.md", // "b.md",\n  ],\n  /* "x": 1 */\n}\n'
    file = put(world.home / ".config/opencode/opencode.jsonc", text)
    before = users_files(world)
    first = applied(world, RULE, agents=[OPENCODE])
    second = applied(world, Rule("Dates are in UTC."), agents=[OPENCODE])
    world.run("setup", "--agent", OPENCODE, "--yes")
    assert all(words in file.read_text() for words in ("// mine", '// "b.md",', '/* "x": 1 */'))
    assert changed(world) == []

    do(world, first, "--undo")
    assert file.read_text().count(".agents/counsel/*.md") == 1
    do(world, second, "--undo")
    world.run("uninstall", "--yes")
    assert users_files(world) == before


@pytest.mark.parametrize(
    "steps", ["Run !{rm x} on @{.env} for $ARGUMENTS.", "a ''' \\ \"\"\" $ARGUMENTS"]
)
def test_a_command_for_gemini_is_toml_that_runs_and_sends_nothing(world, steps):
    applied(world, Command("ship", 'Say "go"', steps), agents=[GEMINI])
    command = tomllib.loads((world.project / ".gemini/commands/ship.toml").read_text())
    assert command["description"] == 'Say "go"' and "{{args}}" in command["prompt"]
    assert "!{" not in command["prompt"] and "@{" not in command["prompt"]


def test_an_agent_with_no_hooks_is_told_so_and_offered_a_rule(world):
    hint = Hint("port 5432", "Start the database.")
    said = do(world, planted(world, hint, agents=[OPENCODE]), exit=1).output
    assert "cannot add to OpenCode" in said and "counsel ledger add 'When a call" in said
    said = do(world, planted(world, GUARD, agents=[CLAUDE, OPENCODE])).output
    assert "A guard needs hooks that counsel cannot add to OpenCode" in said
    assert cannot_run(GUARD, [OPENCODE]) and not cannot_run(GUARD, [GEMINI, OPENCODE])
    assert (
        "runs no command hooks" in world.run("hook", "install", "--agent", OPENCODE, exit=1).output
    )


def test_copilot_gets_nothing_from_a_personal_hook_in_claude_codes_settings(world, monkeypatch):
    applied(world, GUARD, agents=[CLAUDE, COPILOT])
    call = {"tool_input": {"command": "pytest"}}
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(world.project))
    assert fire(world, "PreToolUse", **call)  # Claude Code, though Copilot started it
    assert not fire(world, "PreToolUse", timestamp="2027-01-02T15:24:30.217Z", **call)


def test_a_team_gets_hooks_for_gemini_only_if_it_is_in_use(world):
    real_project(world)
    number = applied(world, GUARD, "--team", agents=[COPILOT])
    assert [name for name in changed(world) if name.endswith(".json")] == [
        ".claude/settings.json",
        ".codex/hooks.json",
    ]
    do(world, number, "--undo")
    assert (
        "Gemini CLI runs these"
        in do(world, planted(world, GUARD, agents=[GEMINI]), "--team").output
    )
    (group,) = json.loads((world.project / ".gemini/settings.json").read_text())["hooks"][
        "BeforeTool"
    ]
    call = {
        "tool_name": "run_shell_command",
        "tool_input": {"command": "pytest"},
        "cwd": os.getcwd(),
    }
    command = group["hooks"][0]["command"]
    said = json.loads(
        subprocess.check_output(command, shell=True, input=json.dumps(call), text=True)
    )
    assert said["decision"] == "deny" and said["reason"].startswith("Use uv.")


def test_a_shared_branch_has_geminis_own_files(world):
    real_project(world)
    started_in(world, world.project)
    for remedy in (RULE, GUARD, Command("ship", "Ship it", "Ship.")):
        applied(world, remedy, agents=[GEMINI])
    said = world.run("share", "--branch", "fixes", input="y\n").output
    files = world.git(world.project, "diff", "--name-only", "main", "fixes").split()
    assert {"GEMINI.md", ".gemini/settings.json", ".gemini/commands/ship.toml"} <= {*files}
    assert "AGENTS.md" not in files and "Gemini CLI runs these hooks" in said


def test_a_fix_says_when_its_own_agents_hooks_are_switched_off(world):
    put(world.claude / "settings.json", '{"disableAllHooks": true}')
    number = applied(world, GUARD, agents=[GEMINI])
    assert "does nothing" not in world.run("ledger", "show", number).output
    put(world.project / ".gemini/settings.json", '// off\n{"hooksConfig": {"enabled": false}}')
    assert "hooksConfig.enabled set to false" in world.run("ledger", "show", number).output


@pytest.mark.parametrize(
    ("copilots", "geminis", "outcome"),
    [
        (
            "ok\n<shellId: 0 completed with exit code 0>",
            "Output: ok\nProcess Group PGID: 7",
            "passed",
        ),
        ("no\n<shellId: 0 completed with exit code 3>", "Output: no\nExit Code: 3", "failed"),
        ("<shellId: 1 completed with exit code -1>", "Output: (empty)\nSignal: 9", "failed"),
        ("so far\n<command with shellId: 1 is still running>", "Command was cancelled", "unknown"),
    ],
)
def test_only_a_command_that_ended_well_can_vouch_for_a_check(copilots, geminis, outcome):
    call = {"tool_input": {"command": "make"}, "cwd": "/shop"}
    for told in (
        copilot.heard(
            call | {"tool_name": "Bash", "tool_result": {"text_result_for_llm": copilots}}
        ),
        gemini.heard(
            call | {"tool_name": "run_shell_command", "tool_response": {"llmContent": geminis}}
        ),
    ):
        assert ("error" in told) == (outcome == "failed")
        assert isinstance(told.get("tool_response"), dict) == (outcome == "passed")


def test_doctor_says_when_codex_would_run_the_plugins_hooks_and_ours(world):
    world.run("setup", "--agent", CODEX, "--only", "hooks", "--yes")
    put(world.home / ".codex/config.toml", '[plugins."counsel@counsel"]\nenabled = true\n')
    said = world.run("doctor", exit=1).output
    assert "would both fire" in said and "codex plugin remove counsel@counsel" in said


def test_a_card_shows_enough_of_an_id_to_tell_sessions_of_one_minute_apart():
    ids = ("ses_0b52e1f3affeQk1mZr7TtW9xAa", "ses_0b52e0c11ffeLm2nYq8UuV0yBb")
    assert [*map(start_of_id, ids)] == ["ses_0b52e1f3", "ses_0b52e0c1"]
    assert start_of_id("4d7c5cce-210f-41da-a704-f6526458858d") == "4d7c5cce"


def test_a_rule_joins_geminis_older_memory_file_and_does_not_hide_it(world):
    real_project(world)
    started_in(world, world.project)
    older = put(world.home / ".gemini/tmp/shop/memory/GEMINI.md", "Mine.\n")
    applied(world, RULE, agents=[GEMINI])
    assert [path.name for path in older.parent.iterdir()] == ["GEMINI.md"]
    assert "Mine." in older.read_text() and "cents" in older.read_text()


def test_a_fix_says_when_copilot_does_not_trust_the_folder_or_gemini_has_it_disabled(world):
    real_project(world)
    number = applied(world, GUARD, "--team", agents=[COPILOT])
    assert "once you trust" in world.json("ledger", "show", number)["warning"]
    put(world.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(world.root)]}))
    assert world.json("ledger", "show", number)["warning"] is None
    number = applied(world, GUARD, agents=[GEMINI])
    put(world.project / ".gemini/settings.json", '{"hooksConfig": {"disabled": ["counsel"]}}')
    assert "hooksConfig.disabled" in world.json("ledger", "show", number)["warning"]
