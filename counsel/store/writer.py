"""The one writer of recorded data."""

import json
from collections.abc import Sequence
from dataclasses import fields
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from counsel.core.events import COUNTS, Batch, Clue, Event, LimitReading, Request, Session
from counsel.core.tables import Table
from counsel.store import clues
from counsel.store.connection import Store
from counsel.store.record import IN_LIST, next_revision

_SESSION = [field.name for field in fields(Session)][:-1]
_EVENT = [field.name for field in fields(Event)][:-1]
_REQUEST = [field.name for field in fields(Request)]
_RESULT = ("outcome", "exit_code", "error", "output", "size", "millis", "marks", "leaks")
_READING = ("kind", "text", "tool", "action", "path", "span", "diff", "subagent")
_ROWS_A_STATEMENT = 32  # SQLite compiles for each row, and does its bookkeeping for each statement.


class Rows(NamedTuple):
    """A batch as plain tuples, which cross between processes several times as fast."""

    sessions: list[tuple[Any, ...]]
    events: list[tuple[Any, ...]]
    requests: list[tuple[Any, ...]]
    clues: Sequence[Clue] = ()
    retracted: Sequence[int] = ()
    limits: Sequence[LimitReading] = ()


def rows_of(batch: Batch) -> Rows:
    return Rows(
        list(map(attrgetter(*_SESSION), batch.sessions)),
        Table(map(attrgetter(*_EVENT), batch.events)),
        Table(map(attrgetter(*_REQUEST), batch.requests)),
        batch.clues,
        batch.retracted,
        batch.limits,
    )


def write(db: Store, rows: Rows) -> None:
    """Store redacted records, each once. Every session that they name must be in `rows`."""
    if rows.retracted:
        _retract(db, rows.retracted)
    if rows.limits:
        query = "INSERT OR IGNORE INTO limit_readings VALUES (?, ?, ?, ?, ?, ?, ?)"
        db.executemany(query, rows.limits)
    if not rows.sessions:
        return
    with db.writing():
        next_revision(db)
        db.executemany(_upsert_session(), rows.sessions)
        clues.add(db, rows.clues)
        # A plain insert is several times as fast as an upsert, and is nearly always enough.
        for table, columns, new, upsert in (
            ("events", _EVENT, rows.events, _upsert_event),
            ("requests", _REQUEST, rows.requests, _upsert_request),
        ):
            if _insert_new(db, table, columns, new) < len(new):
                db.executemany(upsert(), new)


def _insert_new(db: Store, table: str, columns: list[str], rows: list[tuple[Any, ...]]) -> int:
    """Returns how many were new."""
    size, added = _ROWS_A_STATEMENT, 0
    if whole := len(rows) - len(rows) % size:
        groups = ([*chain.from_iterable(rows[n : n + size])] for n in range(0, whole, size))
        added = db.executemany(_insert(table, columns, "OR IGNORE", size), groups).rowcount
    return added + db.executemany(_insert(table, columns, "OR IGNORE"), rows[whole:]).rowcount


def _retract(db: Store, keys: Sequence[int]) -> None:
    """Delete events and requests, and any session that had nothing else."""
    empty = """DELETE FROM sessions WHERE id = ?1
        AND NOT EXISTS (SELECT 1 FROM events WHERE session = ?1)
        AND NOT EXISTS (SELECT 1 FROM requests WHERE session = ?1)"""
    with db.writing():
        for table in ("events", "requests"):
            query = f"DELETE FROM {table} WHERE key {IN_LIST} RETURNING session"
            for (name,) in set(db.execute(query, (json.dumps(keys),))):
                revision = next_revision(db)
                db.execute("UPDATE sessions SET revision = ? WHERE id = ?", (revision, name))
                db.execute(empty, (name,))


def _insert(table: str, columns: list[str], policy: str = "", rows: int = 1) -> str:
    names, values = ", ".join(columns), ", ".join("?" * len(columns))
    if table != "requests":
        names += ", revision"
        values += ", (SELECT value FROM facts WHERE name = 'revision')"
    return f"INSERT {policy} INTO {table} ({names}) VALUES " + ", ".join([f"({values})"] * rows)


def _upsert_session() -> str:
    # A subagent's file may be read first, but the earliest record names the project.
    earlier = "cwd = '' OR (excluded.cwd NOT IN ('', cwd) AND excluded.started < started)"
    retitled = "excluded.title != '' AND excluded.title_rank >= title_rank"
    return f"""{_insert("sessions", _SESSION)} ON CONFLICT DO UPDATE SET
        cwd = iif({earlier}, excluded.cwd, cwd),
        project = iif({earlier}, excluded.project, project),
        root = iif({earlier}, excluded.root, root),
        started = min(started, excluded.started),
        ended = max(ended, excluded.ended),
        branch = iif(excluded.branch != '', excluded.branch, branch),
        title = iif({retitled}, excluded.title, title),
        title_rank = iif({retitled}, excluded.title_rank, title_rank),
        imported = min(imported, excluded.imported),
        revision = excluded.revision"""


def _upsert_event() -> str:
    # A result can arrive in a later sync than its call; a copy without it never erases it.
    columns = ", ".join([*_RESULT, *_READING, "request"])
    fresh = ", ".join(f"excluded.{name}" for name in _RESULT + _READING)
    fresh += ", iif(request, request, excluded.request)"  # which may be logged after its calls
    return f"""{_insert("events", _EVENT)}
        ON CONFLICT (key) DO UPDATE SET ({columns}, revision) = ({fresh}, excluded.revision)
            WHERE (excluded.outcome != '' OR outcome = '') AND ({columns}) IS NOT ({fresh})
        ON CONFLICT DO NOTHING"""


def _upsert_request() -> str:
    largest = ", ".join(f"{name} = max({name}, excluded.{name})" for name in COUNTS)
    tier = "tier = iif(excluded.tier != '', excluded.tier, tier)"
    return f"{_insert('requests', _REQUEST)} ON CONFLICT DO UPDATE SET {largest}, {tier}"


def write_meanings(db: Store, session: str, events: Sequence[Event]) -> None:
    """Store a new reading of recorded calls. Their text is untouched."""
    query = (
        "UPDATE events SET action = ?, outcome = ?, error = ?, marks = ?, revision = ? WHERE id = ?"
    )
    with db.writing():
        revision = next_revision(db)
        rows = ((e.action, e.outcome, e.error, e.marks, revision, e.id) for e in events)
        db.executemany(query, rows)
        db.execute("UPDATE sessions SET revision = ? WHERE id = ?", (revision, session))
