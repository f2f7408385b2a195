"""The ledger as surfaces use it: keep it current, read it, and record the user's decisions."""

import json
from collections.abc import Iterator

from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.files import write_atomically
from counsel.core.guards import PENDING, count_catches
from counsel.core.suggestions import EVERYWHERE, TAKEN, Status, Suggestion
from counsel.core.versions import VERSION
from counsel.store import judging, signals
from counsel.store import ledger as stored
from counsel.store.connection import Store
from counsel.store.record import current_revision

_ORDER = ("pending", "lapsed", "accepted", "adopted", "expired", "dismissed")
_ALLOWED: dict[str, tuple[Status, tuple[Status, ...]]] = {
    "accept": ("accepted", ("pending", "expired")),
    "dismiss": ("dismissed", ("pending", "expired", *TAKEN)),
    "reopen": ("pending", ("dismissed", "expired", *TAKEN)),
}


def bring_up_to_date(db: Store, window: Window) -> None:
    """Review each project in which something has changed: its logs, its rules, or the hour."""
    # Only here, since a status line reads the ledger too and has no time to spare.
    from counsel.setup.instructions import files_stamp

    newest = current_revision(db)
    active = signals.activity(db, window.since)
    waiting = [s.project for s in stored.suggestions(db) if s.status in ("pending", *TAKEN)]
    files = {p: files_stamp(p) for p in {*active, *waiting, EVERYWHERE}}

    shared = (VERSION, window.days, window.since // clock.HOUR, window.until, judging.answers(db))
    active[EVERYWHERE] = (newest, sum(sessions for _, sessions in active.values()))

    def stamps() -> Iterator[tuple[str, str, str]]:
        """Each project, all that its advice rests on besides events, and its newest events."""
        decisions = stored.decisions(db)
        for project in sorted(files, reverse=True):
            revision, sessions = active.get(project, (0, 0))
            basis = key_of(repr((shared, decisions, sessions, files[project])))
            yield project, str(basis), str(revision)

    changed = {}
    for project, basis, revision in stamps():
        if (kept := db.get(_fact(project)).split()) != [basis, revision]:
            changed[project] = kept[:1] == [basis]
    if changed:
        from counsel.advice.review import review_projects

        review_projects(db, window, changed)
        with db.writing():
            for project, basis, revision in stamps():
                db.put(_fact(project), f"{basis} {revision}")
            publish(db)


def _fact(project: str) -> str:
    return f"derived:review:{key_of(project)}"


def find(db: Store, number: int) -> Suggestion:
    if (item := stored.suggestion(db, number)) is None:
        raise CounselError(f"There is no suggestion {number}.", "counsel-ledger")
    if item.verdict:
        item.verdict.catches = count_catches(str(db.folder), number)
    return item


def listed(db: Store) -> list[Suggestion]:
    """Every suggestion, those that wait for the user first."""
    return sorted(stored.suggestions(db), key=lambda item: (_ORDER.index(item.status), -item.score))


def story(db: Store, number: int) -> dict[str, list[dict[str, str]]]:
    """A suggestion's changes of status, and the attempts to apply it."""
    return {
        "history": [c._asdict() | {"at": clock.iso(c.at)} for c in stored.history(db, number)],
        "actions": [
            {name: getattr(a, name) for name in ("verb", "tier", "result", "detail")}
            | {"at": clock.iso(a.at)}
            for a in stored.attempts(db, number)
        ],
    }


def pending(db: Store, project: str | None = None) -> list[Suggestion]:
    """Pending suggestions, the most costly first."""
    items = [s for s in stored.suggestions(db) if s.status == "pending"]
    items = [s for s in items if project is None or s.project == project]
    return sorted(items, key=lambda s: (not s.current, -s.score))


def decide(db: Store, number: int, decision: str) -> Suggestion:
    """Accept, dismiss or reopen. Asking for the status that it has changes nothing."""
    status, allowed = _ALLOWED[decision]
    with db.writing():
        item = find(db, number)
        if item.status == status or (status == "accepted" and item.status in TAKEN):
            return item
        if item.status not in allowed:
            hint = f"counsel-ledger reopen {number}"
            raise CounselError(f"Suggestion {number} is {item.status}.", hint)
        item.status, item.verdict = status, None
        stored.save(db, item)
        publish(db)
    return item


def mark_read(db: Store) -> None:
    """Note that the user has looked, so that nothing before now is news."""
    db.put("read_up_to", str(stored.last_change(db)))


def unread(db: Store, status: Status) -> list[Suggestion]:
    """Suggestions that took this status since the user last looked, and still have it."""
    changed = stored.changed_since(db, int(db.get("read_up_to", "0")))
    return [s for s in stored.suggestions(db) if s.status == status and s.id in changed]


def publish(db: Store) -> None:
    """Tell the session-start hook, which opens no database, what is pending."""
    with db.writing():
        path, data = db.folder / PENDING, json.dumps(stored.ids_in(db, "pending")).encode()
        if not path.exists() or path.read_bytes() != data:
            write_atomically(path, data, 0o600)
