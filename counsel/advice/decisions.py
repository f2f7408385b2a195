"""What the person decides about a suggestion. None of it changes a file of theirs."""

from counsel.advice.ledger import find, publish
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.redaction import redact
from counsel.core.suggestions import ACCEPTABLE, TAKEN, UNDECIDED, Status, Suggestion
from counsel.core.text import count, inert, one_line
from counsel.store import ledger as stored
from counsel.store.connection import Store

SNOOZE_DAYS = 7
LONGEST_REASON = 400
_ALLOWED: dict[str, tuple[Status, tuple[Status, ...]]] = {
    "accept": ("accepted", ACCEPTABLE),
    "dismiss": ("dismissed", (*UNDECIDED, *TAKEN)),
    "reopen": ("pending", ("dismissed", *UNDECIDED, *TAKEN)),
}


def decide(db: Store, number: int, decision: str, reason: str = "") -> Suggestion:
    """Accept, dismiss or reopen. Asking for the status that it has changes nothing."""
    status, allowed = _ALLOWED[decision]
    reason = one_line(inert(redact(reason)), LONGEST_REASON)
    with db.writing():
        item = find(db, number)
        is_so = item.status == status or (status == "accepted" and item.status in TAKEN)
        if is_so and reason in ("", item.reason) and not item.snoozed_until:
            return item
        if not is_so and item.status not in allowed:
            why = f": {item.reason}" if item.status == "withdrawn" else ""
            hint = f"counsel ledger reopen {number}"
            raise CounselError(f"Suggestion {number} is {item.status}{why}.", hint)
        # What a fix on disk has earned, a change of mind does not undo. Anything else is a new try.
        is_new_try = status == "accepted" and not is_so and not item.applied
        if is_new_try:
            item.verdict = None
        elif status == "accepted" and item.verdict and item.verdict.state != "too_early":
            status = item.verdict.state
        item.status, item.reason, item.snoozed_until = status, reason, 0
        reopened = "no longer snoozed" if is_so else stored.REOPENED
        stored.save_and_note(db, item, reopened if decision == "reopen" else reason)
        if is_new_try and item.fix.state != "not applied":
            stored.note(db, item, stored.AFRESH)
        publish(db)
    return item


def snooze(db: Store, number: int, days: int = SNOOZE_DAYS) -> Suggestion:
    with db.writing():
        item = find(db, number)
        if item.status != "pending":
            raise CounselError(
                f"Suggestion {number} is {item.status}, so there is nothing to put off."
            )
        item.snoozed_until = clock.now() + days * clock.DAY
        stored.save_and_note(db, item, f"snoozed for {count(days, 'day')}")
        publish(db)
    return item
