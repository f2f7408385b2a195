"""Tools over the record: finding things in it, reading it, and adding a note."""

from typing import Annotated, Any, Literal

from pydantic import Field

from counsel.capture.notes import add_note as store_note
from counsel.core import clock
from counsel.core.text import one_line
from counsel.mcp.access import (
    MOST_ROWS,
    Access,
    Days,
    EventId,
    Limit,
    Offset,
    covered,
    page,
    text_page,
)
from counsel.mcp.tools import Answer
from counsel.search import hits as searching
from counsel.search import recall as recalling
from counsel.sessions.events import EventItem, gist, list_events, speaker
from counsel.sessions.listing import list_sessions
from counsel.store import terminal
from counsel.store.connection import Store
from counsel.store.search import Within

Sort = Literal["prompt", "reply", "command", "error", "file", "tool", "brief", "note"]
SessionId = Annotated[str, Field(description="A session's id, or the start of it.")]
_ROW = 160


def search(
    db: Store,
    access: Access,
    query: str,
    kind: Sort | None = None,
    session: str | None = None,
    days: Days = None,
    limit: Limit = 8,
    offset: Offset = 0,
) -> Answer:
    """Search past sessions' prompts, replies, commands, paths, errors and notes. The query is any
    text: words, a path, a question or a session's id. Gives the best passage of each session, or
    every passage of one `session`. Read one in full with `event`, or what surrounds it with
    `events`."""
    limit, only = min(limit, MOST_ROWS), access.session(db, session).id if session else None
    within = Within(access.filters(db, days), [kind] if kind else [], only)
    wanted, model = offset + limit + 1, access.settings.semantic_model
    if only:
        hits = searching.search(db, query, within, passages=wanted, model=model)
        found = [(hit, passage) for hit in hits for passage in hit.passages][offset:]
    else:
        hits = searching.search(
            db, query, within, limit=limit + 1, offset=offset, passages=1, model=model
        )
        found = [(hit, hit.passages[0]) for hit in hits]
    rows = [
        access.named(db, hit.session.id, hit.session.project)
        | {"event": passage.event, "at": clock.iso(passage.at), "kind": passage.kind}
        | {"text": passage.text, "without": one_line(", ".join(hit.missing), 80)}
        for hit, passage in found[:limit]
        if access.sees(hit.session)
    ]
    return page("results", rows, offset, len(found) > limit) | covered(within.filters)


def recall(db: Store, access: Access, error: str = "") -> Answer:
    """What fixed this failure before. Give the error message or traceback; get what was run or
    edited between that failure and the same thing working. Try it before debugging afresh. With
    no `error`, it takes the last failure on record."""
    if not error.strip() and (failed := recalling.last_failure(db, access.filters(db))):
        error = access.event(db, failed.id).error
    rows = []
    for item in recalling.recall(db, error, access.filters(db), limit=3):
        if not access.sees(item.session):
            continue
        row = item.as_json() | {"project": None, "fix": item.as_json()["fix"] or "none recorded"}
        rows.append(row | access.named(db, item.session.id, item.session.project))
    return {"failures": rows}


def sessions(
    db: Store,
    access: Access,
    days: Days = None,
    agent: str | None = None,
    limit: Limit = 10,
    offset: Offset = 0,
) -> Answer:
    """Recent sessions, the newest first, each with what was asked and what was done."""
    filters, limit = access.filters(db, days, agent), min(limit, MOST_ROWS)
    found = list_sessions(db, access.settings, filters, limit=limit, offset=offset)
    rows = [
        access.named(db, item.id, item.project)
        | {"agent": item.agent, "ended": item.ended, "branch": one_line(item.branch, 60)}
        | {"title": one_line(item.title, 100)}
        | {"recap": one_line(item.written_recap or item.recap, _ROW)}
        for item in found.sessions
        if access.shows(item.agent, item.project)
    ]
    about = {"total": found.total} | covered(filters)
    return page("sessions", rows, offset, offset + limit < found.total) | about


def events(
    db: Store,
    access: Access,
    session: SessionId,
    around: Annotated[EventId | None, Field(description="Centre the page on this event.")] = None,
    only: Annotated[str | None, Field(description="Such as prompt, failed, write or test.")] = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Answer:
    """One session's events in order, a short row each. Read one in full with `event`."""
    chosen, limit = access.session(db, session).id, min(limit, MOST_ROWS)
    found = list_events(
        db, chosen, limit=limit, offset=offset, around=around, only=[only] if only else []
    )
    more = found.offset + limit < found.total
    rows = list(map(_row, found.events))
    return page("events", rows, found.offset, more) | {"total": found.total}


def _row(item: EventItem) -> dict[str, Any]:
    return {
        "event": item.id,
        "by": "person" if speaker(item).startswith("you") else speaker(item),
        "text": one_line(gist(item), _ROW),
        "outcome": item.outcome.removeprefix("ok"),
        "error": one_line(item.error, _ROW),
    }


def event(db: Store, access: Access, id: EventId, offset: Offset = 0) -> Answer:
    """All that is recorded of one event: its text and then its output, a page at a time."""
    found = access.event(db, id)
    output = terminal.output_of(db, id) or found.output
    facts = {"kind": found.kind, "tool": found.tool, "path": found.path, "outcome": found.outcome}
    return (
        {"session": found.session, "at": clock.iso(found.at), "exit_code": found.exit_code}
        | facts
        | text_page(f"{found.text}\n--- output ---\n{output}" if output else found.text, offset)
    )


def add_note(db: Store, access: Access, session: SessionId, text: str) -> Answer:
    """Add a note to a session, such as a decision or a cause, for later searches to find."""
    note = store_note(db, access.session(db, session), text, author="agent")
    return {"session": note.session, "event": note.id}
