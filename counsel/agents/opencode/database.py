"""OpenCode's database, which also holds credentials. Only the tables of sessions can be read.

The JSON files of versions before 1.2 are not read, since OpenCode moves them in here.
"""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from counsel.agents.reader import Part
from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.patterns import regex


class Format(NamedTuple):
    sessions: str
    messages: str
    order: str  # the column by which a session's messages are read


FIRST = Format("session", "message", "time_created")
SECOND = Format("session_v2", "session_message", "seq")
TABLES = frozenset([*FIRST[:2], *SECOND[:2], "part", "sqlite_master"])
_FORMATS = {each.sessions: each for each in (FIRST, SECOND)}
_ADDRESS = regex(r"(?s)(.*)#(session|session_v2)/([\w-]{1,100})")
_ROW_BYTES = 1500
_MOST_NESTED = 20
_PATIENCE = 2  # seconds; only a database that is not in WAL mode makes a reader wait


class About(NamedTuple):
    """A session's row."""

    id: str
    parent: str
    folder: str
    title: str
    created: int
    permission: str


class Row(NamedTuple):
    id: Any
    place: int
    type: str
    data: bytes


def address_of(path: str) -> tuple[str, Format, str] | None:
    """The database, the format and the session that a part's path names."""
    found = _ADDRESS.fullmatch(path)
    return (found[1], _FORMATS[found[2]], found[3]) if found else None


@contextmanager
def opened(path: str) -> Iterator["Database"]:
    """One snapshot, whatever the client writes meanwhile. Any trouble is an `OSError`."""
    real = os.path.realpath(path)
    before = _stamp(real)
    # Even a reader would create a journal for a closed database, and leave it behind.
    is_closed = not any(os.path.exists(real + end) for end in ("-wal", "-journal"))
    address = f"{Path(real).as_uri()}?mode=ro{'&immutable=1' * is_closed}"
    try:
        with closing(sqlite3.connect(address, _PATIENCE, isolation_level=None, uri=True)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("BEGIN")
            db.set_authorizer(_only_sessions)
            yield Database(db)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise OSError(errno.EIO, str(error)) from error
    if is_closed and _stamp(real) != before:
        raise OSError(errno.EAGAIN, "it changed while it was being read")


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _only_sessions(action: int, table: str | None, *_: str | None) -> int:
    is_query = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    is_allowed = is_query or (action == sqlite3.SQLITE_READ and table in TABLES)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


class Database:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        tables = {row[0] for row in db.execute("SELECT name FROM sqlite_master")}
        self._formats = [each for each in _FORMATS.values() if tables.issuperset(each[:2])]

    def sessions(self, path: str) -> Iterator[Part]:
        for kind in self._formats:
            query = f"SELECT id, time_updated, title FROM {kind.sessions}"
            for name, updated, title in self._db.execute(query).fetchall():
                if address_of(address := f"{path}#{kind.sessions}/{name}"):
                    rows, times = self._extent(kind, name)
                    latest = max(map(_time, [updated, *times]))
                    change = key_of(repr([title, updated, times])) % 1_000_000
                    yield Part(address, rows * _ROW_BYTES, latest * 1_000_000 + change)

    def _extent(self, kind: Format, session: str) -> tuple[int, list[Any]]:
        """Its number of rows, and when the last few changed. No table is scanned for this."""
        own = f"FROM {kind.messages} WHERE session_id = ?1"
        last = f"{own} ORDER BY {kind.order} DESC LIMIT 4"
        counts, times = f"(SELECT count(*) {own})", f"SELECT time_updated {last}"
        if kind == FIRST:
            counts += " + (SELECT count(*) FROM part WHERE session_id = ?1)"
            parts = f"SELECT time_updated FROM part WHERE message_id IN (SELECT id {last})"
            times = f"{parts} UNION ALL SELECT * FROM ({times})"
        try:
            rows = self._db.execute(f"SELECT {counts}", (session,)).fetchone()[0]
            return rows, [row[0] for row in self._db.execute(times, (session,))]
        except sqlite3.DatabaseError as error:
            _unless_damage(error)
            return 1, []

    def lineage(self, kind: Format, session: str) -> list[About]:
        """The session, and then those that it is a subagent of. It is empty if it has gone."""
        found: list[About] = []
        query = f"""SELECT id, parent_id, directory, title, time_created, permission
            FROM {kind.sessions} WHERE id = ?"""
        while session and len(found) < _MOST_NESTED:
            if not (row := self._db.execute(query, (session,)).fetchone()):
                break
            name, session, folder, title, _, permission = (_text(value) for value in row)
            found.append(About(name, session, folder, title, _time(row[4]), permission))
        return found

    def count_before(self, kind: Format, session: str, place: int) -> int:
        query = f"SELECT count(*) FROM {kind.messages} WHERE session_id = ? AND {kind.order} < ?"
        return int(self._db.execute(query, (session, place)).fetchone()[0])

    def messages(self, kind: Format, session: str, start: int) -> Iterator[Row | None]:
        """From this place on. None stands for one on a damaged page."""
        query = f"""SELECT rowid, {kind.order} FROM {kind.messages}
            WHERE session_id = ? AND {kind.order} >= ? ORDER BY {kind.order}"""
        columns = f"id, {'type' if kind == SECOND else 'NULL'}, CAST(data AS BLOB)"
        order = ", id" if kind == FIRST else ""
        for number, place in self._db.execute(query + order, (session, start)).fetchall():
            row = self._rows(f"SELECT {columns} FROM {kind.messages} WHERE rowid = ?", number)
            place = place if type(place) is int else start
            yield Row(row[0][0], place, _text(row[0][1]), row[0][2] or b"") if row else None

    def parts(self, message: Any) -> Iterator[bytes]:
        """Of a message in the first format. One on a damaged page is empty."""
        query = "SELECT rowid FROM part WHERE message_id = ? ORDER BY id"
        for (number,) in self._rows(query, message):
            row = self._rows("SELECT CAST(data AS BLOB) FROM part WHERE rowid = ?", number)
            yield (row[0][0] if row else None) or b""

    def was_upgraded(self, message: Any) -> bool:
        """Whether a message in the second format is a copy of one in the first."""
        query = "SELECT 1 FROM message WHERE id = ?"
        return FIRST in self._formats and bool(self._rows(query, message))

    def has_origin(self, kind: Format, fork: About, at: int) -> bool:
        """Whether an older session has a message of this moment, of which the fork's is a copy."""
        query = f"""SELECT 1 FROM {kind.sessions} s WHERE s.time_created < ? AND EXISTS
            (SELECT 1 FROM {kind.messages} WHERE session_id = s.id AND time_created = ?) LIMIT 1"""
        return bool(self._rows(query, fork.created, at))

    def _rows(self, query: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            _unless_damage(error)
            return []


def _unless_damage(error: sqlite3.DatabaseError) -> None:
    if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT:
        raise error


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _time(value: Any) -> int:
    return value if type(value) is int and 0 <= value <= clock.horizon() else 0
