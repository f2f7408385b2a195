"""How far each log has been read."""

from collections.abc import Collection
from typing import NamedTuple

from counsel.store.connection import Store


class Cursor(NamedTuple):
    key: int
    version: str  # of the reader, so that a fix to it reads the log again
    size: int = -1  # with `modified`, the file as it was when it had been read to its end
    modified: int = 0
    offset: int = 0
    seal: int = 0  # a hash of bytes already read, to notice a rewrite
    skipped: int = 0
    state: bytes = b""  # what the reader needs in order to carry on


def stamps(db: Store) -> dict[int, tuple[str, int, int]]:
    rows = db.execute("SELECT key, version, size, modified FROM sources")
    return {row[0]: row[1:] for row in rows}


def cursor(db: Store, key: int) -> Cursor | None:
    row = db.execute("SELECT * FROM sources WHERE key = ?", (key,)).fetchone()
    return Cursor(*row) if row else None


def naming(db: Store, session: str, actor: str = "") -> list[int]:
    """The logs that may have had this session, and this subagent of it."""
    query = "SELECT key FROM sources WHERE instr(state, ?) AND instr(state, ?)"
    return [row[0] for row in db.execute(query, (session.encode(), (actor or session).encode()))]


def advance(db: Store, moved: Cursor) -> None:
    db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", moved)


def forget_sessions(db: Store, sessions: Collection[str]) -> None:
    """A cursor's state holds text too. Without it, a log that grows is read from its start."""
    if not sessions:
        return
    from msgspec.msgpack import decode

    wanted = set(sessions)
    states = db.execute("SELECT key, state FROM sources WHERE state != x''").fetchall()
    keys = [(key,) for key, state in states if not wanted.isdisjoint(decode(state)["sessions"])]
    db.executemany("UPDATE sources SET state = x'', offset = 0 WHERE key = ?", keys)


def skipped_lines(db: Store) -> int:
    return int(db.execute("SELECT total(skipped) FROM sources").fetchone()[0])
