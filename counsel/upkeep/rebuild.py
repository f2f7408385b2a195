"""Recomputing all that is derived."""

from collections.abc import Callable

from counsel.advice import ledger
from counsel.capture.reclassifying import refresh_meanings
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.search.hits import update_index
from counsel.sessions.refresh import refresh_trails
from counsel.store import derived
from counsel.store.connection import Store
from counsel.usage.refresh import refresh


def rebuild(db: Store, settings: Settings, progress: Callable[[int, int], None]) -> None:
    """Start from the record, never the logs. If this is stopped, each part catches up in use."""
    steps: list[Callable[[], None]] = [
        lambda: refresh_meanings(db),
        lambda: refresh(db, settings),
        lambda: refresh_trails(db),
        lambda: update_index(db),
        lambda: ledger.bring_up_to_date(db, clock.last_days(settings.days)),
    ]
    with db.writing():
        derived.mark_all_stale(db)
    for done, step in enumerate(steps):
        progress(done, len(steps))
        step()
