"""Taking a session's recorded rows out of the store, and putting them back under the same ids."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from counsel.core.events import Event
from counsel.store import sources
from counsel.store.connection import Store
from counsel.store.record import IN_LIST, next_revision
from counsel.store.search_vectors import EMBEDDED
from counsel.store.upkeep import mark_events_pruned, request_scrub

Row = dict[str, Any]
Bundle = dict[str, list[Row]]  # by table
# In an order in which they can be inserted.
_TABLES = ("sessions", "clues", "ingested", "requests", "events", "terminal_commands")


def bundle_of(db: Store, session: str) -> Bundle:
    bundle = {}
    for table in _TABLES:
        query = f"SELECT * FROM {table} WHERE {'id' if table == 'sessions' else 'session'} = ?"
        rows = db.execute(query, (session,))
        names = [column[0] for column in rows.description]
        bundle[table] = [dict(zip(names, row, strict=True)) for row in rows]
    return bundle


def split(bundle: Bundle, events: Collection[int]) -> tuple[Bundle, Bundle]:
    """These events, with the session's title; and all the rest."""
    chosen: Bundle = {"sessions": bundle["sessions"]}
    rest = bundle | {"sessions": [bundle["sessions"][0] | {"title": "", "title_rank": 0}]}
    for table, column in (("events", "id"), ("terminal_commands", "event")):
        chosen[table] = [row for row in bundle[table] if row[column] in events]
        rest[table] = [row for row in bundle[table] if row[column] not in events]
    return chosen, rest


def take_out(db: Store, taken: Bundle, rest: Bundle | None) -> None:
    """Deleting the session takes all that was derived from it too. `rest` is then put back."""
    session = taken["sessions"][0]["id"]
    ids = (json.dumps([row["id"] for row in taken["events"]]),)
    db.execute(
        "DELETE FROM judged WHERE event IN (SELECT id FROM events WHERE session = ?)", (session,)
    )
    db.execute("INSERT OR IGNORE INTO set_aside SELECT value FROM json_each(?)", ids)
    db.execute(f"DELETE FROM events WHERE id {IN_LIST}", ids)
    db.execute("DELETE FROM sessions WHERE id = ?", (session,))
    if rest is None:
        db.execute("DELETE FROM requests WHERE session = ?", (session,))
        next_revision(db)
    else:
        put_back(db, rest | {"events": [], "requests": []})
    request_scrub(db)


def delete_events(db: Store, events: Sequence[Event]) -> None:
    """For good, from sessions that stay."""
    for session in {event.session for event in events}:
        own = [event for event in events if event.session == session]
        taken, rest = split(bundle_of(db, session), {event.id for event in own})
        take_out(db, taken, rest)
        mark_events_pruned(db, session, [event.key for event in own])
    sources.forget_sessions(db, {event.session for event in events})


def put_back(db: Store, bundle: Bundle) -> None:
    session = bundle["sessions"][0]
    revision = next_revision(db)
    for table in _TABLES:
        for row in bundle.get(table, ()):
            query = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
            db.execute(query, row | {"revision": revision})
    query = """UPDATE sessions SET revision = :revision, title = iif(title = '', :title, title),
        title_rank = iif(title = '', :title_rank, title_rank) WHERE id = :id"""
    db.execute(query, session | {"revision": revision})
    ids = (json.dumps([row["id"] for row in bundle["events"]]),)
    db.execute(f"DELETE FROM set_aside WHERE event {IN_LIST}", ids)
    # Search looks for new events only past the last that it has seen.
    query = f"""INSERT OR IGNORE INTO unindexed
        SELECT id FROM events WHERE id {IN_LIST} AND id NOT IN (SELECT event FROM indexed)"""
    if db.execute(query, ids).rowcount:
        EMBEDDED.drop(db)
