"""counsel from end to end, in real processes and on whichever system this is."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from counsel.core.shells import in_shell, shells_of_clients
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.web.instance import find
from tests.support.fixes import applied, hook_commands, real_project, users_files
from tests.support.habits import mock_complaints, old_file, pattern
from tests.support.replays import failing_tests
from tests.support.served import eventually, new_key

NOTES = "# Café 山\r\n\r\n```bash\r\nnpm run test\r\n```\r\n"


def counsel(world, *words, given="", exit=0):
    """What it prints, which has to be UTF-8."""
    process = world.spawn(*words, stdin=subprocess.PIPE, text=False)
    said, errors = (each.decode() for each in process.communicate(given.encode()))
    assert (process.returncode, "Traceback" in errors) == (exit, False), said + errors
    return said


def failing_habit(world):
    tasks = {"test": "vitest run", "test:db": "dotenv -- npm run test"}
    old_file(world.project / "package.json", json.dumps({"scripts": tasks}))
    world.habit(failing_tests)
    return old_file(world.project / "CLAUDE.md", NOTES)


def answers(world, command, payload):
    """One from each shell that a client may use here."""
    given = json.dumps({"session_id": "s", "cwd": str(world.project)} | payload, ensure_ascii=False)
    for kind, shell in shells_of_clients():
        line = in_shell(kind, shell, command)
        done = subprocess.run(line, input=given.encode(), capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        yield done.stdout.decode()


def hook(world, event, tool, **given):
    (command,) = hook_commands(world, event, tool)
    payload = {"hook_event_name": event, "tool_name": tool, "tool_input": given}
    return list(answers(world, command, payload))


def test_report_review_do_and_undo(world):
    notes = failing_habit(world)
    was = users_files(world)
    assert "npm run test:db" in counsel(world, "report", "--no-judge")
    counsel(world, "review", given="a\ny\n")
    assert notes.read_bytes().decode() == NOTES.replace("run test", "run test:db")
    counsel(world, "do", 1, "--undo", given="y\n")
    assert users_files(world) == was
    counsel(world, "do", 1, "--stronger", given="y\n")
    assert all(
        '"deny"' in each for each in hook(world, "PreToolUse", "Bash", command="npm run test")
    )
    counsel(world, "do", 1, "--undo", given="y\n")
    assert users_files(world) == was


def test_search_and_the_dashboard_keep_every_letter(world):
    world.save(world.session().prompt("Rename the café to 山の家").edit("a.py"))
    assert "山の家" in counsel(world, "search", "-", given="\ufeffcafé")
    key = new_key("read")
    with world.spawn("serve", "--port", 0, "--no-open") as server:
        try:
            port = eventually(lambda: find(world.state), 60).port
            api = HTTPConnection("127.0.0.1", port)
            api.request("GET", "/v1/sessions", headers={"x-api-key": key})
            assert "山の家" in api.getresponse().read().decode()
            counsel(world, "stop")
        finally:
            server.kill()


def test_setup_doctor_and_uninstall(world):
    world.settings('judge = "off"')
    world.save(world.session().prompt("Hello"))
    theirs = {"statusLine": {"type": "command", "command": "echo 'it''s mine'"}}
    settings = old_file(world.claude / "settings.json", json.dumps(theirs, indent=2) + "\r\n")
    was = settings.read_bytes()
    counsel(world, "setup", "--yes")
    assert "statusline.py" in settings.read_text("utf-8")
    (slash,) = hook_commands(world, "UserPromptExpansion", "counsel")
    asked = {"command_name": "counsel", "command_args": ""}
    assert all("reason" in json.loads(each) for each in answers(world, slash, asked))
    assert "FAIL" not in counsel(world, "doctor", exit=0)
    counsel(world, "uninstall", given="y\n")
    assert settings.read_bytes() == was


def test_the_end_of_a_session_starts_a_sweep_that_outlives_the_hook(world):
    failing_habit(world)
    world.run("hook", "install")
    (command,) = hook_commands(world, "SessionEnd")
    assert next(answers(world, command, {})) == ""
    eventually((world.state / "pending.json").exists, 90)


def test_the_demo_leaves_nothing_and_a_purge_takes_the_store(world):
    assert "npm run test:db" in counsel(world, "report", "--demo")
    failing_habit(world)
    counsel(world, "sweep", "--no-judge")
    counsel(world, "rebuild")
    counsel(world, "uninstall", "--purge", given="y\n")
    assert not world.state.exists()


def test_the_status_line(world):
    command = json.loads(counsel(world, "statusline", "--setup"))["statusLine"]["command"]
    lines = answers(world, command, {"context_window": {"used_percentage": 7}})
    assert {line.strip() for line in lines} == {"context 7%"}


@pytest.mark.parametrize("gone", [".exe" if os.name == "nt" else "python", "hook.py"])
def test_the_hook_is_silent_once_counsel_is_gone(world, gone):
    applied(world, Guard("Use uv.", "pytest"))
    (command,) = hook_commands(world, "PreToolUse", "Bash")
    assert set(answers(world, command.replace(gone, "gone"), {})) == {""}


def test_a_formatter_gets_the_edited_file(world):
    file = old_file(world.project / "src/it's 100% é&b.py", "untidy")
    old_file(world.project / "tidy.py", "import sys; open(sys.argv[1], 'w').write(sys.argv[2])")
    python = os.path.basename(sys.executable)
    applied(world, Hook("after_edit", f"{python} tidy.py {{file}} 'all tidy'", ("*.py",)))
    hook(world, "PostToolUse", "Edit", file_path=str(file))
    assert file.read_text() == "all tidy"


def test_a_check_stops_a_commit_until_it_passes(world):
    world.needs("git")
    real_project(world, {"check.py": "raise SystemExit('Two tests fail')"})
    applied(world, Hook("before_commit", f"{os.path.basename(sys.executable)} check.py"))
    commit = f'cd "{world.project.as_posix()}" && git commit -am Work'
    assert all(
        "Two tests fail" in each for each in hook(world, "PreToolUse", "Bash", command=commit)
    )
    (world.project / "check.py").write_text("")
    assert set(hook(world, "PreToolUse", "Bash", command=commit)) == {""}


def test_share_makes_a_branch_with_gits_own_names(world):
    world.needs("git")
    real_project(world, {"CLAUDE.md": NOTES})
    applied(world, Rule("Keep prices in cents."))
    applied(world, Guard("Use uv.", "pytest"))
    counsel(world, "share", "--branch", "fixes", given="y\n")
    names = world.git(world.project, "diff", "--name-only", "main", "fixes").split()
    assert {"CLAUDE.md", ".claude/settings.json"} <= set(names)
    assert any(name.startswith(".agent-hooks/") for name in names)
    assert not any("\\" in name for name in names)


def test_the_judge_sees_no_ignored_file_in_a_subfolder(world):
    world.needs("git")
    real_project(world, {".gitignore": "/config/private.txt\n", "config/open.txt": "Plain words"})
    old_file(world.project / "config/private.txt", "PLANTED")
    world.save(world.session().prompt("Hello"))
    world.judge()

    def read(name):
        return world.run("judge", "call", "read", json.dumps({"path": f"config/{name}"})).stdout

    assert "Plain words" in read("open.txt")
    assert "PLANTED" not in read("private.txt")


def test_the_judge_is_called_behind_its_shim(world):
    mock_complaints(world)
    world.save(world.session().prompt("why mock the café 山"))
    world.judge({"answer": pattern()})
    assert "not to mock the database" in counsel(world, "report")
    (call,) = world.judge_calls("reader")
    assert "café 山" in call["prompt"]
    assert json.loads(call["args"][call["args"].index("--json-schema") + 1])
    assert not list(world.state.glob("judge/run-*"))


def test_an_excluded_folder_may_be_pasted_as_it_is(world):
    private = world.project.with_name("taxes")
    world.save(world.session(project=private).prompt("PLANTED"), world.session().prompt("Hello"))
    world.settings(f'exclude = ["{private}"]')
    assert [event.text for event in world.events()] == ["Hello"]
