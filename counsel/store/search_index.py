"""Keeping the keyword index in step with the events. Triggers see to what leaves it."""

import json
from collections.abc import Callable

from counsel.core.text import ends
from counsel.store.connection import Store
from counsel.store.record import IN_LIST
from counsel.store.stamps import Stamp

_INDEXED = Stamp("search/1")  # the last event that has been
_SORT = """CASE
    WHEN outcome = 'failed' OR kind IN ('api_error', 'hook') THEN 'error'
    WHEN kind = 'shell' OR tool = 'Bash' THEN 'command'
    WHEN path != '' THEN 'file'
    WHEN kind = 'call' THEN 'tool'
    WHEN kind IN ('prompt', 'slash', 'feedback', 'interrupt') THEN 'prompt'
    WHEN kind = 'compaction' THEN 'reply'
    ELSE kind END"""
_TEXT = """text || ' ' || path || ' ' || error || ' '
    || iif(outcome = 'ok' AND kind = 'call' OR marks LIKE '%instructions%', '', output)"""
_PARTS = f"parts_of({_TEXT}) || iif(kind = 'shell', recorded_words(id), '')"
_RECORDED_ENDS = 20_000
_ROWS = f"SELECT id, session, at, {_SORT}, {_PARTS} FROM events"
_NEW = "id IN (SELECT id FROM events WHERE id > :mark UNION ALL SELECT event FROM unindexed)"
_LAST = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'"


def catch_up(db: Store, parts_of: Callable[[str], str]) -> None:
    """Index what was recorded or changed since the last call, in bulk."""
    changed = db.execute("SELECT 1 FROM unindexed LIMIT 1").fetchone()
    if _INDEXED.holds(db, _last_event(db)) and not changed:
        return

    def recorded_words(event: int) -> str:
        words = " ".join(dict.fromkeys(recorded_output(db, event).split()))
        return f" {words} {parts_of(words)}"

    db.create_function("parts_of", 1, parts_of)
    db.create_function("recorded_words", 1, recorded_words)
    with db.writing():
        if (mark := _INDEXED.reached(db)) is not None:
            query = f"INSERT INTO indexed {_ROWS} WHERE {_NEW} RETURNING event"
            added = [event for (event,) in db.execute(query, {"mark": mark})]
            query = f"""INSERT INTO search (rowid, words, path, error, detail, parts)
                SELECT * FROM searchable WHERE id {IN_LIST} ORDER BY id"""
            db.execute(query, (json.dumps(added),))
        else:
            # REPLACE fires no delete trigger, and so keeps the vectors, which are slow to make.
            db.execute(f"INSERT OR REPLACE INTO indexed {_ROWS}")
            db.execute("INSERT INTO search (search) VALUES ('rebuild')")
        db.execute("DELETE FROM unindexed")
        _INDEXED.keep(db, _last_event(db))


def _last_event(db: Store) -> int:
    return int(db.execute(_LAST).fetchone()[0])


def recorded_output(db: Store, event: int) -> str:
    """As much as is searched of a terminal command's output, of which its event has little."""
    from counsel.store.terminal import output_of

    return ends(output_of(db, event) or "", _RECORDED_ENDS, _RECORDED_ENDS)


def purge(db: Store) -> None:
    """Drop the words of deleted events, which FTS5 keeps as tombstones until it next merges."""
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


def event_id(db: Store, key: int) -> int:
    """The id that the store gave an event, or 0."""
    row = db.execute("SELECT id FROM events WHERE key = ?", (key,)).fetchone()
    return int(row[0]) if row else 0
