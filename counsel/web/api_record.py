"""Routes for reading the record."""

import threading
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated, Literal

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from counsel.core.days import today
from counsel.search.hits import matches_in, search
from counsel.sessions import overview as reports
from counsel.sessions.detail import SessionDetail, session_detail
from counsel.sessions.events import SELECTORS, EventItem, NoSuchEvent, list_events, whole_event
from counsel.sessions.filters import filters_from
from counsel.sessions.ids import find_session
from counsel.sessions.listing import SORTS, SessionItem, items, list_sessions
from counsel.sessions.project_names import names_of
from counsel.sessions.prompts import title_of
from counsel.store import record, terminal, usage
from counsel.store.filters import Filters
from counsel.store.search import Within
from counsel.usage.compare import Comparison, comparable_models, compare
from counsel.usage.limits import Limits, limits
from counsel.usage.refresh import refresh
from counsel.usage.report import PERIODS
from counsel.web.access import scoped
from counsel.web.ingest import stored_id
from counsel.web.paging import Json, Page, Paged
from counsel.web.refusals import Refusal, refusing
from counsel.web.site import Site, ThisSite

read = scoped("read", "The record")
# A key that was made for reading the record was not thereby given the logs behind it.
admin = scoped("admin", "The record")
_log_readers = threading.Semaphore(2)  # Each may hold a very long line of a log.
Word = Annotated[str | None, Query(max_length=4096)]
Project = Annotated[
    str | None,
    # No path holds a NUL, and the system refuses to look one up.
    Query(max_length=4096, pattern=r"^[^\x00]*$", description="Its path, or its folder's name."),
]
Skill = Annotated[str | None, Query(max_length=4096, description="Sessions that used this skill.")]
Side = Annotated[Word, Query(description="A model, or a period as `counsel compare` takes it.")]
Sought = Annotated[
    str, Query(max_length=1000, description="Words, or a phrase in quotes.", examples=["cart"])
]


def _filters(
    site: ThisSite,
    user: Word = None,
    agent: Word = None,
    project: Project = None,
    model: Annotated[Word, Query(description="Its whole name, or else any part.")] = None,
    since: Annotated[date | None, Query(description="From this day.")] = None,
    until: Annotated[date | None, Query(description="Up to the end of this day.")] = None,
    days: Annotated[
        int | None, Query(ge=1, le=36_500, description="So many days, of which today is the last.")
    ] = None,
) -> Filters:
    first, last = (datetime.combine(day, time()) if day else None for day in (since, until))
    named = {"user": user, "agent": agent, "project": project, "model": model}
    with refusing(422):
        filters = filters_from(site.db, **named, since=first, until=last, days=days)
    return filters._replace(is_whole_model=bool(model and record.has_model(site.db, model)))


Chosen = Annotated[Filters, Depends(_filters)]


class Events(Page[EventItem]):
    offset: int = Field(description="The place of the first of these.")


class Hits(BaseModel):
    items: list[Json] = Field(description="Sessions, the best first, each with its passages.")
    next: int | None


@dataclass
class NamedLimits(Limits):
    titles: dict[str, str]  # of the sessions that have a share


def _known_as(site: Site, given: str) -> str:
    """A client may go on using the id that it chose."""
    is_clients = not record.session(site.db, given) and record.session(site.db, stored_id(given))
    return stored_id(given) if is_clients else given


@read.get("/sessions", response_model=Page[SessionItem])
def get_sessions(
    site: ThisSite,
    filters: Chosen,
    paging: Paged,
    skill: Skill = None,
    sort: Literal[SORTS] = "recent",  # type: ignore[valid-type]
) -> Json:
    """Sessions, each with its recap, tokens and cost."""
    found = list_sessions(site.db, site.settings, filters, skill=skill, sort=sort, **vars(paging))
    return paging.page(found.sessions, found.total)


# A log can give its session any id, even one with a slash.
@read.get("/sessions/{id:path}/events", response_model=Events)
def get_events(
    site: ThisSite,
    id: str,
    paging: Paged,
    around: Annotated[int | None, Query(description="Centre the page on this event.")] = None,
    only: Annotated[
        tuple[Literal[SELECTORS], ...],  # type: ignore[valid-type]
        Query(description="Kinds, actions and outcomes to keep."),
    ] = (),
    file: Annotated[Word, Query(description="Only calls that touched this file.")] = None,
    subagent: Annotated[Word, Query(description="Only this one's work, and its call.")] = None,
) -> Json:
    """A session's events in order, redacted."""
    narrowed = {"around": around, "only": only, "path": file or "", **vars(paging)}
    try:
        found = list_events(site.db, _known_as(site, id), subagent=subagent or "", **narrowed)
    except NoSuchEvent as error:  # Its hint is for the command line.
        raise Refusal(409, error.message) from error
    paging.offset = found.offset
    return paging.page(found.events, found.total) | {"offset": found.offset}


@read.get("/sessions/{id:path}")
def get_session(site: ThisSite, id: str) -> SessionDetail:
    """One session: recap, cost by model, phases, files and friction. The start of an id will do."""
    return session_detail(site.db, site.settings, _known_as(site, id))


@admin.get("/events/{id}/whole")
def get_whole_event(site: ThisSite, id: int) -> EventItem:
    """An event with the text that the record cut, read from the agent's log and redacted."""
    with refusing(404), _log_readers:
        return whole_event(site.db, site.settings, id)


@read.get("/commands/{id}")
def get_command(site: ThisSite, id: int) -> Json:
    """A command from a recorded terminal, by its event's id, with its summary and whole output."""
    if not (command := 0 < id < 2**63 and terminal.command(site.db, id)):
        raise Refusal(404, f"Event {id} is not a recorded command.")
    return command.as_json() | {"output": terminal.output_of(site.db, id)}


@read.get("/search", response_model=Hits)
def search_sessions(
    site: ThisSite,
    q: Sought,
    filters: Chosen,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=1000)] = 0,
) -> Json:
    """The sessions that best match, as `counsel search` finds them."""
    model = site.settings.semantic_model
    hits = search(site.db, q, Within(filters), limit=limit + 1, offset=offset, model=model)
    more = offset + limit if len(hits) > limit else None
    refresh(site.db, site.settings)
    titles = usage.session_names(site.db, [hit.session.id for hit in hits])
    untitled = items(site.db, [name for name, title in titles.items() if not title])
    titles |= {item.id: item.written_recap or item.recap for item in untitled}
    found = [hit.as_json() | {"title": titles.get(hit.session.id, "")} for hit in hits[:limit]]
    return {"items": found, "next": more}


@read.get("/search/{id:path}", response_model=Page[Json])
def get_matches(site: ThisSite, id: str, q: Sought, filters: Chosen, paging: Paged) -> Json:
    """Every match that a search counts in one session, in order."""
    session = find_session(site.db, _known_as(site, id)).id
    passages, total = matches_in(site.db, q, Within(filters), session, **vars(paging))
    return paging.page([passage.as_json() for passage in passages], total)


@read.get("/stats/overview")
def get_overview(
    site: ThisSite,
    filters: Chosen,
    skill: Skill = None,
    period: Literal[PERIODS] = "day",  # type: ignore[valid-type]
    top: Annotated[int, Query(ge=1, le=10**6, description="The length of each ranking.")] = 10,
) -> reports.Overview:
    """Sessions, cost and friction over time, and the top of each grouping."""
    return reports.overview(site.db, site.settings, filters, skill=skill, period=period, top=top)


@read.get("/stats/choices")
def get_choices(site: ThisSite) -> Json:
    """Every value that each filter can take, and the day that the server takes for today."""
    choices = reports.choices(site.db, site.settings)
    return vars(choices) | {"project_labels": names_of(choices.projects), "today": today()}


@read.get("/stats/limits")
def get_limits(site: ThisSite) -> NamedLimits:
    """How much of your plan's limits is used, and by what, as `counsel limits` gives it."""
    found = limits(site.db, site.settings)
    sessions = {share.key for window in found.windows for share in window.sessions}
    return NamedLimits(**vars(found), titles={name: title_of(site.db, name) for name in sessions})


@read.get("/stats/compare/models")
def get_comparable_models(site: ThisSite, filters: Chosen) -> list[str]:
    """The models that can be compared, which are those that led a session. The most used first."""
    return comparable_models(site.db, site.settings, filters)


@read.get("/stats/compare")
def get_comparison(
    site: ThisSite, filters: Chosen, first: Side = None, second: Side = None
) -> Comparison:
    """Two models or two periods side by side. By default, the last 7 days and the 7 before."""
    with refusing(422):
        return compare(site.db, site.settings, filters, first, second, whole_names=True)
