"""The columns that hold text, and the queries of an upgrade. Add a new text column here."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from counsel.store import stamps
from counsel.store.connection import Store

_UNREDACTED = "repair_due"  # set by a migration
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


def is_unredacted(db: Store) -> bool:
    return bool(db.get(_UNREDACTED))


def is_from_0_1_0(db: Store) -> bool:
    return db.get(_UNREDACTED) == "1"


def mark_redacted(db: Store) -> None:
    db.execute("DELETE FROM facts WHERE name = ?", (_UNREDACTED,))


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


def mark_fault(db: Store, attempt: int, fault: str) -> None:
    db.execute("UPDATE attempts SET fault = ? WHERE id = ?", (fault, attempt))


def drop_probes(db: Store, is_unsound: Callable[[str], bool]) -> None:
    db.create_function("is_unsound", 1, is_unsound)
    db.execute("DELETE FROM rule_probes WHERE is_unsound(probe)")
