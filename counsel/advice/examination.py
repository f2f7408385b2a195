"""Going through the sessions that have grown, in worker processes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import starmap
from typing import TypeVar

from counsel.core.events import TERMINAL, Event, Request, Session
from counsel.core.tables import Table
from counsel.core.workers import map_in_order
from counsel.store import derived, record
from counsel.store.connection import Store

Found = TypeVar("Found")
Examiner = Callable[[Session, list[Event], list[Request]], Found]
_Task = list[tuple[Session, Table, Table]]
_EVENTS_A_TASK = 3000


def examine_sessions(
    db: Store,
    name: str,
    stale: Iterable[Session],
    examine: Examiner[Found],
    keep: Callable[[Session, Found], None],
) -> None:
    """`examine` may run in another process. `keep` stores what it found, as the data `name`."""
    for results in map_in_order(partial(_examined, examine), _tasks(db, stale)):
        with db.writing():
            for session, found in results:
                # It may have been pruned meanwhile, or done by another process.
                if derived.is_due(db, name, session):
                    keep(session, found)
                    derived.mark_fresh(db, name, session)


def _tasks(db: Store, sessions: Iterable[Session]) -> Iterator[_Task]:
    task: _Task = []
    size = 0
    for session in sessions:
        # The person's own commands are not the agent's doing.
        events = Table() if session.agent == TERMINAL else record.event_rows(db, session.id)
        task.append((session, events, record.request_rows(db, session.id)))
        if (size := size + len(events)) >= _EVENTS_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _examined(examine: Examiner[Found], task: _Task) -> list[tuple[Session, Found]]:
    return [
        (session, examine(session, list(starmap(Event, events)), list(starmap(Request, requests))))
        for session, events, requests in task
    ]
