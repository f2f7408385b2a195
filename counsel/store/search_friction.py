"""Past friction: for a digest's background, and for the mirror."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from counsel.store.connection import Store
from counsel.store.record import IN_LIST

_MOST_SESSIONS = 400


class Past(NamedTuple):
    session: str
    at: int
    text: str
    error: str  # "" for a turn
    tagged: bool  # the judge found friction in it


def friction_before(db: Store, project: str, before: int, sessions: Iterable[str]) -> list[Past]:
    """Failed commands and the person's turns, in the latest of these sessions before a time."""
    query = f"""WITH old AS (
            SELECT id FROM sessions WHERE project = ?1 AND started < ?2 AND id {IN_LIST}
            ORDER BY ended DESC LIMIT {_MOST_SESSIONS})
        SELECT e.session, e.at, substr(e.text, 1, 600), e.error,
            e.kind = 'feedback' OR e.id IN (SELECT event FROM tags WHERE session IN old)
        FROM old CROSS JOIN events e ON e.session = old.id
        WHERE e.at < ?2 AND (e.kind IN ('prompt', 'feedback') AND e.marks NOT LIKE '%headless%'
            OR e.outcome = 'failed' AND e.tool = 'Bash' AND e.error != '')
        ORDER BY e.id"""
    return [Past(*row) for row in db.execute(query, (project, before, json.dumps(list(sessions))))]


def unmirrored(db: Store, target: str, most: int) -> dict[int, str]:
    """Events with friction that this mirror lacks, the newest first, with what each is."""
    query = """SELECT event, min(detector) FROM (
            SELECT event, detector FROM signals WHERE detector NOT IN ('secret', 'check')
            UNION ALL SELECT event, 'correction' FROM tags)
        WHERE event NOT IN (SELECT event FROM mirrored WHERE target = ?)
        AND event IN (SELECT id FROM events) GROUP BY event ORDER BY event DESC LIMIT ?"""
    return dict(db.execute(query, (target, most)).fetchall())


def note_mirrored(db: Store, target: str, documents: Iterable[tuple[int, str]]) -> None:
    query = "INSERT OR REPLACE INTO mirrored VALUES (?, ?, ?)"
    with db.writing():
        db.executemany(query, ((target, event, document) for event, document in documents))


def orphans(db: Store, target: str, most: int) -> list[str]:
    """Mirrored documents whose sessions have been pruned."""
    query = """SELECT document FROM mirrored
        WHERE target = ? AND event NOT IN (SELECT id FROM events) LIMIT ?"""
    return [row[0] for row in db.execute(query, (target, most))]


def forget_mirrored(db: Store, target: str, documents: Sequence[str]) -> None:
    query = f"DELETE FROM mirrored WHERE target = ? AND document {IN_LIST}"
    db.execute(query, (target, json.dumps(list(documents))))
