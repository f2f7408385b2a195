"""What counsel has written, read from the audit and then checked against the disk."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from counsel.core.errors import CounselError
from counsel.core.suggestions import Fix
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Hooks
from counsel.remedies.files.changes import Block, Exclusion
from counsel.remedies.files.edits import AnyChange
from counsel.store import ledger
from counsel.store.connection import Store
from counsel.store.ledger import Attempt


def writes(db: Store, number: int | None = None) -> list[Attempt]:
    """Writes that stand. One that was killed half way may have left something to undo."""
    made = (a for a in ledger.attempts(db, number) if (a.verb, a.tier) == ("apply", "WRITE"))
    return [attempt for attempt in made if attempt.result in ("done", "started")]


def changes_of(attempts: Sequence[Attempt]) -> list[AnyChange]:
    decode = msgspec.json.Decoder(list[AnyChange]).decode
    every = [change for attempt in attempts for change in decode(attempt.changes)]
    return [change for place, change in enumerate(every) if change not in every[:place]]


def shared_hooks(going: Sequence[AnyChange], staying: Sequence[AnyChange]) -> list[AnyChange]:
    """Other fixes' hooks that have an entry in common with those that go, and so must be kept."""
    leaving = {(c.path, event) for c in going if isinstance(c, Hooks) for event in c.events}
    hooks = (change for change in staying if isinstance(change, Hooks))
    return [c for c in hooks if any((c.path, event) in leaving for event in c.events)]


def fix_of(db: Store, number: int) -> Fix:
    """The one state that every surface shows."""
    if standing := writes(db, number):
        changes = [change for change in changes_of(standing) if not is_exclusion(change)]
        files = tuple(dict.fromkeys(change.path for change in changes))
        # A worktree may be deleted, so long as the project itself is still there.
        live = [c for c in changes if not c.root or os.path.isdir(c.root) or c is changes[0]]
        is_there = all(_is_on_disk(change, db.folder) for change in live) and bool(live)
        return Fix(
            "applied" if is_there and _has_home(db, number) else "missing", standing[-1].at, files
        )
    done = [attempt for attempt in ledger.attempts(db, number) if attempt.result == "done"]
    if not done:
        return Fix()
    if done[-1].verb == "undo":
        return Fix("undone", done[-1].at)
    return Fix("applied" if done[-1].tier == "RUN" else "handed over", done[-1].at)


def is_exclusion(change: AnyChange) -> bool:
    is_old_form = isinstance(change, Block) and change.path.endswith("info/exclude")
    return is_old_form or isinstance(change, Exclusion)


def _has_home(db: Store, number: int) -> bool:
    item = ledger.suggestion(db, number)
    return item is not None and (not item.project or os.path.isdir(item.project))


def _is_on_disk(change: AnyChange, folder: Path) -> bool:
    try:
        if isinstance(change, Hooks):  # Its command differs whenever counsel has been moved.
            text = edits.read(Path(change.path), change.root)
            return change.taken_back(text) != text
        return not edits.edits_for(folder, make=[change])
    except CounselError:
        return False
