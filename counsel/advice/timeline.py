"""What happened to a suggestion, in order. Something later never changes an earlier entry."""

from typing import NamedTuple

from counsel.store import ledger
from counsel.store.connection import Store


class Entry(NamedTuple):
    at: int
    what: str  # a status, or what was attempted
    note: str
    tier: str = ""  # of an attempt to apply or to undo
    result: str = ""  # of an attempt, as it was then


def timeline(db: Store, number: int) -> list[Entry]:
    entries = [Entry(*change) for change in ledger.history(db, number)]
    entries += map(_as_it_ended, ledger.attempts(db, number))
    return sorted(entries, key=lambda entry: entry.at)


def _as_it_ended(attempt: ledger.Attempt) -> Entry:
    # An attempt also records that it no longer stands. What ended it has an entry of its own.
    result = "done" if attempt.result in ("undone", "replaced") else attempt.result
    tier = attempt.tier if attempt.verb in ("apply", "undo") else ""
    return Entry(attempt.at, attempt.verb, attempt.detail, tier, result)
