"""The passages' embeddings."""

from collections.abc import Iterable

from counsel.store.connection import Store
from counsel.store.search import Match, Within
from counsel.store.stamps import Stamp

_MODEL = "vectors_model"
EMBEDDED = Stamp("vectors")  # the last event that has been
_WAITING = """FROM indexed i WHERE i.event > ? AND i.sort IN ('prompt', 'reply', 'brief', 'note')
    AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.event = i.event)"""


def use_model(db: Store, identity: str) -> None:
    """One model's vectors mean nothing to another. "" keeps none."""
    if db.get(_MODEL) != identity:
        with db.writing():
            db.execute("DELETE FROM vectors")
            db.put(_MODEL, identity)
            EMBEDDED.drop(db)


def waiting(db: Store) -> list[int]:
    """The events with prose that has yet to be embedded, in order."""
    query = f"SELECT event {_WAITING} ORDER BY event"
    return [row[0] for row in db.execute(query, (EMBEDDED.reached(db) or 0,))]


def save(db: Store, identity: str, rows: Iterable[tuple[int, int, bytes]], up_to: int) -> None:
    # While these were computed, another process may have pruned an event or changed the model.
    query = "INSERT OR REPLACE INTO vectors SELECT event, ?2, ?3 FROM indexed WHERE event = ?1"
    with db.writing():
        if db.get(_MODEL) == identity:
            db.executemany(query, rows)
            EMBEDDED.keep(db, up_to)


def count(db: Store) -> int:
    return int(db.execute("SELECT count(*) FROM vectors").fetchone()[0])


def vectors(db: Store, within: Within) -> tuple[list[Match], bytes]:
    """Each passage as a match with no score yet, and all their vectors end to end."""
    query = f"""SELECT v.vector, i.event, i.session, i.at, i.sort, 0.0, v.start
        FROM vectors v CROSS JOIN indexed i ON i.event = v.event WHERE {within.condition()}"""
    rows = db.execute(query, within.values()).fetchall()
    return [Match(*row[1:]) for row in rows], b"".join(row[0] for row in rows)
