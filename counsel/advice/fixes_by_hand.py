"""A fix that the person or their agent made. counsel takes their word for it, and measures."""

from itertools import pairwise

from counsel.advice.ledger import find, publish
from counsel.core.errors import CounselError
from counsel.core.suggestions import ACCEPTABLE, TAKEN, Suggestion
from counsel.remedies import applied
from counsel.store import ledger as stored
from counsel.store.connection import Store

_MADE = "you made the fix"
_TAKEN_BACK = "you took back that the fix was made"


def record(db: Store, number: int, *, stronger: bool = False) -> Suggestion:
    """Saying it twice changes nothing."""
    with db.writing():
        item = find(db, number)
        if item.status not in (*TAKEN, *ACCEPTABLE):
            raise CounselError(
                f"Suggestion {number} is {item.status}.", f"counsel ledger reopen {number}"
            )
        step = _step_made(db, item, stronger)
        # A verdict that this very fix has earned is kept, and so is a stronger remedy's.
        earned = item.verdict if (item.status, step) == ("adopted", item.step) else None
        if step is not None:
            offer, at = item.remedies[step], earned.since if earned else None
            attempt = stored.begin_attempt(db, number, applied.BY_HAND, offer.tier, step, at)
            stored.end_attempt(db, attempt, "done")
        if item.status in ACCEPTABLE or not (step is None or earned or step < item.step):
            item.status, item.verdict, item.snoozed_until = "accepted", None, 0
        item.step, item.fix = max(item.step, step or 0), applied.fix_of(db, number)
        stored.save(db, item, _MADE)
        publish(db)
    return item


def _step_made(db: Store, item: Suggestion, stronger: bool) -> int | None:
    """None if that is on record already."""
    if stronger:
        if not item.stronger:
            raise CounselError(f"Suggestion {item.id} has no stronger remedy.")
        return item.step + 1
    if waiting := applied.handed_over(db, item.id):
        return waiting[-1].step
    if not item.applied:
        return item.step
    if item.milder:
        return item.fix.skipped[0]
    if not item.fix.by_hand:
        hint = f"If you made the stronger fix: {item.done_command(item.step + 1)}"
        raise CounselError(f"counsel has applied #{item.id} itself.", hint if item.stronger else "")
    return None


def take_back(db: Store, number: int) -> Suggestion:
    """As if it had not been said. The next sweep measures from where it did before."""
    with db.writing():
        item = find(db, number)
        if not (marks := applied.by_hand(db, number)):
            hint = f"To take out what counsel wrote: counsel do {number} --undo"
            message = f"#{number} is not marked as done by hand."
            raise CounselError(message, hint if item.fix.files else "")
        stored.end_attempt(db, marks[-1].id, "undone")
        left = [attempt.step for attempt in applied.standing(db, number)]
        if marks[-1].step >= item.step and item.status in TAKEN:
            is_undecided = not left and _accepted_it(db, number)
            item.status, item.verdict = "pending" if is_undecided else "accepted", None
        item.step, item.fix = max(left, default=0), applied.fix_of(db, number)
        stored.save_and_note(db, item, _TAKEN_BACK)
        publish(db)
    return item


def _accepted_it(db: Store, number: int) -> bool:
    """Whether saying that it was done is what accepted it."""
    changes = pairwise(stored.history(db, number))
    return [new.note for old, new in changes if old.status not in TAKEN][-1:] == [_MADE]
