"""Audits, kept between visits, so that a page never waits for new work to be counted."""

from typing import NamedTuple

from counsel.advice.ledger import pending
from counsel.audit.current import audit, fixes_stamp, record_stamp, setup_stamp
from counsel.audit.marks import Audit
from counsel.core.clock import Window
from counsel.core.settings import load_settings
from counsel.store import browsing
from counsel.store.connection import Store


class Kept(NamedTuple):
    setup: object
    record: object
    audit: Audit


class Audits:
    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}
        self.wanted: set[str] = set()

    def of(self, db: Store, project: str, window: Window) -> tuple[Audit, bool]:
        """Of the setup and its fixes as they are, and whether new work is yet to be counted."""
        kept = self._kept.get(project)
        if kept is None or kept.setup != _setup(db, project) or kept.audit.has_changed_files:
            return self._made(db, project, window).audit, False
        if is_behind := kept.record != record_stamp(db, project, window):
            self.wanted.add(project)
        return kept.audit, is_behind

    def catch_up(self, db: Store, window: Window) -> bool:
        """Count again those that were asked for while behind. Says whether there were any."""
        wanted = list(self.wanted)
        for project in wanted:
            self._made(db, project, window)
            self.wanted.discard(project)
        return bool(wanted)

    def _made(self, db: Store, project: str, window: Window) -> Kept:
        stamps = _setup(db, project), record_stamp(db, project, window)
        self._kept[project] = kept = Kept(*stamps, audit(db, load_settings(), project, window))
        return kept


def _setup(db: Store, project: str) -> object:
    return setup_stamp(project), fixes_stamp(db, project)


def foremost_project(db: Store) -> str | None:
    """That of the most costly advice, or else of the newest session. None with no sessions."""
    troubled = next((item.project for item in pending(db) if item.project), None)
    latest = browsing.latest_session(db)
    return troubled or (latest.project if latest else None)
