"""Passing bytes between the user's terminal and the shell's. Nothing here writes to the disk."""

import os
import select
import signal
import socket
import subprocess
import termios
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fcntl import ioctl

from counsel.terminal.handoff import Sender
from counsel.terminal.marks import Piece, ShellMark, Splitter
from counsel.terminal.runs import Tracker

_READ, _MOST_READS = 65_536, 8
# How long to hold back what may be the start of a mark, in seconds.
_MARK_WAIT = 0.3
_DRAIN_SECONDS = 0.5
# It waits for a word from this process. If none comes, and the terminal is still raw because no
# outer shell has reset it, it puts the modes back.
_GUARD = """modes=$(stty -g); echo; read word <&2
case $word$(stty -a) in done*) ;; *-opost*) stty "$modes" ;; esac"""
_ENDING = (signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT)
_WATCHED = (*_ENDING, signal.SIGINT, signal.SIGCHLD, signal.SIGWINCH, signal.SIGCONT)


class TerminalRelay:
    def __init__(
        self, master: int, nonce: str, tracker: Tracker, sender: Sender, started: Callable[[], None]
    ) -> None:
        """`started` is called once, when the shell has read its start-up files."""
        self._master, self._splitter = master, Splitter(nonce)
        self._tracker, self._sender = tracker, sender
        self._started: Callable[[], None] | None = started
        self._keys = b""  # on their way to the shell, and nowhere else
        self._heard = 0.0
        self._has_input = self._has_output = self._has_terminal = True
        self._is_piped = not os.isatty(0)

    def run(self, exit_code: Callable[[], int | None]) -> int:
        """Until the shell exits, or this process is told to end. Returns the exit code."""
        os.set_blocking(self._master, False)
        with _signals() as woken, _raw_terminal():
            self._resize()
            code = exit_code()
            while code is None:
                caught = self._step(woken)
                if signal.SIGCHLD in caught:
                    code = exit_code()
                for number in caught:
                    if number in _ENDING:
                        self._tracker.finish(ShellMark("end", 128 + number))
                        return 128 + number
                    self._obey(number)
            deadline = time.monotonic() + _DRAIN_SECONDS
            # A job that outlives the shell may keep the terminal open, and keep printing.
            while self._read_output() and time.monotonic() < deadline:
                pass
            self._show(self._splitter.release())
            self._tracker.finish(ShellMark("end", code))
        return code

    def _step(self, woken: int) -> bytes:
        """Wait for something to do, and do it. Returns the signals that arrived."""
        readers, writers = [woken], []
        if self._has_output:
            readers.append(self._master)
            if self._keys:
                writers.append(self._master)
            elif self._has_input:
                readers.append(0)
        if self._sender.waiting:
            writers.append(self._sender.socket.fileno())
        readable, writable, _ = select.select(readers, writers, [], self._keep_time())
        if self._master in readable:
            self._read_output()
        if 0 in readable:
            self._read_keys()
        if self._keys:
            with suppress(OSError):  # The shell is not reading yet, or has just gone.
                self._keys = self._keys[os.write(self._master, self._keys) :]
        if writable:
            self._sender.flush()
        if not self._has_terminal:
            return bytes([signal.SIGHUP])
        return os.read(woken, 64) if woken in readable else b""

    def _keep_time(self) -> float | None:
        """Do what is due, and say how long it is until the next thing is."""
        now, due = time.monotonic(), self._tracker.glimpse_due
        if due is not None and due <= now:
            self._tracker.glimpse()
            due = None
        if self._splitter.held:
            if now >= self._heard + _MARK_WAIT:
                self._show(self._splitter.release())
                return 0
            due = min(due or float("inf"), self._heard + _MARK_WAIT)
        return None if due is None else due - now

    def _read_output(self) -> bool:
        # A terminal gives a few KB at a time. In a flood, handling many reads as one is cheaper.
        reads: list[bytes] = []
        try:
            while len(reads) < _MOST_READS and self._has_output:
                reads.append(os.read(self._master, _READ))
                self._has_output = bool(reads[-1])
        except BlockingIOError:
            pass
        except OSError:  # How Linux says that the other end is closed.
            self._has_output = False
        if data := b"".join(reads):
            self._show(self._splitter.feed(data))
            self._heard = time.monotonic()
        return bool(data)

    def _show(self, pieces: list[Piece]) -> None:
        shown = []
        for piece in pieces:
            self._tracker.see(piece)
            if not isinstance(piece, ShellMark):
                shown.append(piece if isinstance(piece, bytes) else piece.sequence)
            elif piece.kind == "end":
                # Terminals and tmux open a new tab in the directory of the process that they see.
                with suppress(OSError, ValueError):
                    os.chdir(piece.cwd)
        data = b"".join(shown)
        while data and self._has_terminal:
            try:
                data = data[os.write(1, data) :]
            except BlockingIOError:  # Some program left the terminal non-blocking.
                select.select([], [1], [])
            except OSError:
                self._has_terminal = False
        if self._started and self._tracker.has_marks:
            self._started()
            self._started = None

    def _read_keys(self) -> None:
        try:
            self._keys = os.read(0, _READ)
        except BlockingIOError:
            return
        except OSError:
            self._keys = b""
        if not self._keys:
            self._has_input, self._has_terminal = False, self._is_piped
            # Ctrl-D would be lost if it came while a command ran. The space keeps this unrecorded.
            self._keys = b"\n exit\n" if self._is_piped else b""

    def _obey(self, number: int) -> None:
        if number == signal.SIGINT:
            self._keys += b"\x03"
        if number == signal.SIGCONT and not self._is_piped:
            # Whoever had the terminal in the meantime has reset it.
            with suppress(termios.error):
                tty.setraw(0, termios.TCSANOW)
        if number in (signal.SIGWINCH, signal.SIGCONT):
            self._resize()

    def _resize(self) -> None:
        with suppress(OSError):
            # All four fields: programs that draw images need the size in pixels.
            size = ioctl(1 if self._is_piped else 0, termios.TIOCGWINSZ, bytes(8))
            ioctl(self._master, termios.TIOCSWINSZ, size)


@contextmanager
def _signals() -> Iterator[int]:
    """A descriptor that gives the number of each signal, so that none interrupts the work."""
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    before = {number: signal.signal(number, lambda *_: None) for number in _WATCHED}
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    try:
        yield woken
    finally:
        signal.set_wakeup_fd(-1)
        for number, handler in before.items():
            signal.signal(number, handler)
        os.close(woken)
        os.close(waker)


@contextmanager
def _raw_terminal() -> Iterator[None]:
    if not os.isatty(0):
        yield
        return
    modes = termios.tcgetattr(0)
    with _restored_after_death():
        tty.setraw(0, termios.TCSANOW)
        try:
            yield
        finally:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSADRAIN, modes)


@contextmanager
def _restored_after_death() -> Iterator[None]:
    """Even kill -9 must not leave the terminal raw."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            line, command = theirs.fileno(), ["/bin/sh", "-c", _GUARD]
            guard = subprocess.Popen(command, stdout=line, stderr=line, start_new_session=True)
        ours.recv(1)
        try:
            yield
        finally:
            with suppress(OSError):
                ours.send(b"done\n")
    guard.wait()
