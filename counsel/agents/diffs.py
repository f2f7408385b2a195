"""The lines that an edit removes and adds, redacted and bounded."""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from counsel.agents.cut_texts import cut_from
from counsel.core.redaction import redact
from counsel.core.text import without_escapes

MOST_CHARACTERS = 2_000
LONGEST_LINE = 200
_MOST_COMPARED = 100_000
_MOST_LINES = 10_000  # Comparing takes memory by the square of this.
# How far past the bound a secret, or the words that reveal it, can run.
_SLACK = 4_000
_MORE = "… more lines"

Replacement = tuple[str, str]  # the old text and the new


def diff_of(replacements: Iterable[Replacement]) -> str:
    """Lines that start with "-" or "+". If some had to go, the last line starts with "…"."""
    lines: list[str] = []
    is_cut, replacements = False, list(replacements)
    for old, new in replacements:
        # Redacting comes first, since it may be an unchanged line that reveals a secret.
        most = _MOST_COMPARED if old and new else MOST_CHARACTERS + _SLACK
        is_cut |= max(len(old), len(new)) > most
        before, after = _lines(old, most), _lines(new, most)
        is_cut |= max(len(before), len(after)) > _MOST_LINES
        lines += _changed(before[:_MOST_LINES], after[:_MOST_LINES])
    kept = _fitting([line if len(line) <= LONGEST_LINE else _short(line) for line in lines])
    if is_cut or len(kept) < len(lines):
        kept.append(_MORE)
    return cut_from(replacements, "\n".join(kept))


def is_cut(diff: str) -> bool:
    ending = [line for line in diff.split("\n") if line.endswith("…")] if "…" in diff else []
    return diff.endswith(f"\n{_MORE}") or diff == _MORE or LONGEST_LINE in map(len, ending)


def whole_diff(replacements: Iterable[Replacement]) -> str:
    """What is too long to compare is given as all removed, and all added."""
    lines = []
    for old, new in replacements:
        before, after = _lines(old, len(old)), _lines(new, len(new))
        can_compare = len(before) * len(after) <= _MOST_LINES**2
        lines += _changed(before, after) if can_compare else _replaced(before, after)
    return "\n".join(lines)


def sides_of(lines: Iterable[str]) -> Replacement:
    """The old and new text in a hunk of a patch."""
    lines = list(lines)
    old = [line[1:] for line in lines if line.startswith(("-", " "))]
    new = [line[1:] for line in lines if line.startswith(("+", " "))]
    return "\n".join(old), "\n".join(new)


def _lines(text: str, most: int) -> list[str]:
    lines = redact(without_escapes(text[:most])).splitlines() if text else []
    return lines[:-1] if len(text) > most else lines  # The last may be half a secret.


def _changed(before: list[str], after: list[str]) -> list[str]:
    """In the order of the file, so that a line which moved goes from one place to another."""
    start = sum(takewhile(bool, map(eq, before, after)))
    end = sum(takewhile(bool, map(eq, reversed(before[start:]), reversed(after[start:]))))
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if set(before).isdisjoint(after):
        return _replaced(before, after)
    from rapidfuzz.distance import Indel  # It is slow to import, and most syncs have no edit.

    lines, old, new = [], 0, 0
    for same in Indel.editops(before, after).as_matching_blocks():
        lines += _replaced(before[old : same.a], after[new : same.b])
        old, new = same.a + same.size, same.b + same.size
    return lines


def _replaced(before: list[str], after: list[str]) -> list[str]:
    return [f"-{line}" for line in before] + [f"+{line}" for line in after]


def _short(line: str) -> str:
    return f"{line[: LONGEST_LINE - 1]}…"


def _fitting(lines: list[str]) -> list[str]:
    """The first lines of each sign, so that a long removal does not crowd out what replaced it."""
    most, whole = MOST_CHARACTERS - len(_MORE), sum(map(len, lines)) + len(lines)
    if whole <= most:
        return lines
    removed = sum([len(line) + 1 for line in lines if line[0] == "-"])
    sizes = {"-": removed, "+": whole - removed}
    room = {"-": max(most // 3, most - sizes["+"])}
    room["+"] = most - min(room["-"], sizes["-"])
    kept = []
    for line in lines:
        room[line[0]] -= len(line) + 1
        if room[line[0]] >= 0:
            kept.append(line)
    return kept
