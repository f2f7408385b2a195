"""The lines that an edit removes and adds, redacted and bounded."""

from collections.abc import Iterable
from os.path import commonprefix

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
    is_cut = False
    for old, new in replacements:
        # Redacting comes first, since it may be an unchanged line that reveals a secret.
        most = _MOST_COMPARED if old and new else MOST_CHARACTERS + _SLACK
        is_cut |= max(len(old), len(new)) > most
        before, after = _lines(old, most), _lines(new, most)
        is_cut |= max(len(before), len(after)) > _MOST_LINES
        lines += _changed(before[:_MOST_LINES], after[:_MOST_LINES])
    kept = _fitting(lines)
    if is_cut or len(kept) < len(lines):
        kept.append(_MORE)
    return "\n".join(kept)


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
    start = len(commonprefix([before, after]))
    end = len(commonprefix([before[start:][::-1], after[start:][::-1]]))
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if set(before).isdisjoint(after):
        return _signed("-", before) + _signed("+", after)
    from rapidfuzz.distance import Indel  # It is slow to import, and most syncs have no edit.

    lines, old, new = [], 0, 0
    for same in Indel.editops(before, after).as_matching_blocks():
        lines += _signed("-", before[old : same.a]) + _signed("+", after[new : same.b])
        old, new = same.a + same.size, same.b + same.size
    return lines


def _signed(sign: str, lines: list[str]) -> list[str]:
    most = LONGEST_LINE - 1
    return [sign + line if len(line) <= most else f"{sign}{line[: most - 1]}…" for line in lines]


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
