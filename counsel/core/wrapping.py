"""Fitting text to a width without breaking a word."""

import os
import re
import sys
from contextlib import suppress

from counsel.core.patterns import regex
from counsel.core.text import one_line

UNLIMITED = sys.maxsize
# A hint or a short piece of code stays on one line. Chinese and Japanese break anywhere.
_HINT = r"/?counsel(?: [a-z]+){1,2} \d+(?: [0-9a-f]{4}\b| --[a-z-]+)*\S*"
_CODE = r"[(“]?`[^` ][^`]{0,32}`[^ \u3000-\u9fff]*"
_WORD = regex(rf" *(?:{_HINT}|{_CODE}|[\u3000-\u9fff]|[^ \u3000-\u9fff]+)")
# Where a path, an address or a long name may be broken, the best place first.
_JOINTS = (r"(?<=\S)(?= )", r"(?<=[^/ ]/)(?!/)", r"(?<=[^\W_][\W_])(?=\w)", r"(?<=.)")


def screen_width(stream: int = 1) -> int:
    """Text on its way to a file or a program is not wrapped, so that it can be searched."""
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    with suppress(OSError):
        return os.get_terminal_size(stream).columns or 80
    return UNLIMITED


def width_of(text: str) -> int:
    if text.isascii() or text.replace("…", "").isascii():
        return len(text)
    from rich.cells import cell_len  # Few lines need to wait for this.

    return cell_len(text)


def hanging_indent(line: str) -> str:
    """What starts the rest of a wrapped line, to stand clear of a list's or a diff's mark."""
    start = re.match(r"(?:[+-] )? *(?:[-*+] +|\d+\. +|#\d+ )?", line)
    return " " * min(start.end() if start else 0, 16)


def wrapped(text: str, room: int, indent: str = "") -> list[str]:
    """One line as several. `indent` starts all but the first."""
    if width_of(text) <= room:
        return [text]
    indent = indent[: room // 2]
    lines = [""]
    # However deep it is indented, its first word has to fit.
    text = text[max(0, len(text) - len(text.lstrip(" ")) - len(indent)) :]
    for word in _WORD.findall(text):
        for piece in _pieces(word, room - len(indent)):
            if lines[-1] and width_of(lines[-1] + piece) > room:
                lines.append(indent + piece.lstrip())
            else:
                lines[-1] += piece
    return lines


def _pieces(word: str, room: int, level: int = 0) -> list[str]:
    if width_of(word.lstrip()) <= room or level == len(_JOINTS):
        return [word]
    parts = filter(None, re.split(_JOINTS[level], word))
    return [piece for part in parts for piece in _pieces(part, room, level + 1)]


def clipped(text: str, limit: int) -> str:
    """On one line, and cut after a whole word or a whole part of a path, if one ends near."""
    flat = one_line(text, limit + 2)
    if width_of(flat) <= limit:
        return flat
    kept = flat[: max(limit - 1, 0)]
    while kept and width_of(kept) >= limit:
        kept = kept[:-1]
    for joint in (r"(.*\S) ", r"(.*[^\W_])[\W_]"):
        found = re.match(joint, flat[: len(kept) + 1])
        if found and 2 * len(found[1]) >= len(kept):
            return f"{found[1].rstrip(' ,;:.-…')}…"
    return f"{kept}…"


def listed(words: list[str]) -> str:
    """As "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
