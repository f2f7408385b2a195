"""What a report says of the fixes only once: a new verdict, and the offer to remove one."""

from collections.abc import Sequence

from msgspec.structs import replace

from counsel.advice.results import Result
from counsel.advice.verdict_keys import occasion_of
from counsel.core import clock
from counsel.store import ledger, scores
from counsel.store.connection import Store
from counsel.store.scores import Told

_BETWEEN_OFFERS = 14 * clock.DAY


def new_verdicts(db: Store, rows: Sequence[Result]) -> list[Result]:
    decided = (row for row in rows if row.verdict in ("adopted", "lapsed", "relapsed"))
    return [
        row
        for row in decided
        if scores.kept(db, Told, row.item.id).verdict != occasion_of(db, row.item)
    ]


def removal_to_offer(db: Store, rows: Sequence[Result]) -> Result | None:
    """The one with the most words. Each is offered once, and no two within a fortnight."""
    offered = {s.id: scores.kept(db, Told, s.id).offered_at for s in ledger.suggestions(db)}
    if clock.now() - max(offered.values(), default=0) < _BETWEEN_OFFERS:
        return None
    due = (row for row in rows if row.idle and offered[row.item.id] < row.item.fix.at)
    return max(due, key=lambda row: row.tokens or 0, default=None)


def note_told(db: Store, verdicts: Sequence[Result], removal: Result | None) -> None:
    for item in (row.item for row in verdicts):
        told = scores.kept(db, Told, item.id)
        scores.keep(db, item.id, replace(told, verdict=occasion_of(db, item)))
    if removal:
        told = scores.kept(db, Told, removal.item.id)
        scores.keep(db, removal.item.id, replace(told, offered_at=clock.now()))
