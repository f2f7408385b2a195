"""Going through the sessions that have grown, in worker processes."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import starmap
from typing import TypeVar

from counsel.core.events import TERMINAL, Event, Request, Session
from counsel.core.tables import Table
from counsel.store import derived, record
from counsel.store.batches import work_through
from counsel.store.connection import Store

Found = TypeVar("Found")
Examiner = Callable[[Session, list[Event], list[Request]], Found]


def examine_sessions(
    db: Store,
    name: str,
    stale: Iterable[Session],
    examine: Examiner[Found],
    keep: Callable[[Session, Found], None],
) -> None:
    """`examine` may run in another process. `keep` stores what it found, as the data `name`."""

    def read(session: Session) -> tuple[Table, Table]:
        # The person's own commands are not the agent's doing.
        events = Table() if session.agent == TERMINAL else record.event_rows(db, session.id)
        return events, record.request_rows(db, session.id)

    def keep_fresh(session: Session, found: Found) -> None:
        keep(session, found)
        derived.mark_fresh(db, name, session)

    def is_due(db: Store, session: Session) -> bool:
        return derived.is_due(db, name, session)

    work_through(db, (s.id for s in stale), read, partial(_examined, examine), keep_fresh, is_due)


def _examined(examine: Examiner[Found], session: Session, events: Table, requests: Table) -> Found:
    return examine(session, list(starmap(Event, events)), list(starmap(Request, requests)))
