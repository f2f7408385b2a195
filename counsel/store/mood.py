"""What the mood is computed from: recent work, and friction by session and day."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from counsel.core.clock import DAY
from counsel.core.events import TERMINAL
from counsel.store.connection import Store

# Adding a rule changes what counts as broken, and a test that fails is ordinary work.
_NOT_COMPARABLE = "('broken_rule', 'check')"


def worked_between(db: Store, user: str, since: int, until: int) -> bool:
    """Whether a session that the person took part in was active. A script's is not their work."""
    query = """SELECT 1 FROM sessions s WHERE s.ended >= :since AND s.started <= :until
        AND s.user IN (:user, '') AND EXISTS (SELECT 1 FROM events e WHERE e.session = s.id
            AND e.kind IN ('prompt', 'slash', 'feedback', 'shell')
            AND e.marks NOT LIKE '%headless%')
        AND (s.ended <= :until OR EXISTS (SELECT 1 FROM events e WHERE e.session = s.id
            AND e.at BETWEEN :since AND :until))"""
    return db.execute(query, {"user": user, "since": since, "until": until}).fetchone() is not None


def examined_sessions(db: Store, user: str, since: int) -> dict[str, tuple[int, str]]:
    """Sessions that the detectors have read: up to which revision, and in which versions."""
    query = f"""SELECT s.id, max(d.revision), group_concat(d.name)
        FROM sessions s CROSS JOIN derived d INDEXED BY derived_by_session ON d.session = s.id
        WHERE s.ended >= ? AND s.user IN (?, '') AND s.agent != '{TERMINAL}'
        AND d.name GLOB 'signals/*' GROUP BY s.id"""
    return {row[0]: row[1:] for row in db.execute(query, (since, user))}


def friction_by_day(
    db: Store, session: str, revision: int, zone: int
) -> list[tuple[int, int, int]]:
    """The day, its calls and turns, and its events with friction, as of that revision."""
    query = f"""SELECT (at + :zone) / {DAY},
            sum(kind IN ('call', 'prompt', 'slash', 'feedback')),
            sum(id IN (SELECT event FROM signals
                WHERE session = :session AND detector NOT IN {_NOT_COMPARABLE}))
        FROM events WHERE session = :session AND revision <= :revision GROUP BY 1"""
    return db.execute(query, {"session": session, "revision": revision, "zone": zone}).fetchall()


@contextmanager
def unless_busy(db: Store) -> Iterator[None]:
    """Give up on a write at once, and quietly, when another process is writing."""
    patience = db.execute("PRAGMA busy_timeout").fetchone()[0]
    db.execute("PRAGMA busy_timeout = 50")
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {patience}")
