"""Fixes that lie on top of one another in a file.

To get at one, the later ones are lifted off, last first. They are then laid down again, and
recorded anew, so that lifting them all still gives the first bytes.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from counsel.core.errors import CounselError
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import OwnFile
from counsel.remedies.files.edits import AnyChange, Draft, FileEdit
from counsel.remedies.files.lines import cores, masked, plain
from counsel.remedies.files.merging import carried, merged

Writes = dict[int, list[AnyChange]]  # the changes of each attempt, the oldest first


class _Layer(NamedTuple):
    attempt: int
    change: Amendment
    before: str
    after: str


def missing(changes: Sequence[AnyChange], later: Writes) -> list[Amendment]:
    """The amendments among these that are not in their files."""
    if not (own := [change for change in changes if isinstance(change, Amendment)]):
        return []
    _lift(draft := Draft(), own, later)
    return [change for change in reversed(own) if not _lifted(draft, 0, change)][::-1]


def taken_out(
    folder: Path, going: Sequence[AnyChange], later: Writes
) -> tuple[list[FileEdit], Writes]:
    """What to write, and the later attempts whose changes read otherwise afterwards."""
    layers = _lift(draft := Draft(), going, later)
    draft.take_back(folder, going)
    recorded = {attempt: list(changes) for attempt, changes in later.items()}
    # What was corrected in a section that had been moved goes back with it.
    home = next((change for change in going if isinstance(change, Amendment)), None)
    for attempt, change, before, after in reversed(layers):
        changes, is_gone = recorded[attempt], draft.of(change).after is None
        place = home if is_gone and home else change
        edit, at = draft.of(place), changes.index(change)
        now = edit.after
        if place is change:
            text = merged(before, now or "", after)
        else:
            text = carried(before, after, now or "") or now or ""
        if text == (now or ""):
            del changes[at]
            continue
        edit.after = text
        changes[at] = Amendment.between(place.path, place.root, now and masked(now), masked(text))
        was, is_now = cores(before, after)[0].strip(), cores(now or "", text)[0].strip()
        for at, moved in enumerate(changes):
            if isinstance(moved, OwnFile):
                changes[at] = replace(moved, content=_swapped(moved.content, was, is_now))
                copy = draft.of(moved)
                copy.after = copy.after and _swapped(copy.after, was, is_now)
    return draft.edits, {key: changes for key, changes in recorded.items() if changes != later[key]}


def _swapped(text: str, old: str, new: str) -> str:
    old, new = (old, new) if old in text else (plain(old), plain(new))
    head, found, tail = text.rpartition(old) if old else ("", "", text)
    return head + new + tail if found else text


def _lift(draft: Draft, below: Sequence[AnyChange], later: Writes) -> list[_Layer]:
    files, above = {os.path.realpath(change.path) for change in below}, []
    for attempt, changes in later.items():
        own = [change for change in changes if isinstance(change, Amendment)]
        if found := [(attempt, each) for each in own if os.path.realpath(each.path) in files]:
            above += found
            files |= {os.path.realpath(each.path) for each in changes if isinstance(each, OwnFile)}
    return [layer for each in reversed(above) if (layer := _lifted(draft, *each))]


def _lifted(draft: Draft, attempt: int, change: Amendment) -> _Layer | None:
    """One that is no longer there, or that the user has rewritten, is left as it is."""
    with suppress(CounselError, OSError):
        edit = draft.of(change)
        after, edit.after = edit.after, change.taken_back(edit.after)
        if after != edit.after:
            return _Layer(attempt, change, edit.after or "", after or "")
    return None
