"""Which session each event id belongs to, as runs of ids. A session is mostly one run."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from counsel.store.connection import Store
from counsel.store.filters import Filters

# The first id, the last, the number of events, and the session's id, end and label.
Stretch = tuple[int, int, int, str, int, str]
_KNOWN = "(SELECT ifnull(max(last), 0) FROM stretches)"


def stretches(db: Store, filters: Filters, around: Sequence[int] | None) -> list[Stretch]:
    """Those of the sessions that have one of these events, or of all. In the order of their ids."""
    if not _is_behind(db):
        found = _stored(db, filters, around)
        if not _is_behind(db):  # A prune in another process takes stretches away.
            return found
    with db.writing():
        db.executemany("INSERT INTO stretches VALUES (?, ?, ?, ?)", list(_new(db)))
        return _stored(db, filters, around)


def _is_behind(db: Store) -> bool:
    return db.execute(f"SELECT 1 FROM events WHERE id > {_KNOWN}").fetchone() is not None


def _new(db: Store) -> Iterator[tuple[int, int, int, str]]:
    rows = db.execute(f"SELECT id, session FROM events WHERE id > {_KNOWN} ORDER BY id")
    for session, run in groupby(rows, itemgetter(1)):
        ids = [number for number, _ in run]
        yield ids[-1], ids[0], len(ids), session


def _stored(db: Store, filters: Filters, around: Sequence[int] | None) -> list[Stretch]:
    near = """s.id IN (SELECT (SELECT session FROM stretches WHERE last >= value ORDER BY last)
        FROM json_each(:around))"""
    query = f"""SELECT t.first, t.last, t.events, s.id, s.ended,
            s.project || char(0) || s.agent || ' ' || s.title || ' ' || s.branch
        FROM sessions s CROSS JOIN stretches t ON t.session = s.id
        WHERE {filters.on_sessions()} AND {"1" if around is None else near}"""
    return sorted(db.execute(query, filters._asdict() | {"around": json.dumps(around)}))
