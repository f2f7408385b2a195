"""The installed hook commands, run through a shell as an agent runs them."""

import json
import os
import subprocess
import time

import pytest

from counsel.core.locks import locked
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from tests.support.fixes import applied, call, claude, do, fire, hook_commands, is_denied
from tests.support.habits import accepted, bare_pytest, files_in, mock_complaints
from tests.support.judge_hosts import script_for


@pytest.fixture(autouse=True)
def awkward_state_folder(world, monkeypatch):
    world.state = world.root / "it's my $(state)"
    monkeypatch.setenv("COUNSEL_HOME", str(world.state))


def guarded(world):
    accepted(world)
    world.run("do", 1, "--stronger", input="y\n")


def test_session_start_speaks_once_a_day_and_three_times_for_each_suggestion(world, monkeypatch):
    def notice(time):
        monkeypatch.setenv("COUNSEL_NOW", f"2027-03-{time}")
        return fire(world, "SessionStart")

    world.run("hook", "install")
    assert notice("01T08:00") is None
    world.habit(bare_pytest)
    world.advice()
    first = notice("01T09:00")
    assert first == {
        "systemMessage": "counsel: 1 suggestion is waiting in this project. Run counsel review."
    }
    times = ["01T15:00", "02T09:00", "03T09:00", "04T09:00"]
    assert [bool(notice(time)) for time in times] == [False, True, True, False]
    world.habit(bare_pytest, project="/other")
    world.advice()
    assert notice("05T09:00")
    world.run("ledger", "dismiss", 2)
    assert notice("07T09:00") is None


def test_a_guard_stops_only_the_failing_form_in_its_own_project_and_never_approves(world):
    guarded(world)
    answer = fire(world, "PreToolUse", tool_input={"command": "cd src && pytest | tail"})
    assert answer["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "`pytest` fails here. "
        "Run `uv run pytest` instead. (counsel guard 1)",
    }
    assert fire(world, "PreToolUse", tool_input={"command": "uv run pytest"}) is None
    assert fire(world, "PreToolUse", tool_input={"command": "pytest"}, cwd=str(world.home)) is None


def test_a_guards_catches_are_counted_apart_from_the_friction(world):
    guarded(world)
    fire(world, "PreToolUse", tool_input={"command": "pytest"})
    blocked = "PreToolUse:Bash hook error: `pytest` is not on the PATH here. (counsel guard 1)"
    world.save(world.session(0).call("Bash", {"command": "pytest"}, blocked, failed=True))
    world.advice()
    verdict = world.json("ledger", "show", 1)["verdict"]
    assert (verdict["catches"], verdict["after"]["hits"]) == (1, 0)


def test_undoing_a_guard_leaves_nothing_behind(world):
    before = files_in(world.project)
    guarded(world)
    world.run("do", 1, "--undo", input="y\n")
    assert files_in(world.project) == before
    assert list(world.state.glob("guards/*")) == []


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        (
            "git push --force",
            ["git push -f", "/usr/bin/git push origin -uf", "bash -c 'git -C . push --force'"],
            ["git push origin my-feature", "git push --force-with-lease", "echo 'git push -f'"],
        ),
        ("npm test", ["npm run test", "npm t -- -x", "CI=1 npm test"], ["npm run test:unit"]),
    ],
)
def test_a_guard_treats_the_spellings_of_a_command_alike(world, pattern, stopped, passed):
    applied(world, Guard("No.", pattern))
    assert [command for command in stopped + passed if is_denied(world, command)] == stopped


def test_a_guard_lets_a_missing_program_run_where_it_may_be_found(world, monkeypatch):
    guarded(world)
    for command in (
        "source .venv/bin/activate && pytest",
        ".venv/bin/pytest",
        "PATH=.:$PATH pytest",
    ):
        assert not is_denied(world, command)
    assert is_denied(world, "pytest")
    monkeypatch.setenv("VIRTUAL_ENV", str(world.root))
    world.program("pytest", "")
    assert not is_denied(world, "pytest")


def ran(command, output="4 passed", **given):
    return {"tool_input": {"command": command} | given, "tool_response": {"stdout": output}}


def test_a_hint_keeps_quiet_when_a_file_only_mentions_its_error(world):
    applied(world, Hint("no such table", "Migrate."))
    assert fire(world, "PostToolUse", **ran("cat notes.md", "Error: no such table")) is None
    failed = {"tool_input": {"command": "app"}, "error": "Exit code 1\nError: No such table: t"}
    said = fire(world, "PostToolUseFailure", **failed)["hookSpecificOutput"]
    assert said["additionalContext"] == "Migrate. (counsel hint 1)"


def test_a_hook_that_two_fixes_share_stays_until_both_are_undone(world):
    first, second = (applied(world, Rule(text)) for text in ("Be kind.", "Be brief."))
    do(world, first, "--undo")
    said = fire(world, "SessionStart")["hookSpecificOutput"]["additionalContext"]
    assert ("Be kind." in said, "Be brief." in said) == (False, True)
    assert (
        f"counsel do {second} brings it back" in world.run("hook", "uninstall", "--project").stdout
    )


def test_a_hook_fails_open(world):
    guarded(world)
    for stdin in ("", "{", "[]", '{"tool_name": "Bash"}'):
        assert fire(world, "PreToolUse", stdin) is None
    next(world.state.glob("guards/*")).write_text("{broken")
    assert fire(world, "PreToolUse", tool_input={"command": "pytest"}) is None
    settings = world.project / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace(" -S ", " -S /removed"))
    assert fire(world, "PreToolUse", tool_input={"command": "pytest"}) is None


def test_the_hook_loads_no_database_and_no_third_party_package(world):
    guarded(world)
    applied(world, Hint("no such table", "Migrate."))
    applied(world, Hook("before_stop", "false"))
    applied(world, Rule("Be kind."))
    (world.project / "a.js").touch()
    answers = 0
    for event, payload in [
        ("SessionStart", {}),
        ("PreToolUse", ran("pytest")),
        ("PostToolUse", ran("app", "no such table")),
        ("PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": "a.js"}}),
        ("Stop", {}),
    ]:
        common = {"cwd": str(world.project), "session_id": "s", "hook_event_name": event}
        payload = common | ({"tool_name": "Bash"} if payload else {}) | payload
        for command in hook_commands(world, event, payload.get("tool_name", "")):
            command = command.replace(" -S ", " -S -X importtime ").replace("2>/dev/null", "")
            given = json.dumps(payload)
            done = subprocess.run(command, shell=True, input=given, capture_output=True, text=True)
            # -S hides every installed package.
            assert not any(word in done.stderr for word in ("sqlite3", "Traceback"))
            answers += bool(done.stdout)
    assert answers == 4


def test_with_the_real_client_a_guards_catch_is_recorded_as_blocked(world):
    guarded(world)
    with world.model_api(call("Bash", command="pytest -x")):
        claude(world, "--allowedTools", "Bash")
    assert "blocked" in [event.outcome for event in world.events()]


def test_with_the_real_client_ending_a_session_starts_one_sweep_and_no_loop(world):
    def digests():
        return sum("Read this digest" in json.dumps(request) for request in world.api_requests())

    world.settings("background_api_key = true")
    mock_complaints(world, range(1, 12))
    world.run("hook", "install")
    with world.model_api(*script_for(world, "claude")):
        claude(world)
        deadline = time.monotonic() + 60
        while not world.json("ledger"):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        with locked(world.state, "background"):  # until that sweep has ended
            read = digests()
        mock_complaints(world, range(12, 24))
        claude(world)
        time.sleep(3)
    assert digests() == read


@pytest.mark.parametrize("breakage", [(" -S ", " -S /removed"), ("python", "no-such-python")])
def test_with_the_real_client_a_broken_counsel_does_not_disturb_the_session(world, breakage):
    guarded(world)
    world.run("hook", "install")
    for file in (world.claude / "settings.json", world.project / ".claude/settings.local.json"):
        file.write_text(file.read_text().replace(*breakage))
    with world.model_api(call("Bash", command=f"touch {world.root}/ran")):
        claude(world, "--allowedTools", "Bash")
    assert os.path.exists(world.root / "ran")
    assert len(world.api_requests()) == 2
