"""The list of sessions, and finding one by the start of its id."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Session
from counsel.core.projects import project_name
from counsel.core.settings import Settings
from counsel.sessions.refresh import refresh_trails
from counsel.store import browsing, usage
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.usage import Slice, Summary
from counsel.usage.figures import Figures, total_of
from counsel.usage.refresh import refresh
from counsel.usage.report import check_choice

SORTS = tuple(usage.SORTS)
_SHORT = 8
_MOST_MATCHES = 10


class NoSuchSession(CounselError):
    """No session, or more than one, has an id that starts this way."""


@dataclass
class SessionItem:
    id: str
    short_id: str  # the shortest start, of 8 characters or more, that finds it
    agent: str
    user: str
    project: str
    branch: str
    title: str  # the agent's, or else the first thing that was asked
    started: str
    ended: str
    recap: str  # from the events alone
    written_recap: str | None  # by the judge, during a sweep
    topic: str | None
    models: list[str]
    skills: list[str]
    friction_count: int
    totals: Figures  # of the whole session, whatever the filters


@dataclass
class SessionPage:
    total: int
    offset: int
    sessions: list[SessionItem]


def list_sessions(
    db: Store,
    settings: Settings,
    filters: Filters,
    *,
    skill: str | None = None,
    words: str | None = None,
    sort: str = "recent",
    limit: int | None = 50,
    offset: int = 0,
) -> SessionPage:
    """Sessions with any activity that the filters let through, and `words` in their title."""
    check_choice("order", sort, SORTS)
    refresh(db, settings)
    if sort == "friction":
        refresh_trails(db, since=filters.since)
    chosen = Slice(filters, skill, words or None)
    total = usage.session_count(db, chosen)
    most = total if limit is None else min(limit, total)
    ids = usage.session_ids(db, chosen, sort, most, min(offset, total))
    return SessionPage(total, offset, items(db, ids))


def items(db: Store, ids: Sequence[str]) -> list[SessionItem]:
    """Call `refresh` first."""
    refresh_trails(db, ids)
    summaries = usage.summaries(db, ids)
    totals = {group.key: total_of([group]) for group in usage.session_groups(db, ids, Slice())}
    return [_item(db, summaries[id], totals[id]) for id in ids if id in summaries and id in totals]


def _item(db: Store, summary: Summary, totals: Figures) -> SessionItem:
    session = summary.session
    return SessionItem(
        session.id,
        short_id(db, session.id),
        session.agent,
        session.user,
        session.project,
        session.branch,
        summary.title,
        clock.iso(session.started),
        clock.iso(session.ended),
        summary.recap,
        summary.written_recap,
        summary.topic,
        summary.models,
        summary.skills,
        summary.friction,
        totals,
    )


def short_id(db: Store, session: str) -> str:
    others = browsing.neighbours(db, session)
    shared = [sum(takewhile(bool, map(eq, session, other))) for other in others]
    return session[: max(_SHORT, max(shared, default=0) + 1)]


def find_session(db: Store, given: str) -> Session:
    """By its id, the start of its id, or "last"."""
    prefix = given.encode(errors="replace").decode().strip()
    found = browsing.sessions_starting(db, prefix, _MOST_MATCHES) if prefix else []
    if found and found[0].id == prefix:
        return found[0]
    if prefix.lower() == "last" and (latest := browsing.latest_session(db)):
        return latest
    if prefix and not found:
        found = browsing.sessions_starting(db, prefix.lower(), _MOST_MATCHES)
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoSuchSession(
            f"No session's id starts with {prefix[:80]!r}.", "Run `counsel sessions`."
        )
    lines = (f"{s.id}  {clock.minute(s.ended)}  {project_name(s.project)}" for s in found)
    raise NoSuchSession(f"More than one session's id starts with {prefix}.", "\n".join(lines))


def latest_matching(db: Store, settings: Settings, filters: Filters, given: str | None) -> str:
    """The id of the latest session that the filters allow, or of the given one if they do."""
    refresh(db, settings)
    wanted = None if given in (None, "last") else find_session(db, given or "").id
    ids = usage.session_ids(db, Slice(filters), "recent", -1 if wanted else 1)
    if not ids or (wanted and wanted not in ids):
        raise NoSuchSession("No session matches.", "Run `counsel sessions`.")
    return wanted or ids[0]
