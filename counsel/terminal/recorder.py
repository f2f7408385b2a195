"""`counsel shell`: the user's shell on a new terminal, between the relay and the keeper."""

import os
import shutil
import signal
import tempfile
import termios
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from ptyprocess import PtyProcess

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.terminal import presence
from counsel.terminal.handoff import Sender
from counsel.terminal.relay import TerminalRelay
from counsel.terminal.runs import Tracker
from counsel.terminal.shells import OFF, RECORDING, with_hooks

_CLOSING_SECONDS = 1.0


def record_shell(path: str, *, login: bool, warn: Callable[[str], None]) -> int:
    """Returns the shell's exit code. If recording cannot start, the shell runs without it."""
    shell, nonce = os.urandom(8).hex(), os.urandom(12).hex()
    with ExitStack() as stack:
        try:
            cap, began = load_settings().terminal_output_mb * 1_000_000, clock.now()
            folder = Path(tempfile.mkdtemp(prefix="counsel-"))
            tidy = partial(shutil.rmtree, folder, ignore_errors=True)
            stack.callback(tidy)
            argv, env = with_hooks(path, nonce, folder, login=login)
            sender = Sender(shell)
            child = _spawn(argv, os.environ | env | {RECORDING: shell})
        except (CounselError, OSError) as error:
            warn(f"counsel: this shell is not being recorded. {error}")
            stack.close()
            _become(path, login)
        relay = TerminalRelay(child.fd, nonce, Tracker(cap, sender.send), sender, tidy)
        code = relay.run(partial(_exit_code, child))
    # Closing the terminal hangs up whatever still runs on it, as closing a window would.
    child.fileobj.close()
    child.closed = True
    sender.close(_CLOSING_SECONDS)
    problem = presence.last_problem(since=began)
    if problem or sender.is_broken:
        with suppress(OSError):
            warn(f"counsel: not every command was recorded. {problem}".rstrip())
    return code


def _spawn(argv: list[str], env: dict[str, str]) -> PtyProcess:
    modes = termios.tcgetattr(0) if os.isatty(0) else None

    def as_the_user_had_it() -> None:
        _default_signals()
        if modes:
            termios.tcsetattr(0, termios.TCSANOW, modes)

    columns, rows = shutil.get_terminal_size()
    return PtyProcess.spawn(
        argv, env=env, preexec_fn=as_the_user_had_it, dimensions=(rows, min(columns, 9999))
    )


def _default_signals() -> None:
    # Python ignores these, and a shell that inherited that would make `yes | head` complain.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)


def _exit_code(child: PtyProcess) -> int | None:
    if child.isalive():
        return None
    return int(128 + child.signalstatus if child.exitstatus is None else child.exitstatus)


def _become(path: str, login: bool) -> NoReturn:
    _default_signals()
    env = {name: value for name, value in os.environ.items() if name != RECORDING}
    os.execve(path, [path, "-l"] if login else [path], env | {OFF: "1"})
