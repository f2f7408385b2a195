"""Changing the text of a recorded event, once it is known to hold what it should not."""

from counsel.core.events import Event
from counsel.store.connection import Store
from counsel.store.record import next_revision

MENDED = ("kind", "text", "output", "error", "diff", "path", "cwd", "action", "outcome", "marks")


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
