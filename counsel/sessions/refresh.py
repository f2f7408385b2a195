"""Keeping each session's story in step with its events."""

from collections.abc import Iterable

from counsel.core.clock import DAY
from counsel.store import rollups
from counsel.store.connection import Store
from counsel.usage.refresh import AT_ONCE


def refresh_trails(
    db: Store, sessions: Iterable[str] | None = None, since: int | None = None
) -> None:
    """Read the whole of these sessions, or of all since then, unless that has been done."""
    # A filter takes in the whole of its first day.
    waiting = rollups.without_trail(db, sessions, (since or 0) - 2 * DAY)
    if not waiting and not rollups.has_stale_totals(db):
        return
    from counsel.sessions.story_building import tell_sessions
    from counsel.usage.rollups import add_up

    if len(waiting) > AT_ONCE:
        tell_sessions(db, waiting)
    with db.writing():
        tell_sessions(db, rollups.without_trail(db, waiting))
        add_up(db)
