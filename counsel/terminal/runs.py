"""Following marks and output to know which command printed what. All of it stays in memory."""

import re
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from counsel.core import clock
from counsel.terminal.marks import Piece, Screen, ShellMark

# Kept beyond the cap on each side of a cut, so that a secret across the cut is still seen whole.
MARGIN = 32_768
_GLIMPSE = 65_536  # of each end of a command that is still running
_GLIMPSE_SECONDS = 2.0
_HISTORY_ENTRY = re.compile(rb" *\d+[* ] (?:\d+ |\?\?)(.*)\n", re.DOTALL)


class Run(NamedTuple):
    """A command as the terminal saw it: not yet clean, and not yet redacted."""

    number: int
    at: int
    millis: int
    text: bytes
    cwd: bytes
    last_cwd: bytes
    running: bool
    status: int | None
    head: bytes
    cut: int  # bytes dropped between the head and the tail
    tail: bytes


class Ends:
    """The first and last bytes of a stream of any length."""

    def __init__(self, each: int) -> None:
        self._each, self.size = each, 0
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0

    def add(self, data: bytes) -> None:
        self.size += len(data)
        if (room := self._each - len(self._head)) > 0:
            self._head += data[:room]
            if not (data := data[room:]):
                return
        # Many tiny writes would cost far more memory than their bytes.
        self._tail_size += len(data)
        if self._tail and len(self._tail[-1]) < 512:
            data = self._tail.pop() + data
        self._tail.append(data)
        while self._tail and self._tail_size - len(self._tail[0]) >= self._each:
            self._tail_size -= len(self._tail.popleft())

    def parts(self, each: int | None = None) -> tuple[bytes, int, bytes]:
        """The head, how many bytes were dropped after it, and the tail."""
        each = self._each if each is None else min(each, self._each)
        kept = b"".join([self._head, *self._tail])
        if self.size <= 2 * each:
            return kept, 0, b""
        return kept[:each], self.size - 2 * each, kept[len(kept) - each :]


class Tracker:
    def __init__(self, cap: int, deliver: Callable[[Run], None]) -> None:
        self._each, self._deliver = cap // 2 + MARGIN, deliver
        self._start: ShellMark | None = None
        self._output = Ends(0)
        self._history = b""
        self._is_alternate = False
        self._number = self._at = 0
        self._began = self._glimpsed = 0.0
        self.glimpse_due: float | None = None  # by time.monotonic
        self.has_marks = False

    def see(self, piece: Piece) -> None:
        if isinstance(piece, bytes):
            if self._start and not self._is_alternate:
                self._output.add(piece)
                if self.glimpse_due is None:
                    self.glimpse_due = self._glimpsed + _GLIMPSE_SECONDS
        elif isinstance(piece, Screen):
            self._is_alternate = piece.is_alternate
        else:
            self._follow(piece)

    def glimpse(self) -> None:
        """Hand over what a command has printed so far."""
        self.glimpse_due, self._glimpsed = None, time.monotonic()
        self._hand_over(ShellMark("running"), _GLIMPSE)

    def finish(self, mark: ShellMark) -> None:
        self._hand_over(mark)
        self._start, self._output, self.glimpse_due = None, Ends(0), None

    def _follow(self, mark: ShellMark) -> None:
        self.has_marks = True
        if mark.kind in ("lost", "start"):
            # With no end mark, the "output" holds prompts and whatever was typed at them.
            self._output = Ends(0)
        # In bash, an entry ends the command before it when several lines were pasted at once.
        self.finish(mark if mark.kind in ("end", "ready", "entry") else ShellMark("lost"))
        text = mark.text if mark.kind == "start" else b""
        if mark.kind == "entry" and mark.text != self._history:
            entry = _HISTORY_ENTRY.fullmatch(mark.text)
            text = entry[1] if entry else b""
        if mark.kind in ("entry", "ready"):
            self._history = mark.text
        if text.strip() and not text.startswith((b" ", b"\t")):
            self._start, self._output = mark._replace(text=text), Ends(self._each)
            self._number, self._at, self._is_alternate = self._number + 1, clock.now(), False
            self._began = time.monotonic()
            self._glimpsed = self._began - _GLIMPSE_SECONDS / 2
            self.glimpse_due = self._glimpsed + _GLIMPSE_SECONDS

    def _hand_over(self, last: ShellMark, each: int | None = None) -> None:
        if start := self._start:
            millis = round((time.monotonic() - self._began) * 1000)
            facts = (self._number, self._at, millis, start.text, start.cwd, last.cwd)
            self._deliver(
                Run(*facts, last.kind == "running", last.status, *self._output.parts(each))
            )
