"""Telling one verdict on a fix from the next, so that each is acted on once."""

from counsel.core.suggestions import Suggestion
from counsel.store import ledger
from counsel.store.connection import Store

RELAPSED = "it has come back"


def relapsed_at(db: Store, item: Suggestion) -> int:
    return max((c.at for c in ledger.history(db, item.id) if c.note == RELAPSED), default=0)


def occasion_of(db: Store, item: Suggestion) -> str:
    """A name for its verdict, which stays the same until there is another."""
    if not (verdict := item.verdict):
        return ""
    state = f"relapsed {relapsed_at(db, item)}" if verdict.relapsed else verdict.state
    return f"{verdict.since} {state}"
