"""A person at a terminal: `counsel shell` on a real PTY, and recordings made without one."""

import os
import select
import signal
import sys
import time
from contextlib import closing

import pytest

from counsel.core import clock
from counsel.store import terminal
from counsel.store.connection import open_store
from counsel.terminal import presence
from counsel.terminal.archive import Archive
from counsel.terminal.runs import Run

PROMPT = b"ready> "
PATIENCE = 40
SHELL_COMMAND = [sys.executable, "-m", "counsel", "shell"]
_FILES = {
    "bash": (".bashrc", "PS1='ready> '"),
    "zsh": (".zshrc", "PS1='ready> '"),
    "fish": (
        ".config/fish/config.fish",
        "set fish_greeting; set fish_autosuggestion_enabled 0\n"
        "function fish_prompt; echo -n 'ready> '; end",
    ),
}


def start_up_file(home, shell, more=""):
    name, text = _FILES[shell]
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(f"{text}\n{more}\n")
    # Without these, Ubuntu's zsh and any fish spend their first start building completions.
    (home / ".zshenv").write_text("skip_global_compinit=1\n")
    for place in (".local/share", ".cache"):
        (home / place / "fish/generated_completions").mkdir(parents=True, exist_ok=True)
    return home / name


class Terminal:
    def __init__(self, argv, env=None, cwd=None):
        env = {k: v for k, v in (env or os.environ).items() if k != "COLUMNS"}
        env |= {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        ptys = pytest.importorskip("ptyprocess", reason="Windows has no PTY")
        self.process = ptys.PtyProcess.spawn(list(map(str, argv)), cwd, env, dimensions=(24, 200))
        self.seen, self._unread = b"", 0

    def type(self, keys):
        data = keys.encode()
        while data:
            data = data[os.write(self.process.fd, data) :]

    def expect(self, wanted=PROMPT):
        """What was shown up to and including this text."""
        deadline = time.monotonic() + PATIENCE
        while (at := self.seen.find(wanted, self._unread)) < 0:
            assert self._read(deadline), f"no {wanted!r} in {self.seen[-1500:]!r}"
        shown, self._unread = self.seen[self._unread : at + len(wanted)], at + len(wanted)
        return shown

    def run(self, line):
        self.type(f"{line}\r")
        self.expect(b"\n")
        return self.expect()

    def leave(self, line=" exit"):
        self.type(f"{line}\r")
        return self.wait()

    def wait(self):
        deadline = time.monotonic() + PATIENCE
        while self._read(deadline):
            pass
        eventually(lambda: not self.process.isalive())
        return self.process.exitstatus

    def close(self):
        if self.process.isalive():
            self.process.kill(signal.SIGKILL)
        self.process.delayafterclose = 0.01
        self.process.close(force=True)

    def _read(self, deadline):
        if not select.select([self.process.fd], [], [], max(0, deadline - time.monotonic()))[0]:
            return False
        try:
            data = os.read(self.process.fd, 65536)
        except OSError:
            return False
        if b"\x1b[0c" in data:  # fish 4 waits to be told what terminal this is.
            self.type("\x1b[?62c")
        self.seen += data
        return bool(data)


def eventually(check, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def recorded():
    """Each command with its output, the oldest first."""
    with closing(open_store()) as db:
        commands = reversed(terminal.recent_commands(db, terminal.Wanted()))
        return [(command, terminal.output_of(db, command.id)) for command in commands]


def settled():
    """The same, once every keeper has finished."""
    eventually(lambda: not presence.open_shells())
    return recorded()


def ran(text, output="", status=0, *, cwd=None, last_cwd=None, days_ago=0.0, **more):
    output = output if isinstance(output, bytes) else output.replace("\n", "\r\n").encode()
    cwd = os.fsencode(cwd or os.getcwd())
    at, last = clock.now() - int(days_ago * clock.DAY), os.fsencode(last_cwd or cwd)
    return Run(0, at, 1200, text.encode(), cwd, last, False, status, output, 0, b"")._replace(
        **more
    )


def record(*runs):
    """Store these as one shell's commands, just as its keeper would."""
    numbered = (run._replace(number=run.number or n) for n, run in enumerate(runs, 1))
    Archive(os.urandom(8).hex()).keep(numbered)
    return recorded()


def everything_on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
