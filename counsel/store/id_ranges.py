"""Which session each event id belongs to, as runs of ids. A session is mostly one run."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from counsel.store.connection import Store
from counsel.store.search import Within

# The first id, the last, the number of events, the time of the latest, and their session.
Stretch = tuple[int, int, int, int, str]
_NEW = "FROM events WHERE id > (SELECT ifnull(max(last), 0) FROM stretches)"


def stretches(db: Store, within: Within, around: Sequence[int] | None) -> list[Stretch]:
    """Those of the sessions that have one of these events, or of all. In the order of their ids."""
    if not _is_behind(db):
        found = _stored(db, within, around)
        if not _is_behind(db):  # A prune in another process takes stretches away.
            return found
    with db.writing():
        db.executemany("INSERT INTO stretches VALUES (?, ?, ?, ?, ?)", list(_new(db)))
        return _stored(db, within, around)


def _is_behind(db: Store) -> bool:
    return db.execute(f"SELECT 1 {_NEW}").fetchone() is not None


def _new(db: Store) -> Iterator[Stretch]:
    rows = db.execute(f"SELECT id, at, session {_NEW} ORDER BY id")
    for session, run in groupby(rows, itemgetter(2)):
        ids, times, _ = zip(*run, strict=True)
        yield ids[0], ids[-1], len(ids), max(times), session


def _stored(db: Store, within: Within, around: Sequence[int] | None) -> list[Stretch]:
    conditions = []
    if (asked := within.on_sessions()) != "1":
        conditions.append(f"EXISTS (SELECT 1 FROM sessions s WHERE s.id = t.session AND {asked})")
    if within.session is not None:
        conditions.append("t.session = :session")
    if around is not None:
        conditions.append("""t.session IN (SELECT
            (SELECT session FROM stretches WHERE last >= value ORDER BY last)
            FROM json_each(:around))""")
    query = f"SELECT * FROM stretches t WHERE {' AND '.join(conditions) or 1} ORDER BY last"
    return db.execute(query, within.values(around=json.dumps(around))).fetchall()
