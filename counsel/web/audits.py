"""Rule audits, kept between visits, since one reads every recent session of its project."""

from typing import Any, NamedTuple

from counsel.advice.audit import audit
from counsel.advice.ledger import pending
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.setup.places import files_stamp
from counsel.store import browsing, ledger, signals
from counsel.store.connection import Store


class Kept(NamedTuple):
    files: object
    sessions: object
    rules: list[dict[str, Any]]


class Audits:
    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}
        self.wanted: set[str] = set()

    def of(self, db: Store, project: str, window: Window) -> tuple[list[dict[str, Any]], bool]:
        """The rules as they are now, and whether their counts are yet to take in new work."""
        kept = self._kept.get(project)
        if kept is None or kept.files != files_stamp(project):
            return self._made(db, project, window).rules, False
        if is_behind := kept.sessions != _sessions_stamp(db, project, window):
            self.wanted.add(project)
        return kept.rules, is_behind

    def catch_up(self, db: Store, window: Window) -> bool:
        """Count again those that were asked for while behind. Says whether there were any."""
        wanted = list(self.wanted)
        for project in wanted:
            self._made(db, project, window)
            self.wanted.discard(project)
        return bool(wanted)

    def _made(self, db: Store, project: str, window: Window) -> Kept:
        stamps = files_stamp(project), _sessions_stamp(db, project, window)
        rules = [
            entry.as_json() | {"file": redact(shown(entry.rule.file)), "summary": entry.summary}
            for entry in audit(db, project, window)
        ]
        self._kept[project] = kept = Kept(*stamps, rules)
        return kept


def foremost_project(db: Store) -> str | None:
    """That of the most costly advice, or else of the newest session. None with no sessions."""
    troubled = next((item.project for item in pending(db) if item.project), None)
    latest = browsing.latest_session(db)
    return troubled or (latest.project if latest else None)


def _sessions_stamp(db: Store, project: str, window: Window) -> object:
    advice = [(s.id, s.occurrences) for s in ledger.suggestions(db) if s.project in (project, "")]
    return signals.activity(db, window.since).get(project), window.since // clock.HOUR, advice
