"""Checking the store, and deleting recorded sessions so that they stay deleted."""

import json
from collections.abc import Iterable
from typing import Any

from counsel.core.events import Event, Request, Session, key_of
from counsel.store import search_index
from counsel.store.connection import Store
from counsel.store.record import IN_LIST, SESSION_COLUMNS
from counsel.store.writer import Rows

_EVENT_AT = Event.__match_args__.index("at")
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


def delete_sessions(db: Store, ids: Iterable[str]) -> None:
    """Delete sessions with all that is derived from them. `compact` then clears the file."""
    chosen = (json.dumps(list(ids)),)
    events = f"FROM events WHERE session {IN_LIST}"
    db.execute("PRAGMA secure_delete = ON")
    with db.writing():
        ends = db.execute(f"SELECT id, ended FROM sessions WHERE id {IN_LIST}", chosen).fetchall()
        for session, ended in ends:
            db.put(_tombstone(session), str(ended))
        # A cursor's state holds text too. Without it, a log that grows is read from its start.
        db.execute(
            f"""UPDATE sources SET state = x'', offset = 0, skipped = 0
            WHERE key IN (SELECT source {events})""",
            chosen,
        )
        db.execute(f"DELETE FROM judged WHERE event IN (SELECT id {events})", chosen)
        db.execute(f"DELETE {events}", chosen)
        db.execute(f"DELETE FROM requests WHERE session {IN_LIST}", chosen)
        db.execute(f"DELETE FROM sessions WHERE id {IN_LIST}", chosen)


def _tombstone(session: str) -> str:
    return f"pruned:{key_of(session)}"


def without_pruned(db: Store, rows: Rows) -> Rows:
    """Leave out what was deleted. A pruned session that is resumed starts again from there."""
    ends = {row[0]: int(end) for row in rows.sessions if (end := db.get(_tombstone(row[0])))}
    if not ends:
        return rows
    events = [row for row in rows.events if row[_EVENT_AT] > ends.get(row[0], -1)]
    requests = [r for r in rows.requests if r[_REQUEST_AT] > ends.get(r[_REQUEST_SESSION], -1)]
    moments = [(row[0], row[_EVENT_AT]) for row in events]
    moments += [(row[_REQUEST_SESSION], row[_REQUEST_AT]) for row in requests]
    starts = dict(sorted(moments, reverse=True))
    sessions: list[tuple[Any, ...]] = [
        (*row[:2], starts[row[0]], *row[3:]) if row[0] in ends else row
        for row in rows.sessions
        if row[0] not in ends or row[0] in starts
    ]
    return Rows(sessions, events, requests, rows.clues)


def compact(db: Store) -> bool:
    """Rewrite the file without what was deleted. False if a reader kept the old pages alive."""
    search_index.purge(db)
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
