"""Correcting events that an earlier version recorded."""

import zlib
from collections.abc import Iterator
from itertools import starmap

from counsel.core.events import SHELL, Event
from counsel.store.connection import Store
from counsel.store.record import EVENT_COLUMNS, next_revision

_DUE = "repair_due"  # set by a migration


def is_due(db: Store) -> bool:
    return bool(db.get(_DUE))


def mark_done(db: Store) -> None:
    db.execute("DELETE FROM facts WHERE name = ?", (_DUE,))


def prompts_and_commands(db: Store) -> Iterator[Event]:
    query = f"""SELECT {EVENT_COLUMNS} FROM events e WHERE id > ? AND (kind = 'prompt' OR tool = ?)
        ORDER BY id LIMIT 5000"""
    last = 0
    while events := list(starmap(Event, db.execute(query, (last, SHELL)))):
        yield from events
        last = events[-1].id


def replace_event(db: Store, event: Event) -> None:
    revision = next_revision(db)
    query = "UPDATE events SET (kind, text, output, error, revision) = (?, ?, ?, ?, ?) WHERE id = ?"
    db.execute(query, (event.kind, event.text, event.output, event.error, revision, event.id))
    db.execute("UPDATE sessions SET revision = ? WHERE id = ?", (revision, event.session))


def replace_output(db: Store, event: int, output: str) -> None:
    """Of a recorded terminal command, whose summaries were made from the old one."""
    query = (
        "UPDATE terminal_commands SET output = ?, summary = '', model_summary = '' WHERE event = ?"
    )
    db.execute(query, (zlib.compress(output.encode(), 3), event))
