"""Reading recorded sessions, events and requests."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from itertools import starmap
from typing import NamedTuple

from counsel.core.events import Event, Request, Session
from counsel.core.tables import Table
from counsel.store.connection import Store

EVENT_COLUMNS = ", ".join(f"e.{field.name}" for field in fields(Event))
SESSION_COLUMNS = ", ".join(f"s.{field.name}" for field in fields(Session))
IN_LIST = "IN (SELECT value FROM json_each(?))"


def session(db: Store, session_id: str) -> Session | None:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE id = ?"
    row = db.execute(query, (session_id,)).fetchone()
    return Session(*row) if row else None


def events_of(db: Store, session_id: str) -> list[Event]:
    """A session's events. Those of one actor are in the order of their file."""
    return list(starmap(Event, event_rows(db, session_id)))


def event_rows(db: Store, session_id: str) -> Table:
    query = f"SELECT {EVENT_COLUMNS} FROM events e WHERE session = ? ORDER BY id"
    return Table(db.execute(query, (session_id,)))


def events_by_id(db: Store, ids: Iterable[int]) -> dict[int, Event]:
    query = f"SELECT {EVENT_COLUMNS} FROM events e WHERE id {IN_LIST}"
    events = (Event(*row) for row in db.execute(query, (json.dumps(list(ids)),)))
    return {event.id: event for event in events}


def requests_of(db: Store, session_id: str) -> list[Request]:
    return list(starmap(Request, request_rows(db, session_id)))


def request_rows(db: Store, session_id: str) -> Table:
    query = "SELECT * FROM requests WHERE session = ? ORDER BY rowid"
    return Table(db.execute(query, (session_id,)))


def sessions_since(db: Store, since: int) -> list[Session]:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE ended >= ?"
    return list(starmap(Session, db.execute(query, (since,))))


def sessions_from(db: Store, source: int) -> list[str]:
    query = "SELECT session FROM events WHERE source = ? GROUP BY session ORDER BY min(id)"
    return [row[0] for row in db.execute(query, (source,))]


class Served(NamedTuple):
    model: str
    tier: str
    provider: str


def served_to(db: Store, agents: Collection[str]) -> dict[str, list[Served]]:
    """How the requests were served in each session of these agents."""
    query = f"""SELECT DISTINCT session, model, tier, provider FROM requests
        WHERE session IN (SELECT id FROM sessions WHERE agent {IN_LIST})"""
    found: dict[str, list[Served]] = {}
    for name, *served in db.execute(query, (json.dumps(list(agents)),)):
        found.setdefault(name, []).append(Served(*served))
    return found


def has_all(db: Store, sessions: Sequence[str]) -> bool:
    query = f"SELECT count(*) FROM sessions WHERE id {IN_LIST}"
    return bool(db.execute(query, (json.dumps(sessions),)).fetchone()[0] == len(sessions))


def has_model(db: Store, name: str) -> bool:
    return db.execute("SELECT 1 FROM requests WHERE model = ?", (name,)).fetchone() is not None


def projects(db: Store) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT project FROM sessions")]


def is_empty(db: Store) -> bool:
    return db.execute("SELECT 1 FROM sessions LIMIT 1").fetchone() is None


def current_revision(db: Store) -> int:
    """A number that grows with every write."""
    return int(db.get("revision", "0"))


def next_revision(db: Store) -> int:
    """Start a write: whatever it changes is given this revision."""
    db.put("revision", str(revision := current_revision(db) + 1))
    return revision
