"""The ledger as surfaces use it: keeping it current, and reading it."""

import json
from collections.abc import Iterator

from counsel.advice.timeline import timeline
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.files import write_atomically
from counsel.core.guards import PENDING
from counsel.core.settings import Settings
from counsel.core.suggestions import EVERYWHERE, TAKEN, Status, Suggestion
from counsel.core.versions import VERSION
from counsel.store import judging, signals
from counsel.store import ledger as stored
from counsel.store.connection import Store
from counsel.store.ledger import NEEDS_REVIEW
from counsel.store.record import current_revision
from counsel.store.stamps import Stamp

_ORDER = ("pending", "lapsed", "accepted", "adopted", "expired", "withdrawn", "dismissed")


def bring_up_to_date(db: Store, window: Window, *only: str | None) -> None:
    """Review each project in which something has changed: its logs, its rules, or the hour.

    `only` narrows that to some projects, unless one of them is None or EVERYWHERE.
    """
    # Only here, since a status line reads the ledger too and has no time to spare.
    from counsel.setup.places import files_stamp

    if db.get(NEEDS_REVIEW):  # Some of the advice may belong to another project now.
        from counsel.advice.identity import follow_projects

        follow_projects(db)
    newest = current_revision(db)
    active = signals.activity(db, window.since)
    waiting = [s.project for s in stored.suggestions(db) if s.status != "expired"]
    chosen = list(filter(None, only)) if all(only) and not db.get(NEEDS_REVIEW) else []
    agents = signals.agents_seen(db)
    files = {p: files_stamp(p, agents) for p in chosen or {*active, *waiting, EVERYWHERE}}

    shared = (VERSION, window.days, clock.now() // clock.HOUR, window.until)
    active[EVERYWHERE] = (newest, sum(sessions for _, sessions in active.values()))

    answers = {project: judging.answers(db, project) for project in files}

    def stamps() -> Iterator[tuple[str, Stamp, int]]:
        """Each project, all that its advice rests on besides events, and its newest events."""
        decisions = stored.decisions(db)
        for project in sorted(files, reverse=True):
            revision, sessions = active.get(project, (0, 0))
            basis = (shared, decisions, sessions, files[project], answers[project])
            yield project, Stamp("review", basis, project=project), revision

    changed = {}
    for project, stamp, revision in stamps():
        if (reached := stamp.reached(db)) != revision:
            changed[project] = reached is not None
    if changed:
        from counsel.advice.review import review_projects

        review_projects(db, window, changed)
        with db.writing():
            for _, stamp, revision in stamps():
                stamp.keep(db, revision)
            db.put(NEEDS_REVIEW, "")
    publish(db)


def review_if_asked(db: Store, settings: Settings) -> None:
    """After a prune, an exclusion or an upgrade, advice is checked before any of it is shown."""
    if db.get(NEEDS_REVIEW):
        from counsel.capture.sync import sync

        sync(db, settings)
        bring_up_to_date(db, clock.last_days(settings.days))


def last_review(db: Store, project: str) -> str:
    return Stamp("review", project=project).kept(db)


def find(db: Store, number: int) -> Suggestion:
    item = _as_it_stands(db, stored.existing(db, number))
    if item.verdict:
        from counsel.remedies.applied import catches

        item.verdict.catches = sum(at >= item.verdict.since for at in catches(db.folder, number))
    return item


def every(db: Store) -> list[Suggestion]:
    return [_as_it_stands(db, item) for item in stored.suggestions(db)]


def _as_it_stands(db: Store, item: Suggestion) -> Suggestion:
    """The user may have changed the files since the last review."""
    if item.fix.state in ("applied", "missing"):
        from counsel.remedies.applied import fix_of

        item.fix = fix_of(db, item.id)
    return item


def listed(db: Store) -> list[Suggestion]:
    """Every suggestion, those that wait for the user first."""
    return sorted(every(db), key=lambda item: (_ORDER.index(item.status), -item.score))


def story(db: Store, number: int) -> dict[str, list[dict[str, str]]]:
    """A suggestion's changes of status, the attempts to apply it, and both as one timeline."""
    return {
        "timeline": [e._asdict() | {"at": clock.iso(e.at)} for e in timeline(db, number)],
        "history": [c._asdict() | {"at": clock.iso(c.at)} for c in stored.history(db, number)],
        "actions": [
            {name: getattr(a, name) for name in ("verb", "tier", "result", "detail")}
            | {"at": clock.iso(a.at)}
            for a in stored.attempts(db, number)
        ],
    }


def pending(db: Store, project: str | None = None) -> list[Suggestion]:
    """Pending suggestions that are not snoozed, the most costly first."""
    items = [s for s in stored.suggestions(db) if s.is_waiting]
    items = [s for s in items if project is None or s.project == project]
    return sorted(items, key=lambda s: (not s.current, -s.score))


def mark_read(db: Store) -> None:
    """Note that the user has looked, so that nothing before now is news."""
    db.put("read_up_to", str(stored.last_change(db)))


def unread(db: Store, status: Status) -> list[Suggestion]:
    """Suggestions that took this status since the user last looked, and still have it."""
    changed = stored.changed_since(db, int(db.get("read_up_to", "0")))
    items = (s for s in stored.suggestions(db) if s.status == status and s.id in changed)
    return [item for item in items if status != "pending" or item.is_waiting]


def has_taken(db: Store, project: str) -> bool:
    return any(s.project == project and s.status in TAKEN for s in stored.suggestions(db))


def failing(db: Store) -> list[Suggestion]:
    """Fixes that have lapsed or relapsed."""
    return [item for item in stored.suggestions(db) if item.has_failed]


def publish(db: Store) -> None:
    """Tell the session-start hook, which opens no database, what is pending."""
    path = db.folder / PENDING
    if not path.exists() or json.dumps(stored.waiting_ids(db)).encode() != path.read_bytes():
        with db.writing():
            write_atomically(path, json.dumps(stored.waiting_ids(db)).encode(), 0o600)
