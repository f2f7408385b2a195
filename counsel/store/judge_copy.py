"""A copy of some sessions for the judge to query. Its SQL never meets the store itself."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from counsel.core import clock
from counsel.core.events import Session
from counsel.store.connection import Store
from counsel.store.record import IN_LIST

MOST_EVENTS, SECONDS = 100_000, 5
_SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, agent, day, checkout, branch, title);
CREATE TABLE events (id INTEGER PRIMARY KEY, session, day, kind, typed, tool, action, path, text,
    outcome, error, output, diff, size, seconds, marks, cwd, subagent);
CREATE INDEX by_session ON events (session, id);
CREATE TABLE leads (lead, event INTEGER, PRIMARY KEY (lead, event))"""
_ROWS = """SELECT id, :name, at, kind,
    kind IN ('prompt', 'slash', 'feedback', 'shell') AND marks NOT LIKE '%headless%', tool, action,
    replace(path, :root, ''), replace(text, :root, ''), outcome, replace(error, :root, ''),
    iif(marks LIKE '%instructions%', '', replace(output, :root, '')), diff, size, millis / 1000,
    marks, rtrim(replace(cwd || '/', :root, ''), '/'), actor != ''
    FROM events WHERE session = :session AND at BETWEEN :since AND :until"""
_ALLOWED = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


class QueryError(Exception):
    pass


def short_name(session: str) -> str:
    """Codex's ids start with the time, so both ends are needed to tell two apart."""
    return session if len(session) <= 12 else f"{session[:8]}-{session[-3:]}"


class Copy:
    def __init__(self, db: Store, sessions: Sequence[Session], since: int, until: int) -> None:
        """`sessions` are the oldest first. The latest that fit are copied."""
        self._source = db, sessions, since, until
        self._leads: list[tuple[str, str]] = []

    @cached_property
    def _db(self) -> sqlite3.Connection:
        """Made for the first query, so that the judge's first request need not wait for it."""
        (db, sessions, since, until), copy = self._source, sqlite3.connect(":memory:")
        copy.executescript(_SCHEMA)
        room, day = MOST_EVENTS, lru_cache(None)(lambda minute: clock.day(minute * clock.MINUTE))
        for session in reversed(sessions):
            name, root = short_name(session.id), f"{session.root.rstrip('/') or chr(0)}/"
            given = {"name": name, "root": root, "session": session.id}
            rows = db.execute(_ROWS, given | {"since": since, "until": until})
            dated = ((*row[:2], day(row[2] // clock.MINUTE), *row[3:]) for row in rows)
            room -= copy.executemany(f"INSERT INTO events VALUES ({'?,' * 17}?)", dated).rowcount
            about = (session.agent, clock.day(session.started), session.root, session.branch)
            copy.execute(
                "REPLACE INTO sessions VALUES (?,?,?,?,?,?)", (name, *about, session.title)
            )
            if room <= 0:
                break
        copy.create_function("regexp", 2, _matches, deterministic=True)
        copy.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1_000_000)
        return copy

    def add_lead(self, name: str, events: Iterable[int]) -> None:
        self._leads.append((name, json.dumps(list(events))))

    def rows(self, sql: str, most: int) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The names of the columns, and at most so many rows."""
        query = f"INSERT OR IGNORE INTO leads SELECT ?, id FROM events WHERE id {IN_LIST}"
        self._db.executemany(query, self._leads)
        self._leads.clear()
        deadline = time.monotonic() + SECONDS
        self._db.set_progress_handler(lambda: time.monotonic() > deadline, 200)
        self._db.set_authorizer(lambda verb, *_: 0 if verb in _ALLOWED else sqlite3.SQLITE_DENY)
        try:
            found = self._db.execute(sql)
            return [column[0] for column in found.description or ()], found.fetchmany(most)
        except (sqlite3.Error, ValueError, MemoryError) as error:
            is_slow = time.monotonic() > deadline
            raise QueryError(f"it took over {SECONDS} s" if is_slow else str(error)) from error
        finally:
            self._db.set_authorizer(None)
            self._db.set_progress_handler(None, 0)


@lru_cache(maxsize=64)
def linear_pattern(pattern: str) -> Any:
    """Case is ignored. Raises `re2.error`."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    return re2.compile(pattern, options)


def _matches(pattern: str, text: object) -> bool:
    return linear_pattern(pattern).search(str(text or "")) is not None
