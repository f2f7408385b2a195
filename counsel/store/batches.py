"""Working something out for many sessions: read here, computed in workers, and written here."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from counsel.core.events import Session
from counsel.core.tables import Table
from counsel.core.workers import map_in_order
from counsel.store import record
from counsel.store.connection import Store

Rest = TypeVar("Rest")
Found = TypeVar("Found")
_EVENTS_A_TASK = 3000


def _is_unchanged(db: Store, session: Session) -> bool:
    return record.session(db, session.id) == session


def work_through(
    db: Store,
    sessions: Iterable[str],
    read: Callable[[Session], tuple[Table, Rest]],
    work: Callable[[Session, Table, Rest], Found],
    keep: Callable[[Session, Found], None],
    is_wanted: Callable[[Store, Session], bool] = _is_unchanged,
) -> None:
    """`read` gives a session's event rows and whatever else `work` needs.

    Another process may add to a session or prune it meanwhile, so `is_wanted` is asked before
    anything is kept. Inside a transaction none can, and no worker is started.
    """
    mapped = map if db.in_transaction else map_in_order
    for results in mapped(partial(_worked, work), _tasks(db, sessions, read)):
        with db.writing():
            for session, found in results:
                if is_wanted(db, session):
                    keep(session, found)


def _tasks(
    db: Store, sessions: Iterable[str], read: Callable[[Session], tuple[Table, Rest]]
) -> Iterator[list[tuple[Session, Table, Rest]]]:
    task: list[tuple[Session, Table, Rest]] = []
    size = 0
    for name in sessions:
        if session := record.session(db, name):
            task.append((session, *read(session)))
            size += 1 + len(task[-1][1])
        if size >= _EVENTS_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _worked(
    work: Callable[[Session, Table, Rest], Found], task: list[tuple[Session, Table, Rest]]
) -> list[tuple[Session, Found]]:
    return [(session, work(session, events, rest)) for session, events, rest in task]
