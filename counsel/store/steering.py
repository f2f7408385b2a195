"""Each session's tallies of steering, for a comparison."""

from typing import NamedTuple

from counsel.store.connection import Store
from counsel.store.filters import Filters


class Steering(NamedTuple):
    session: int
    day: str
    model: str
    prompts: int
    calls: int
    failures: int
    interrupts: int
    corrections: int
    requests: int
    nanos: int
    unpriced: int


def steering(db: Store, filters: Filters) -> list[Steering]:
    """Of the sessions that the filters let through, on all of their days."""
    query = f"""SELECT t.number, t.day, t.model, sum(t.prompts), sum(t.calls), sum(t.failures),
            sum(iif(t.name = 'interrupt', t.uses, 0)), sum(iif(t.name = 'correction', t.uses, 0)),
            sum(t.requests), sum(t.nanos), sum(t.unpriced)
        FROM sessions s CROSS JOIN summaries m ON m.session = s.id
        CROSS JOIN tallies t ON t.number = m.number AND t.facet = 'steering'
        WHERE {filters.on_sessions()} GROUP BY 1, 2, 3"""
    return [Steering(*row) for row in db.execute(query, filters._asdict())]
