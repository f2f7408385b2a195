"""Replacing lines of the user's own, and finding them again after the file has moved on."""

import re
from typing import Self

from msgspec.structs import replace

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.remedies.files.changes import Change
from counsel.remedies.files.lines import (
    BOM,
    LINE_END,
    MARKER,
    body_of,
    cores,
    differing,
    end_of,
    lines_of,
    newline_of,
)
from counsel.remedies.files.merging import ALIKE, ClashError, merged, similarity

_MOST_CONTEXT = 12


class Amendment(Change, frozen=True):
    """Whole lines, with their ends. Both texts are redacted, and a secret stays in place."""

    line: int
    original: str
    corrected: str
    rival: float  # how like the corrected lines any others were
    creates: bool = False

    @classmethod
    def between(cls, path: str, root: str, before: str | None, after: str) -> Self:
        """From two masked texts, with as many lines above as it takes to find the place again."""
        if re.search(r"\r(?!\n)", before or ""):  # It could join the next line's end.
            message = f"{shown(path)} has lines that end in a carriage return alone."
            raise CounselError(message, "Save it with ordinary line ends first.")
        old, new = (lines_of(text.removeprefix(BOM)) for text in (before or "", after))
        start, old_end, new_end = differing(old, new)
        # A blank line at the end of what comes or goes could as well be counted above it.
        rows, end = (new, new_end) if start == old_end else (old, old_end)
        while start in (old_end, new_end) and start and "".join(rows[start:end]).strip():
            if rows[start - 1].strip() or rows[start - 1] != rows[end - 1]:
                break
            start, end, old_end, new_end = start - 1, end - 1, old_end - 1, new_end - 1
        for first in range(start, max(start - _MOST_CONTEXT, 0) - 1, -1):
            was, now = old[first:old_end], new[first:new_end]
            if all("".join(rows).strip() for rows in (was, now)) and (
                len(_places(old, was)) == len(_places(new, now)) == 1
            ):
                break
        change = cls(path, root, first + 1, "".join(was), "".join(now), 100, before is None)
        if MARKER.findall(change.original) != MARKER.findall(change.corrected):
            raise CounselError(f"That would move or remove a secret in {shown(path)}.")
        ours = change._telling()[0]
        size = len(lines_of(ours))
        others = (p for p in range(len(new)) if p + size <= first or p >= new_end)
        rivals = (similarity(ours, "".join(new[p : p + size])) for p in others)
        return replace(change, rival=max([ALIKE, *rivals]))

    def made(self, text: str | None) -> str:
        if (swapped := self._swapped(text or "", self.original, self.corrected)) is not None:
            return swapped
        if self.taken_back(text) == text:
            raise self._edited_since()
        return text or ""

    def taken_back(self, text: str | None) -> str | None:
        if text is None:
            return None
        original, corrected = self.original, self.corrected
        swapped = self._swapped(text, corrected, original)
        # The lines above an addition are also all that is left once it is gone.
        if swapped is None or (swapped == text and corrected.startswith(original)):
            untangled = self._untangled(text)
            swapped = swapped if untangled is None else untangled
        if swapped is None:
            raise self._edited_since()
        return None if self.creates and not swapped else swapped

    def _swapped(self, text: str, old: str, new: str) -> str | None:
        """None if the file has neither."""
        body = text.removeprefix(BOM)
        lines, was = lines_of(body), lines_of(old)
        olds, news = _places(lines, was), _places(lines, lines_of(new))
        every = [(rows, True) for rows in olds] + [(rows, False) for rows in news]
        # Lines that were only added to are still there afterwards.
        whole = [(r, is_old) for r, is_old in every if not _is_inside(r, news if is_old else olds)]
        if not whole:
            return None
        rows, is_old = min(whole, key=lambda each: abs(each[0].start + 1 - self.line))
        if not is_old:
            return text
        found = lines[rows.start : rows.stop]
        pairs = list(zip(was, found, strict=True))
        secrets = iter([secret for pair in pairs for secret in _secrets(*pair) or ()])
        new = MARKER.sub(lambda marker: next(secrets, marker[0]), new)
        ends = [(end_of(one), end_of(other)) for one, other in pairs]
        # git or an editor may have given the file other line ends.
        if any(then and now and then != now for then, now in ends):
            new = LINE_END.sub(ends[-1][1] or newline_of(body), new)
        if ends and new and bool(ends[-1][0]) != bool(ends[-1][1]):
            new = new.removesuffix(end_of(lines_of(new)[-1])) + ends[-1][1]
        return text.removesuffix(body) + "".join([*lines[: rows.start], new, *lines[rows.stop :]])

    def _telling(self) -> tuple[str, str]:
        """The corrected lines that show whether it is in, and what they were."""
        original, corrected = cores(self.original, self.corrected)
        return (corrected, original) if corrected.strip() else (self.corrected, self.original)

    def _untangled(self, text: str) -> str | None:
        """Taken out of lines in which other words have changed since. None if none is like them."""
        body, (ours, original) = text.removeprefix(BOM), self._telling()
        lines, size = lines_of(body), len(lines_of(ours))
        windows = ["".join(lines[place : place + size]) for place in range(len(lines))]
        score, place = max(
            ((similarity(ours, w), p) for p, w in enumerate(windows)), default=(0, 0)
        )
        if score <= self.rival:
            return None
        removed = cores(ours, original)[1].strip()
        if original.startswith(ours) and removed and removed in "".join(lines[place:]):
            return text
        try:
            restored = merged(ours, windows[place], original, is_strict=True)
        except ClashError as error:
            raise self._edited_since() from error
        if MARKER.findall(restored) != MARKER.findall(windows[place]):
            raise self._edited_since()
        return text.removesuffix(body) + "".join([*lines[:place], restored, *lines[place + size :]])


def _places(lines: list[str], wanted: list[str]) -> list[range]:
    starts = range(len(lines) - len(wanted) + 1 if wanted else 1)
    return [
        range(start, start + len(wanted))
        for start in starts
        if all(_secrets(row, lines[start + n]) is not None for n, row in enumerate(wanted))
    ]


def _is_inside(rows: range, others: list[range]) -> bool:
    return any(o.start <= rows.start and rows.stop <= o.stop and len(o) > len(rows) for o in others)


def _secrets(wanted: str, line: str) -> tuple[str, ...] | None:
    """What the line has in place of each marker. None if it is another line."""
    if "[redacted:" not in wanted:
        return () if body_of(wanted) == body_of(line) else None
    found = re.fullmatch("(.*?)".join(map(re.escape, MARKER.split(body_of(wanted)))), body_of(line))
    return found.groups() if found else None
