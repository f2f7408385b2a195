"""Real shells on a real PTY."""

import os
import signal
import sqlite3
import subprocess
import sys

import pytest

from counsel.store.connection import open_store
from tests.support.terminals import (
    SHELL_COMMAND,
    eventually,
    everything_on_disk,
    recorded,
    settled,
    start_up_file,
)

every_shell = pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


def told():
    return [(command.text, command.exit_code, output) for command, output in settled()]


@every_shell
def test_commands_are_recorded_with_output_code_directory_and_branch(world, open_terminal, shell):
    subprocess.run(["git", "init", "-q", "-b", "fix/cart", world.project], check=True)
    (world.project / "src").mkdir()
    terminal = open_terminal(shell, rc="alias greet='echo hello'")
    assert b"\x1b[31mred" in terminal.run(r"printf '\033[31mred\033[0m\n'")
    terminal.run("greet")
    terminal.run("")
    terminal.run("yes | head -2 | sed s,y,é,")
    terminal.run("cd src")
    if sys.platform == "linux":
        assert os.readlink(f"/proc/{terminal.process.pid}/cwd") == str(world.project / "src")
    terminal.run("sh -c 'printf unended >&2; exit 3'")
    terminal.run(" echo private")
    terminal.run(f"echo {TOKEN}")
    terminal.run("head -c 30000 /dev/urandom | tr -d '\\033'; printf '\\nafter the noise\\n'")
    terminal.type("echo 'one\rtwo'\r")
    terminal.expect(b"one\r\ntwo\r\n")
    terminal.expect()
    assert terminal.leave("exit 7") == 7

    *plain, (_, _, noise), multiline, last = told()
    assert plain == [
        (r"printf '\033[31mred\033[0m\n'", 0, "red"),
        ("greet", 0, "hello"),
        ("yes | head -2 | sed s,y,é,", 0, "é\né"),
        ("cd src", 0, ""),
        ("sh -c 'printf unended >&2; exit 3'", 3, "unended"),
        ("echo [redacted:github-token]", 0, "[redacted:github-token]"),
    ]
    assert "[binary data]" in noise and noise.endswith("after the noise") and len(noise) < 3000
    assert multiline == ("echo 'one\ntwo'", 0, "one\ntwo")
    assert last[:2] == ("exit 7", 7)
    failed = recorded()[4][0]
    assert (failed.cwd, failed.project) == (str(world.project / "src"), str(world.project))
    assert (failed.branch, failed.outcome) == ("fix/cart", "failed")
    assert b"7770" not in terminal.seen
    on_disk = everything_on_disk(world.state)
    assert TOKEN.encode() not in on_disk and b"echo private" not in on_disk


@every_shell
def test_keys_signals_resizing_and_full_screen_programs_work(world, open_terminal, shell):
    world.needs("less")
    (world.project / "page").write_text("only on the other screen\n")
    world.program(
        "sized", "trap 'stty size; exit' WINCH; echo watching; while sleep .05; do :; done"
    )
    world.program("nap", "echo napping; exec sleep 100")
    world.program("ask", "stty -echo; printf Pass:; read word; stty echo; echo ${#word} letters")
    terminal = open_terminal(shell)
    for key in "\x03\x1a":
        terminal.type("nap\r")
        terminal.expect(b"napping")
        terminal.type(key)
        terminal.expect()
    terminal.type("fg\r")
    eventually(lambda: any(c.text == "fg" for c, _ in recorded()))
    terminal.type("\x03")
    terminal.expect(b"\n")
    terminal.expect()
    terminal.type("ask\r")
    terminal.expect(b"Pass:")
    terminal.run("opensesame")
    terminal.type("less page; echo closed\r")
    terminal.expect(b"only on the other screen")
    terminal.type("q")
    terminal.expect()
    terminal.type("sized\r")
    terminal.expect(b"watching")
    terminal.process.setwinsize(41, 133)
    terminal.expect(b"41 133")
    terminal.expect()
    terminal.leave()

    interrupted, suspended, _, asked, paged, _ = settled()
    assert (interrupted[0].exit_code, interrupted[0].outcome) == (130, "stopped")
    assert suspended[1].startswith("napping") and suspended[0].outcome != "failed"
    assert (asked[1], paged[1]) == ("Pass:10 letters", "closed")


@every_shell
def test_kill_9_keeps_every_finished_command_and_restores_the_terminal(open_terminal, shell):
    termios = pytest.importorskip("termios", reason="Windows has no PTY")
    # The outer `sh` keeps the terminal open and, unlike bash, does not reset it.
    outer = ["sh", "-c", '"$@"; read line', "sh", *SHELL_COMMAND, "--no-login", shell]
    terminal = open_terminal(shell, argv=outer)
    assert not termios.tcgetattr(terminal.process.fd)[3] & termios.ICANON
    children = ["ps", "-o", "pid=,ppid=", "-A"]
    rows = map(str.split, subprocess.check_output(children, text=True).splitlines())
    (relay,) = [int(pid) for pid, parent in rows if int(parent) == terminal.process.pid]
    terminal.run("echo first")
    terminal.run("seq 100000")
    os.kill(relay, signal.SIGKILL)

    eventually(lambda: len(recorded()) == 2)
    first, second = told()
    assert first == ("echo first", 0, "first")
    assert second[2].split() == [str(n) for n in range(1, 100_001)]
    eventually(lambda: termios.tcgetattr(terminal.process.fd)[3] & termios.ICANON)


def test_shells_open_at_once_are_kept_apart(world, open_terminal):
    terminals = {shell: open_terminal(shell) for shell in ("bash", "zsh", "fish")}
    for turn in range(3):
        for shell, terminal in terminals.items():
            terminal.run(f"echo {shell}{turn}")
    eventually(lambda: len(recorded()) == 9)
    assert world.json("status")["open_shells"] == 3
    assert b"This terminal is being recorded" in terminals["zsh"].run(" counsel status")
    for terminal in terminals.values():
        terminal.leave()
    sessions = {}
    for command, output in settled():
        sessions.setdefault(command.session, []).append(output)
    assert sorted(sessions.values()) == [[f"{s}{n}" for n in range(3)] for s in sorted(terminals)]


def test_printed_text_cannot_forge_a_mark(world, open_terminal):
    guess = "0" * 24
    marks = [f"\x1b]7770;{guess};{kind}\0000\0/\0rm -rf{guess}\a" for kind in ("end", "start")]
    (world.project / "trap").write_text("before\n" + "".join(marks) + "\x1b]133;D;0\aafter\n")
    terminal = open_terminal()
    assert marks[0].encode() in terminal.run("cat trap; false")
    assert b"nonce" not in terminal.run(" env")
    terminal.leave()
    assert told() == [("cat trap; false", 1, "before\nafter")]


def test_a_running_command_can_be_read_and_survives_a_closed_window(world, open_terminal):
    terminal = open_terminal()
    terminal.type("echo listening on 8000; sleep 100\r")
    ((command, output),) = eventually(recorded)
    assert (command.state, output) == ("running", "listening on 8000")
    terminal.process.kill(signal.SIGHUP)
    assert terminal.wait() == 129
    assert [(c.id, c.state, text) for c, text in settled()] == [(command.id, "stopped", output)]


def test_a_locked_store_delays_nothing_and_loses_nothing(open_terminal):
    db = open_store()
    with db.writing():
        terminal = open_terminal()
        terminal.run("seq 50000")
        terminal.run("echo still here")
        assert terminal.leave() == 0
    eventually(lambda: len(recorded()) == 2)
    assert told()[1] == ("echo still here", 0, "still here")


@pytest.mark.parametrize("fault", ["corrupt", "no folder", "bad settings"])
def test_a_failure_to_record_never_harms_the_shell(world, open_terminal, fault):
    if fault == "no folder":
        world.state.write_text("a file in the way")
    else:
        world.settings("terminal_days = 'soon'" * (fault == "bad settings"))
        (world.state / "counsel.db").write_bytes(b"not a database" * 1000)
    terminal = open_terminal()
    assert b"42" in terminal.run("echo $((6 * 7))")
    assert terminal.leave("exit 5") == 5
    if fault == "bad settings":
        assert b"not being recorded" in terminal.seen
    if fault == "corrupt":
        with pytest.raises(sqlite3.DatabaseError):
            settled()
        assert "not a database" in (world.state / "shells/recording.problem").read_text()


@every_shell
def test_the_init_line_records_a_new_terminal_once(world, open_terminal, shell):
    line = "counsel init fish | source" if shell == "fish" else f'eval "$(counsel init {shell})"'
    terminal = open_terminal(shell, rc=line, argv=[shell, "-i"])
    terminal.run("echo once")
    assert terminal.leave(" exit 4") == 4
    assert told() == [("echo once", 0, "once")]
    assert subprocess.check_output([shell, "-c", f"{line}; echo script"]) == b"script\n"


def test_commands_can_be_piped_in(world):
    start_up_file(world.home, "bash")
    command = [sys.executable, "-m", "counsel", "shell", "bash"]
    done = subprocess.run(command, input=b"echo piped\nfalse\n", capture_output=True, timeout=60)
    assert done.returncode == 1
    assert told() == [("echo piped", 0, "piped"), ("false", 1, "")]


def test_other_shells_are_refused_by_name(world):
    assert "Cannot record tcsh" in world.run("shell", "tcsh", exit=1).stderr
