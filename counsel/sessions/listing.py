"""The list of sessions."""

from collections.abc import Sequence
from dataclasses import dataclass

from counsel.core import clock
from counsel.core.settings import Settings
from counsel.sessions.ids import NoSuchSession, find_session, short_id
from counsel.sessions.refresh import refresh_trails
from counsel.store import usage
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.usage import Slice, Summary
from counsel.usage.figures import Figures, total_of
from counsel.usage.refresh import refresh
from counsel.usage.report import check_choice

SORTS = tuple(usage.SORTS)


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


def latest_matching(db: Store, settings: Settings, filters: Filters, given: str | None) -> str:
    """The id of the latest session that the filters allow, or of the given one if they do."""
    refresh(db, settings)
    wanted = None if given in (None, "last") else find_session(db, given or "").id
    ids = usage.session_ids(db, Slice(filters), "recent", -1 if wanted else 1)
    if not ids or (wanted and wanted not in ids):
        raise NoSuchSession("No session matches.", "Run `counsel sessions`.")
    return wanted or ids[0]
