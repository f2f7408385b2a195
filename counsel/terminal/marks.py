"""Finding the shell's marks in its output. They carry a nonce, so no printed text is one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_MARK = 1 << 20
_SCREENS = [b"\x1b[?%d%c" % (mode, switch) for mode in (47, 1047, 1049) for switch in b"hl"]


class ShellMark(NamedTuple):
    kind: str  # start, entry, ready, end or lost; see hooks/counsel.*
    status: int | None = None
    cwd: bytes = b""
    text: bytes = b""


class Screen(NamedTuple):
    """A switch to or from the alternate screen, on which full-screen programs draw."""

    sequence: bytes

    @property
    def is_alternate(self) -> bool:
        return self.sequence.endswith(b"h")


Piece = bytes | ShellMark | Screen


class Splitter:
    """Cuts a stream into text and marks, wherever its reads happen to end."""

    def __init__(self, nonce: str) -> None:
        self._opener, self._closer = f"\x1b]7770;{nonce};".encode(), f"{nonce}\a".encode()
        tokens = [self._opener, *_SCREENS]
        self._token = re.compile(b"|".join(map(re.escape, tokens)))
        self._beginnings = {token[:size] for token in tokens for size in range(1, len(token))}
        self.held = b""  # what may turn out to be a mark

    def feed(self, data: bytes) -> list[Piece]:
        if not self.held and b"\x1b" not in data:
            return [data]
        data, self.held = self.held + data, b""
        return [piece for piece in self._pieces(data) if piece]

    def release(self) -> list[Piece]:
        """Stop waiting for the rest of a mark. Ctrl-C can cut one short."""
        data, self.held = self.held, b""
        return [piece for piece in self._broken(data) if piece]

    def _pieces(self, data: bytes) -> Iterator[Piece]:
        done = 0
        while token := self._token.search(data, done):
            yield data[done : token.start()]
            done = token.end()
            if token[0] != self._opener:
                yield Screen(token[0])
                continue
            following = data.find(self._opener, done)
            limit = len(data) if following < 0 else following
            if (end := data.find(self._closer, done, limit)) >= 0:
                yield _mark(data[done:end])
                done = end + len(self._closer)
            elif following >= 0 or limit - done > LONGEST_MARK:
                yield from self._broken(data[token.start() : limit])
                done = limit
            else:
                self.held = data[token.start() :]
                return
        last = data.rfind(b"\x1b", max(done, len(data) - len(self._opener)))
        if last >= 0 and data[last:] in self._beginnings:
            data, self.held = data[:last], data[last:]
        yield data[done:]

    def _broken(self, data: bytes) -> Iterator[Piece]:
        if data.startswith(self._opener):
            yield ShellMark("lost")
            data = data.removeprefix(self._opener).split(b"\0", 3)[-1]
        yield data


def _mark(body: bytes) -> ShellMark:
    # The terminal driver has turned each newline into CR LF.
    fields = body.replace(b"\r\n", b"\n").split(b"\0", 3)
    if len(fields) < 4:
        return ShellMark("lost")
    kind, status, cwd, text = fields
    code = int(status) if status.isdigit() and len(status) < 4 else None
    return ShellMark(kind.decode(errors="replace"), code, cwd, text)
