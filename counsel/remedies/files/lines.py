"""A file's text, held so that every byte of it can be written back."""

import re
from typing import NamedTuple

from counsel.core.patterns import regex
from counsel.core.redaction import redact

BOM = "\ufeff"
MARKER = regex(r"\[redacted:[a-z0-9-]+\]")
# A byte that is not UTF-8 is held as a private character, which JSON can store.
STRAY = regex("[\U0010fe80-\U0010feff]+")
_HELD = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_RELEASED = {held: byte for byte, held in _HELD.items()}
_LINE = regex(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
LINE_END = regex(r"\r\n?|\n")
_KEY = "[redacted:private-key]"


class Span(NamedTuple):
    """The lines in which two texts differ: from `start`, to an end in each."""

    start: int
    old_end: int
    new_end: int


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_HELD)


def encoded(text: str) -> bytes:
    return text.translate(_RELEASED).encode(errors="surrogateescape")


def lines_of(text: str) -> list[str]:
    """Each with its own end."""
    return _LINE.findall(text)


def body_of(line: str) -> str:
    return line.rstrip("\r\n")


def end_of(line: str) -> str:
    return line[len(body_of(line)) :]


def newline_of(text: str) -> str:
    """The end that a line added after this text should have."""
    return "\r\n" if text[: text.rfind("\n") + 1].endswith("\r\n") or text[-1:] == "\r" else "\n"


def plain(text: str) -> str:
    """As the setup is read: no BOM, one kind of line end, and U+FFFD for stray bytes."""
    return LINE_END.sub("\n", STRAY.sub(_replaced, text.removeprefix(BOM)))


def _replaced(stray: re.Match[str]) -> str:
    return encoded(stray[0]).decode(errors="replace")


def masked(text: str) -> str:
    """Redacted, with every line in its place."""
    if (clean := redact(text)) == text:
        return text
    lines = lines_of(text)
    lost = len(lines) - len(lines_of(clean))
    rows = lines_of(clean.replace(_KEY, _KEY + f"\n{_KEY}" * lost, 1))
    if len(rows) != len(lines):
        return clean
    return "".join(body_of(row) + end_of(line) for row, line in zip(rows, lines, strict=True))


def differing(old: list[str], new: list[str]) -> Span:
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Span(start, old_end, new_end)


def cores(old: str, new: str) -> tuple[str, str]:
    """Both texts, without the lines that they start and end with alike."""
    was, now = lines_of(old), lines_of(new)
    start, old_end, new_end = differing(was, now)
    return "".join(was[start:old_end]), "".join(now[start:new_end])
