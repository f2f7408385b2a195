"""Changing a recorded session's title."""

from counsel.store.connection import Store
from counsel.store.record import next_revision, session


def retitle(db: Store, name: str, title: str, rank: int) -> bool:
    """Unless its title ranks higher. Returns whether there is such a session."""
    if (known := session(db, name)) is None:
        return False
    if title and rank >= known.title_rank and (title, rank) != (known.title, known.title_rank):
        revision = next_revision(db)
        query = "UPDATE sessions SET title = ?, title_rank = ?, revision = ? WHERE id = ?"
        db.execute(query, (title, rank, revision, name))
    return True
