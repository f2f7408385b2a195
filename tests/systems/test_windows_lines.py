"""The command lines that are written for Windows, run by the same shells on any system."""

import json
import os
import shutil
import subprocess

import pytest

from counsel.agents.own_hooks import OUR_HOOK
from counsel.core.shells import CMD, POSIX, POWERSHELL, in_shell, quoted
from counsel.remedies import hook_command
from counsel.remedies.files import status_line
from counsel.remedies.kinds.guard import Guard
from tests.support.fixes import applied, hook_commands
from tests.support.habits import old_file

pytestmark = pytest.mark.skipif(os.name == "nt", reason="test_daily_use.py runs them there")
PWSH = shutil.which("pwsh")
SHELLS = {POSIX: "/bin/bash", POWERSHELL: PWSH}
each_shell = pytest.mark.parametrize(
    "kind",
    [POSIX, pytest.param(POWERSHELL, marks=pytest.mark.skipif(not PWSH, reason="needs pwsh"))],
)


@pytest.fixture(autouse=True)
def windows(world, monkeypatch):
    monkeypatch.setattr(hook_command, "is_windows", lambda: True)
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")


def printed(kind, line, payload):
    given = json.dumps(payload, ensure_ascii=False).encode()
    done = subprocess.run(in_shell(kind, SHELLS[kind], line), input=given, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


@each_shell
def test_a_guard_speaks_and_is_silent_once_counsel_is_gone(world, kind, monkeypatch):
    (folder := world.root / "my $python’s").mkdir()
    (folder / "python").symlink_to(os.path.realpath(hook_command.sys.executable))
    monkeypatch.setattr(hook_command.sys, "executable", str(folder / "python"))
    applied(world, Guard("Use uv.", "pytest"))
    (line,) = hook_commands(world, "PreToolUse", "Bash")
    call = {"cwd": str(world.project), "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    assert "Use uv." in printed(kind, line, call)
    assert printed(kind, line.replace("start.py", "gone.py"), call) == ""
    (folder / "python").unlink()
    assert printed(kind, line, call) == ""
    assert os.listdir(world.project / ".git") and not (world.project / "nul").exists()


@each_shell
def test_their_status_line_stays_above_ours_and_comes_back(world, kind, monkeypatch):
    monkeypatch.setattr(status_line, "git_bash", lambda: "bash.exe" * (kind == POSIX))
    theirs = "grep -o 'caf.*o'"
    before = json.dumps({"statusLine": {"type": "command", "command": theirs}})
    change = status_line.StatusLine("", "", hook_command.status_line_command(world.state))
    after = change.made(before)
    payload = {"cwd": "café o", "context_window": {"used_percentage": 7}}
    rows = printed(kind, json.loads(after)["statusLine"]["command"], payload).split("\n")
    assert rows[0].startswith("café o") and rows[-2:] == ["context 7%", ""]
    assert (change.made(after), change.taken_back(after)) == (after, before)
    assert change.taken_back(change.made("{}")) is None


def test_a_hook_from_an_earlier_version_is_replaced_where_it_stands(world):
    old = (
        r"'C:\py\python.exe' -I -S 'C:\py\counsel\hook.py' session-start 'C:\c' 2>/dev/null || true"
    )
    settings = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": old}]}]}}
    old_file(world.claude / "settings.json", json.dumps(settings))
    world.run("hook", "install")
    assert hook_commands(world, "SessionStart") == [
        hook_command.command_for("session-start", world.state)
    ]


@pytest.mark.parametrize("action", ["hint", "slash"])
def test_ours_is_known_by_its_action_wherever_counsel_is(world, monkeypatch, action):
    monkeypatch.setattr(hook_command, "_PACKAGE", world.root / "counsel")
    assert OUR_HOOK.search(hook_command.command_for(action, world.state))[1] == action


def test_a_files_name_is_one_word_in_each_shell():
    name = "D:\\it’s 100% a&b\\"
    assert quoted(name, POWERSHELL) == "'D:\\it’’s 100% a&b\\'"
    assert quoted(name, CMD) == '"D:\\it’s 100%%cd:~,% a&b\\\\"'
