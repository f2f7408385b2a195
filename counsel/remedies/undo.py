"""Planning to take out the last remedy that was written for a suggestion."""

import os

from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import project_of
from counsel.core.suggestions import Suggestion
from counsel.core.wrapping import listed
from counsel.remedies import applied
from counsel.remedies.files import edits, layers
from counsel.remedies.files.changes import Exclusion
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.plan import Plan
from counsel.store.connection import Store
from counsel.store.ledger import Attempt, attempts, suggestions


def undo_plan(db: Store, item: Suggestion) -> Plan:
    if not (writes := applied.writes(db, item.id)):
        is_undone = item.fix.state == "undone"
        said = "Nothing is left to take out" if is_undone else "counsel has written nothing"
        raise CounselError(f"{said} for suggestion {item.id}.")
    last = writes[-1].step
    ends = [attempt for attempt in writes if attempt.step == last]
    project = _where_it_is_now(db, item, ends)
    others = applied.changes_of([a for a in applied.writes(db) if a not in ends], project)
    own = applied.changes_of(ends, project)
    changes = applied.unshared([*_left_behind(db, own), *own], others)
    planned, rewritten = layers.taken_out(db.folder, changes, applied.later_than(db, ends, project))
    edits.check_writable(planned)
    plan = Plan(item, min(last, len(item.remedies) - 1), "WRITE", True, ends=ends)
    plan.changes, plan.edits, plan.rewritten = changes, planned, rewritten
    emptied = [f"#{a.suggestion}" for a in applied.writes(db) if rewritten.get(a.id) == []]
    if emptied:
        plan.note = f"That leaves nothing of {listed(emptied)}, which changed the same words."
    elif not planned:
        why = "A later fix has replaced its words" if rewritten else "It is no longer on disk"
        plan.note = f"{why}, so only the ledger changes."
    return plan


def _left_behind(db: Store, going: list[AnyChange]) -> list[AnyChange]:
    """An exclusion stays while its file does, and so can outlive the fix that it came with."""
    past = [attempt for attempt in attempts(db) if attempt.result in ("undone", "replaced")]
    paths = {change.path for change in going}
    exclusions = (change for change in applied.changes_of(past) if isinstance(change, Exclusion))
    return [each for each in exclusions if paths.intersection(map(str, each.files))]


def _where_it_is_now(db: Store, item: Suggestion, ends: list[Attempt]) -> str:
    """A project that was renamed took its files along."""
    home = applied.home_of(applied.changes_of(ends))
    if not home or os.path.isdir(home) or os.path.isdir(item.project):
        return item.project
    here = project_of(os.getcwd())
    there = [change for change in applied.changes_of(ends, here) if change.root == here]
    is_another = here in {other.project for other in suggestions(db) if other.fix.files}
    if not is_another and edits.edits_for(db.folder, take_back=there):
        return here
    raise CounselError(
        f"{shown(home)} is gone, so counsel cannot see what it wrote there.",
        f"If you moved it, run counsel do {item.id} --undo in its new place.",
    )
