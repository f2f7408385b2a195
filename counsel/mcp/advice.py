"""Tools over the ledger. None of them decides or applies anything."""

from counsel.advice import ledger
from counsel.advice.lessons import advice_of
from counsel.advice.lessons import lessons as taken
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.suggestions import Suggestion
from counsel.core.wrapping import clipped
from counsel.mcp.access import MOST_ROWS, PAGE_CHARACTERS, Access, EventId, Limit, Offset, page
from counsel.mcp.tools import Answer
from counsel.store import ledger as stored
from counsel.store import record, search
from counsel.store.connection import Store


def status(db: Store, access: Access) -> Answer:
    """What is recorded for the project that this server may read, and how much advice waits."""
    agents = search.extent(db, access.filters(db))
    return {
        "project": access.project or "every project",
        "sessions": {agent: sessions for agent, sessions, _, _ in agents},
        "first": clock.iso(min(row[2] for row in agents)) if agents else None,
        "last": clock.iso(max(row[3] for row in agents)) if agents else None,
        "pending_suggestions": len(ledger.pending(db, access.project)),
        "lessons": len(taken(db, access.project)),
        "search": "keywords and meaning" if access.settings.semantic_model else "keywords",
    }


def lessons(db: Store, access: Access, limit: Limit = 20, offset: Offset = 0) -> Answer:
    """Advice that the user accepted after earlier sessions: how they want work done here."""
    items, limit = taken(db, access.project), min(limit, MOST_ROWS)
    rows: list[Answer] = []
    room = PAGE_CHARACTERS
    for item in items[offset : offset + limit]:  # A page ends early, and never inside a lesson.
        if (room := room - len(advice := advice_of(item))) < 0 and rows:
            break
        rows.append(_row(access, item) | {"advice": advice})
    return page("lessons", rows, offset, offset + len(rows) < len(items))


def suggestions(db: Store, access: Access, limit: Limit = 10, offset: Offset = 0) -> Answer:
    """Recurring friction that waits for the user's decision, the most costly first. Only the user
    can apply one, with `counsel do ID`. Read one in full with `suggestion`."""
    items, limit = ledger.pending(db, access.project), min(limit, MOST_ROWS)
    rows = [_row(access, item) for item in items[offset : offset + limit]]
    return page("suggestions", rows, offset, offset + limit < len(items))


def suggestion(db: Store, access: Access, id: EventId) -> Answer:
    """One suggestion or lesson in full: its cause, its remedy and its evidence."""
    item = ledger.find(db, id) if stored.suggestion(db, id) else None
    if item and not _is_own(access, item):
        # A lesson that the user accepted for every project is every project's to read.
        item = next((lesson for lesson in taken(db, access.project) if lesson.id == id), None)
    if item is None:
        raise CounselError("No suggestion has that id.", "Take one from `suggestions`.")
    evidence = [e.as_json() for e in item.evidence if access.sees(record.session(db, e.session))]
    why = {"why": item.why, "cause": item.cause} if _is_own(access, item) else {}
    why |= {"trial": item.tried.in_words} if item.tried and why else {}
    why |= {"reason": item.own_reason} if item.own_reason and why else {}
    return _row(access, item) | why | {"remedy": item.remedy.text, "evidence": evidence[:5]}


def _is_own(access: Access, item: Suggestion) -> bool:
    return access.project in (None, item.project)


def _row(access: Access, item: Suggestion) -> Answer:
    return {
        "id": item.id,
        "status": item.status,
        "fix": item.fix.state,
        "warning": item.caution if _is_own(access, item) else None,
        # The title of a shared lesson can quote another project's sessions.
        "title": clipped(item.title, 240) if _is_own(access, item) else None,
        "sessions": item.sessions,
        "project": None if access.project else item.project,
        "everywhere": item.is_everywhere or None,
    }
