"""Correcting what an earlier version stored."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from counsel.core.events import Event
from counsel.store import stamps
from counsel.store.connection import Store
from counsel.store.record import next_revision

_DUE = "repair_due"  # set by a migration
MENDED = ("kind", "text", "output", "error", "diff", "path", "cwd", "action", "outcome", "marks")
# The columns that hold text, apart from those of events and of what is derived.
RECORDED = {
    "sessions": ("cwd", "project", "root", "branch", "title"),
    "clues": ("value",),
    "checkouts": ("main",),
    "terminal_commands": ("branch", "places", "summary", "model_summary"),
    "rules_seen": ("file",),
    "api_keys": ("name",),
    "suggestions": ("project",),
    "diagnoses": ("project",),
    "look_ups": ("project",),
    "rule_marks": ("project", "file"),
    "audited": ("project",),
}
WRITTEN = {
    "written_recaps": ("recap", "topic"),
    "topics": ("title",),
    "closings": ("reason",),
    "look_ups": ("request", "answer"),
    "history": ("note",),
    "attempts": ("detail",),
}
AS_JSON = {
    "suggestions": ("body",),
    "diagnoses": ("body",),
    "rule_probes": ("probe",),
    "rule_marks": ("body",),
    "trial_answers": ("body",),
}
_DERIVED = (
    *("derived", "signals", "turns", "stirred", "setup_uses", "audits", "open_leads"),
    *("summaries", "totals", "stale_totals", "cohorts"),
)


def is_due(db: Store) -> bool:
    return bool(db.get(_DUE))


def is_from_0_1_0(db: Store) -> bool:
    return db.get(_DUE) == "1"


def mark_done(db: Store) -> None:
    db.execute("DELETE FROM facts WHERE name = ?", (_DUE,))


def replace_event(db: Store, event: Event) -> None:
    """Triggers take it out of the search index, with its vectors."""
    revision, values = next_revision(db), [getattr(event, name) for name in MENDED]
    query = f"UPDATE events SET {' = ?, '.join(MENDED)} = ?, revision = ? WHERE id = ?"
    db.execute(query, (*values, revision, event.id))
    db.execute("UPDATE sessions SET revision = ? WHERE id = ?", (revision, event.session))


def replace_output(db: Store, event: int, packed: bytes) -> None:
    """Of a recorded terminal command, whose summaries were made from the old one."""
    query = (
        "UPDATE terminal_commands SET output = ?, summary = '', model_summary = '' WHERE event = ?"
    )
    db.execute(query, (packed, event))


def withdraw_from_mirrors(db: Store, event: int) -> None:
    """A copy that names no event is deleted from the server, and the event is then sent anew."""
    db.execute("UPDATE OR REPLACE mirrored SET event = -event WHERE event = ?", (event,))


def rewrite(
    db: Store, columns: Mapping[str, tuple[str, ...]], mended: Callable[[Any], Any]
) -> None:
    db.create_function("mended", 1, mended)
    for table, names in columns.items():
        # Two clues can become the same one.
        verb = "UPDATE OR REPLACE" if table in ("clues", "checkouts", "rules_seen") else "UPDATE"
        for name in names:
            db.execute(f"{verb} {table} SET {name} = mended({name}) WHERE {name} != mended({name})")


def rewrite_changes(db: Store, mended: Callable[[dict[str, Any], bool], dict[str, Any]]) -> None:
    """`mended` is given each change of each attempt, and whether it may still be on the disk."""
    query = "SELECT id, changes, verb = 'apply' AND result IN ('done', 'started') FROM attempts"
    for number, body, stands in db.execute(query).fetchall():
        old = json.loads(body)
        if (new := [mended(change, bool(stands)) for change in old]) != old:
            query = "UPDATE attempts SET changes = ? WHERE id = ?"
            db.execute(query, (json.dumps(new).encode(), number))


def is_recorded(db: Store, value: str) -> bool:
    """`value` is in lower case."""
    query = "SELECT 1 FROM events WHERE instr(lower(text || output || path || cwd || diff), ?)"
    return db.execute(query, (value,)).fetchone() is not None


def drop_derived(db: Store) -> None:
    """All but the search index and the calls' meanings, which `replace_event` keeps right."""
    for table in _DERIVED:
        db.execute(f"DELETE FROM {table}")
    kept = [f"{stamps.PREFIX}{name}" for name in ("meanings", "search/1")]
    query = "DELETE FROM facts WHERE name GLOB ? AND name NOT IN (?, ?)"
    db.execute(query, (f"{stamps.PREFIX}*", *kept))
