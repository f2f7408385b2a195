"""Checking the store, and deleting recorded sessions so that they stay deleted."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from counsel.core.events import Event, Request, Session, key_of
from counsel.store import rollups, search_index, sources
from counsel.store.connection import Store
from counsel.store.record import EVENT_COLUMNS, IN_LIST, SESSION_COLUMNS
from counsel.store.writer import Rows

UNSCRUBBED = "unscrubbed"  # what is left to do before deleted text is out of the files
_STARTED, _TITLE = map(Session.__match_args__.index, ("started", "title"))
_EVENT_AT = Event.__match_args__.index("at")
_EVENT_KEY = Event.__match_args__.index("key")
_REQUEST_AT = Request.__match_args__.index("at")
_REQUEST_SESSION = Request.__match_args__.index("session")


def damage(db: Store) -> list[str]:
    """What SQLite finds wrong with the file."""
    return [row[0] for row in db.execute("PRAGMA quick_check(5)") if row[0] != "ok"]


def all_sessions(db: Store) -> list[Session]:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s ORDER BY ended"
    return [Session(*row) for row in db.execute(query)]


def count_sessions(db: Store) -> int:
    return int(db.execute("SELECT count(*) FROM sessions").fetchone()[0])


def try_writing(db: Store) -> None:
    """Raises what the next real write would."""
    db.execute("BEGIN IMMEDIATE")
    try:
        db.put("probe", "")
    finally:
        db.rollback()


def count_events(db: Store, sessions: Iterable[str]) -> int:
    query = f"SELECT count(*) FROM events WHERE session {IN_LIST}"
    return int(db.execute(query, (json.dumps(list(sessions)),)).fetchone()[0])


def events_naming(db: Store, names: Iterable[str]) -> list[Event]:
    query = f"""SELECT {EVENT_COLUMNS} FROM events e WHERE EXISTS (SELECT 1 FROM json_each(?)
        WHERE instr(lower(e.cwd || e.path || e.text || e.output), lower(value)))"""
    return [Event(*row) for row in db.execute(query, (json.dumps(list(names)),))]


def delete_sessions(db: Store, ids: Collection[str]) -> None:
    """Delete sessions with all that is derived from them. `scrub` then clears the file."""
    chosen = (json.dumps(list(ids)),)
    events = f"FROM events WHERE session {IN_LIST}"
    db.execute("PRAGMA secure_delete = ON")
    with db.writing():
        ends = db.execute(f"SELECT id, ended FROM sessions WHERE id {IN_LIST}", chosen).fetchall()
        for session, ended in ends:
            mark_pruned(db, session, ended)
        sources.forget_sessions(db, ids)
        db.execute(f"DELETE FROM judged WHERE event IN (SELECT id {events})", chosen)
        db.execute(f"DELETE {events}", chosen)
        db.execute(f"DELETE FROM requests WHERE session {IN_LIST}", chosen)
        db.execute(f"DELETE FROM sessions WHERE id {IN_LIST}", chosen)


def mark_pruned(db: Store, session: str, ended: int) -> None:
    db.put(_tombstone(session), str(max(ended, int(db.get(_tombstone(session), "0")))))


def is_pruned(db: Store, session: str) -> bool:
    """Wholly or in part."""
    return bool(db.get(_tombstone(session)) or _pruned_events(db, session))


def mark_events_pruned(db: Store, session: str, keys: list[int]) -> None:
    db.put(f"{_tombstone(session)}:events", json.dumps(_pruned_events(db, session) + keys))


def _pruned_events(db: Store, session: str) -> list[int]:
    return list(json.loads(db.get(f"{_tombstone(session)}:events", "[]")))


def _tombstone(session: str) -> str:
    return f"pruned:{key_of(session)}"


def without_pruned(db: Store, rows: Rows) -> Rows:
    """Leave out what was deleted. A pruned session that is resumed starts again from there."""
    ends = {row[0]: int(end) for row in rows.sessions if (end := db.get(_tombstone(row[0])))}
    if keys := {key for row in rows.sessions for key in _pruned_events(db, row[0])}:
        untitled = [_resumed(row, row[_STARTED]) for row in rows.sessions]
        left = [row for row in rows.events if row[_EVENT_KEY] not in keys]
        rows = rows._replace(sessions=untitled, events=left)
    if not ends:
        return rows
    events = [row for row in rows.events if row[_EVENT_AT] > ends.get(row[0], -1)]
    requests = [r for r in rows.requests if r[_REQUEST_AT] > ends.get(r[_REQUEST_SESSION], -1)]
    moments = [(row[0], row[_EVENT_AT]) for row in events]
    moments += [(row[_REQUEST_SESSION], row[_REQUEST_AT]) for row in requests]
    starts = dict(sorted(moments, reverse=True))
    sessions: list[tuple[Any, ...]] = [
        _resumed(row, starts[row[0]]) if row[0] in ends else row
        for row in rows.sessions
        if row[0] not in ends or row[0] in starts
    ]
    return rows._replace(sessions=sessions, events=events, requests=requests)


def _resumed(session: tuple[Any, ...], started: int) -> tuple[Any, ...]:
    """Its title was made from what has been deleted."""
    changed = {_STARTED: started, _TITLE: ""}
    return tuple(changed.get(place, value) for place, value in enumerate(session))


def request_scrub(db: Store) -> None:
    """Call it in the transaction that deletes private text. Every sync then finishes the job."""
    db.put(UNSCRUBBED, "rewrite")


def scrub(db: Store) -> bool:
    """Rewrite the file without what was deleted. False if a reader kept the old pages alive."""
    if db.get(UNSCRUBBED) == "rewrite":
        with db.writing():
            rollups.drop_stale_names(db)
            search_index.purge(db)
        db.execute("VACUUM")
        db.put(UNSCRUBBED, "checkpoint")
    if db.get(UNSCRUBBED):
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            return False
        db.execute("DELETE FROM facts WHERE name = ? AND value = 'checkpoint'", (UNSCRUBBED,))
    return True
