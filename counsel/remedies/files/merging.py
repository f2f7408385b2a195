"""Carrying a change from one version of a text to another, word by word."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from counsel.core.patterns import regex
from counsel.remedies.files.lines import BOM, MARKER, STRAY, differing, lines_of, newline_of, plain

ALIKE = 60  # percent
_WORD = regex(rf"{MARKER.pattern}|[\w./:@-]+|\r\n|.", re.S | re.A)
_UNIT = regex(rf"{STRAY.pattern}|\r\n|.", re.S)
_MOST_WORDS = 4000  # Comparing more takes seconds.


class Hunk(NamedTuple):
    start: int
    end: int
    text: str


class ClashError(Exception):
    """Both sides changed the same words."""


def similarity(one: str, other: str) -> float:
    from rapidfuzz import fuzz

    return fuzz.ratio(one, other)


def in_bytes_of(text: str, wanted: str, clean: Callable[[str], str] = str) -> str:
    """`text`, changed only where its plain form differs from `wanted`. `clean` sees what is new."""
    body = text.removeprefix(BOM)
    units: list[str] = []  # one for each plain character
    for unit in _UNIT.findall(body):
        units += [unit] if len(unit) == 1 else [unit, *[""] * (len(plain(unit)) - 1)]
    places = [0, *accumulate(map(len, units))]
    hunks = []
    for start, end, new in _hunks(plain(text), wanted, 0):
        line_end = body.find("\n", places[start]) + 1 or len(body)
        new = clean(new).replace("\n", newline_of(body[:line_end]))
        hunks.append(Hunk(places[start], places[end], new))
    return text.removesuffix(body) + _patched(body, 0, len(body), hunks)


def carried(before: str, after: str, onto: str) -> str | None:
    """A change, made in another text that has the same lines. None if it has no one place there."""
    old, new, rows = (plain(text).removesuffix("\n").split("\n") for text in (before, after, onto))
    start, old_end, new_end = differing(old, new)
    for first in range(start, -1, -1):
        was = old[first:old_end]
        places = [place for place in range(len(rows)) if rows[place : place + len(was)] == was]
        if "".join(was).strip() and len(places) == 1:
            rows[places[0] : places[0] + len(was)] = new[first:new_end]
            return in_bytes_of(onto, "\n".join(rows) + "\n" * onto.endswith("\n"))
    return None


def merged(base: str, ours: str, theirs: str, *, is_strict: bool = False) -> str:
    """Both sets of changes. Where they clash, theirs stands, unless ours took the words out."""
    if base in (ours, theirs):
        return theirs if base == ours else ours
    sides = enumerate((ours, theirs))
    waiting = sorted((hunk, side) for side, text in sides for hunk in _hunks(base, text, ALIKE))
    settled = []
    while waiting:
        group = [waiting.pop(0)]
        start, end, _ = group[0][0]
        while waiting and (waiting[0][0].start < end or waiting[0][0] == group[-1][0]):
            group.append(waiting.pop(0))
            end = max(end, group[-1][0].end)
        own = ([hunk for hunk, of in group if of == side] for side in (0, 1))
        texts = [_patched(base, start, end, hunks) for hunks in own if hunks]
        if is_strict and texts[0] != texts[-1]:
            raise ClashError
        settled.append(Hunk(start, end, texts[0] and texts[-1]))
    return _patched(base, 0, len(base), settled)


def _patched(text: str, start: int, end: int, hunks: Iterable[Hunk]) -> str:
    parts = []
    for hunk in hunks:
        parts += [text[start : hunk.start], hunk.text]
        start = hunk.end
    return "".join(parts) + text[start:end]


def _hunks(old: str, new: str, least: float) -> Iterator[Hunk]:
    """By lines, and then by words in lines that are at least so alike."""
    for start, end, text in _compared(lines_of(old), lines_of(new), 0):
        was, now = lines_of(old[start:end]), lines_of(text)
        pairs = zip(was, now, strict=True) if len(was) == len(now) else [(old[start:end], text)]
        for one, other in pairs:
            words = _WORD.findall(one)
            if len(words) <= _MOST_WORDS and similarity(one, other) >= least:
                yield from _compared(words, _WORD.findall(other), start)
            else:
                yield Hunk(start, start + len(one), other)
            start += len(one)


def _compared(old: list[str], new: list[str], offset: int) -> Iterator[Hunk]:
    first, old_end, new_end = differing(old, new)
    places = list(accumulate(map(len, old), initial=offset))[first:]
    old, new = old[first:old_end], new[first:new_end]
    for verb, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if verb != "equal":
            yield Hunk(places[a], places[b], "".join(new[c:d]))
