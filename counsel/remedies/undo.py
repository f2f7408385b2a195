"""Planning to take out the last thing that was written for a suggestion."""

import os

from msgspec.structs import replace

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import is_within, project_of
from counsel.core.suggestions import Suggestion
from counsel.remedies import standing
from counsel.remedies.files import edits
from counsel.remedies.files.changes import Block, Exclusion
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.plan import Plan
from counsel.store.connection import Store


def undo_plan(db: Store, item: Suggestion) -> Plan:
    if not (writes := standing.writes(db, item.id)):
        is_undone = item.fix.state == "undone"
        said = "It has been taken out already" if is_undone else "counsel has written nothing"
        raise CounselError(f"{said} for suggestion {item.id}.")
    ends = [attempt for attempt in writes if attempt.step == writes[-1].step]
    # Some changes, such as a hook, serve several fixes.
    others = standing.changes_of([a for a in standing.writes(db) if a not in ends])
    changes = [_as_today(c) for c in reversed(standing.changes_of(ends)) if c not in others]
    changes = _where_they_are_now(db, item, changes)
    planned = edits.edits_for(
        db.folder, take_back=changes, make=standing.shared_hooks(changes, others)
    )
    step = min(writes[-1].step, len(item.remedies) - 1)
    return Plan(item, step, "WRITE", is_undo=True, ends=ends, changes=changes, edits=planned)


def _as_today(change: AnyChange) -> AnyChange:
    """0.1.0 wrote an exclusion as a plain block, which would go while its file stayed."""
    if isinstance(change, Block) and standing.is_exclusion(change):
        return Exclusion(change.path, "", (change.body,), change.root)
    return change


def _where_they_are_now(db: Store, item: Suggestion, changes: list[AnyChange]) -> list[AnyChange]:
    """A project that was renamed took its files along."""
    roots = [change.root for change in changes if change.root]
    if not roots or any(map(os.path.isdir, roots)):
        return changes
    gone = roots[-1]
    for folder in (item.project, project_of(os.getcwd())):
        moved = [_moved(change, gone, folder) for change in changes]
        there = [change for change in moved if change.root == folder]
        if os.path.isdir(folder) and edits.edits_for(db.folder, take_back=there):
            return moved
    raise CounselError(
        f"{shown(gone)} is gone, so counsel cannot see what it wrote there.",
        f"If you moved it, run counsel-do {item.id} --undo in its new place.",
    )


def _moved(change: AnyChange, old: str, new: str) -> AnyChange:
    if not is_within(change.path, old):
        return change
    path = new + change.path[len(old) :]
    if isinstance(change, Exclusion):
        return replace(change, path=path, checkout=new)
    return replace(change, path=path, root=new)
