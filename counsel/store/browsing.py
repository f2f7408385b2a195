"""Finding a session, and paging through its events."""

import json
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from counsel.core.events import DELEGATES, Event, Session
from counsel.store.connection import Store
from counsel.store.record import EVENT_COLUMNS, IN_LIST, SESSION_COLUMNS


class EventOrder(NamedTuple):
    revision: int = -1  # of the session
    ids: Sequence[int] = ()
    latest: int = 0  # the time of its latest event


def sessions_starting(db: Store, prefix: str, most: int) -> list[Session]:
    query = f"""SELECT {SESSION_COLUMNS} FROM sessions s
        WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT ?2"""
    return [Session(*row) for row in db.execute(query, (prefix, most))]


def neighbours(db: Store, session: str) -> list[str]:
    """The ids that sort just before and just after this one."""
    query = """SELECT (SELECT max(id) FROM sessions WHERE id < ?1),
        (SELECT min(id) FROM sessions WHERE id > ?1)"""
    return [other for other in db.execute(query, (session,)).fetchone() if other]


def latest_session(db: Store) -> Session | None:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s ORDER BY ended DESC LIMIT 1"
    row = db.execute(query).fetchone()
    return Session(*row) if row else None


def event_count(db: Store, session: str, after: int = 0) -> int:
    query = "SELECT count(*) FROM events WHERE session = ? AND id > ?"
    return int(db.execute(query, (session, after)).fetchone()[0])


def event_times(db: Store, session: str, after: int = 0) -> list[Event]:
    """Events with only what putting them in order needs."""
    query = "SELECT kind, at, actor, id FROM events WHERE session = ? AND id > ? ORDER BY id"
    rows = db.execute(query, (session, after))
    return [Event(session, kind, at, actor=actor, id=id) for kind, at, actor, id in rows]


def event_order(db: Store, session: str) -> EventOrder:
    """What `keep_event_order` was last given."""
    query = "SELECT revision, ids, latest FROM event_orders WHERE session = ?"
    row = db.execute(query, (session,)).fetchone()
    return EventOrder(row[0], array("q", row[1]), row[2]) if row else EventOrder()


def keep_event_order(db: Store, session: str, order: EventOrder) -> None:
    query = "INSERT OR REPLACE INTO event_orders SELECT id, ?, ?, ? FROM sessions WHERE id = ?"
    db.execute(query, (order.revision, array("q", order.ids).tobytes(), order.latest, session))


def events_naming(db: Store, session: str, name: str) -> list[Event]:
    query = f"""SELECT {EVENT_COLUMNS} FROM events e
        WHERE session = ?1 AND tool != '' AND (instr(path, ?2) OR instr(text, ?2))"""
    return [Event(*row) for row in db.execute(query, (session, name))]


def events_matching(db: Store, session: str, names: Sequence[str]) -> set[int]:
    """Events whose kind, action or outcome is one of `names`."""
    listed = IN_LIST.replace("?", "?2")
    query = f"""SELECT id FROM events
        WHERE session = ?1 AND (kind {listed} OR action {listed} OR outcome {listed})"""
    return {row[0] for row in db.execute(query, (session, json.dumps(list(names))))}


def events_of_subagent(db: Store, session: str, part: str) -> set[int]:
    """With the call that started it. A whole id is not also a part of others."""
    query = """SELECT id, actor, subagent FROM events
        WHERE session = ?1 AND (instr(actor, ?2) OR instr(subagent, ?2))"""
    rows = db.execute(query, (session, part)).fetchall()
    return {id for id, *names in rows if part in names} or {row[0] for row in rows}


def delegated_events(db: Store, session: str) -> list[Event]:
    """Subagents' events, and the calls that may have started them."""
    query = f"""SELECT {EVENT_COLUMNS} FROM events e WHERE session = ?
        AND (actor != '' OR subagent != '' OR tool IN {DELEGATES}) ORDER BY id"""
    return [Event(*row) for row in db.execute(query, (session,))]
