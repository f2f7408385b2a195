"""A session's events, a page at a time, with subagents' placed by their time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from counsel.agents.intake import cut_fields
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import TERMINAL, Event, Kind, Outcome, Session
from counsel.core.matching.commands import ACTIONS
from counsel.core.matching.touches import touches
from counsel.core.settings import Settings
from counsel.sessions.ids import find_session
from counsel.sessions.trail import roots_of, touched_by
from counsel.store import browsing, record, terminal
from counsel.store.browsing import EventOrder
from counsel.store.connection import Store
from counsel.usage.figures import duration
from counsel.usage.report import check_choice

SELECTORS: tuple[str, ...] = (*get_args(Kind), *ACTIONS, *filter(None, get_args(Outcome)))


class NoSuchEvent(CounselError):
    """It is in another session, or in none."""


@dataclass
class EventItem:
    id: int
    at: str
    kind: str
    actor: str  # a subagent's id; "" in the main conversation
    subagent: str  # the `actor` that this call gave a task
    tool: str
    action: str
    text: str
    path: str
    span: str
    files: list[str]  # those that it read or changed, also through the shell
    outcome: str
    exit_code: int | None
    error: str
    output: str
    diff: str  # an edit's removed and added lines, each after "-" or "+"
    millis: int
    marks: list[str]
    cut: list[str]  # which of `text`, `output` and `diff` are only a part
    why_cut: str = ""  # if the whole was asked for


@dataclass
class EventPage:
    session: str
    total: int
    offset: int
    events: list[EventItem]


def list_events(
    db: Store,
    given: str,
    *,
    limit: int | None = 200,
    offset: int = 0,
    around: int | None = None,
    only: Sequence[str] = (),
    path: str = "",
    subagent: str = "",
    whole: Settings | None = None,
) -> EventPage:
    """`around` centres the page on an event id. `only` takes kinds, actions and outcomes.

    `path` keeps the calls that touched that file, and `subagent` the work of the one with that
    in its id, with the call that started it. With `whole`, which says where the logs are, nothing
    is cut that a log or a recorded terminal still has.
    """
    for name in only:
        check_choice("kind of event", name, SELECTORS)
    session = find_session(db, given)
    ids = _order(db, session)
    if only:
        wanted = {around, *browsing.events_matching(db, session.id, only)}
        ids = [id for id in ids if id in wanted]
    if path:
        wanted = {around, *_touching(db, session, path)}
        ids = [id for id in ids if id in wanted]
    if subagent:
        wanted = {around, *browsing.events_of_subagent(db, session.id, subagent)}
        ids = [id for id in ids if id in wanted]
    limit = len(ids) if limit is None else limit
    if around is not None:
        if around not in ids:
            hint = f"Run `counsel show {session.id} --events`."
            raise NoSuchEvent(f"Event {around} is not in this session.", hint)
        offset = max(0, min(ids.index(around) - limit // 2, len(ids) - limit))
    page = ids[offset : offset + limit]
    events = record.events_by_id(db, page)
    for event in events.values() if session.agent == TERMINAL else ():
        event.output = _recorded_output(db, event, bool(whole))
    listed = [events[id] for id in page if id in events]
    items = _whole_items(db, whole, session, listed) if whole else list(map(_item, listed))
    return EventPage(session.id, len(ids), offset, items)


def whole_event(db: Store, settings: Settings, number: int) -> EventItem:
    """With what the record cut from it, as far as its log still has that."""
    event = record.events_by_id(db, [number]).get(number)
    if not (event and (session := record.session(db, event.session))):
        raise NoSuchEvent(f"Event {number} is not on record.")
    return _whole_items(db, settings, session, [event])[0]


def _whole_items(
    db: Store, settings: Settings, session: Session, events: Sequence[Event]
) -> list[EventItem]:
    from counsel.capture.rereading import whole_texts

    items = {event.id: _item(event) for event in events}
    for number, found in whole_texts(db, settings, session, events).items():
        item = items[number]
        for name, text in found.texts.items():
            setattr(item, name, text)
        item.cut, item.why_cut = [n for n in item.cut if n not in found.texts], found.note
    return list(items.values())


def _order(db: Store, session: Session) -> Sequence[int]:
    """Only new events are read, unless one belongs further up or some have been deleted."""
    kept = browsing.event_order(db, session.id)
    if kept.revision == session.revision:
        return kept.ids
    from counsel.detect.signals import interleaved

    new = browsing.event_times(db, session.id, after=max(kept.ids, default=0))
    is_whole = len(kept.ids) + len(new) == browsing.event_count(db, session.id)
    if not is_whole or any(event.at < kept.latest for event in new):
        kept, new = EventOrder(), browsing.event_times(db, session.id)
    ids = [*kept.ids, *(event.id for event in interleaved(new))]
    latest = max((event.at for event in new), default=kept.latest)
    browsing.keep_event_order(db, session.id, EventOrder(session.revision, ids, latest))
    return ids


def _touching(db: Store, session: Session, path: str) -> list[int]:
    """`path` may leave out leading folders, unless it is also the whole name of another file."""
    path = path.removeprefix("./")
    named = browsing.events_naming(db, session.id, path.rpartition("/")[2])
    listed = touched_by(named, roots_of(session))
    if exact := [id for id, found in listed.items() if any(t.path == path for t in found)]:
        return exact
    tail = "/" + path.lstrip("/")
    return [e.id for e in named if any(f"/{t.path}".endswith(tail) for t in touches(e))]


def _recorded_output(db: Store, event: Event, full: bool) -> str:
    if full:
        return terminal.output_of(db, event.id) or event.output
    command = terminal.command(db, event.id)
    return (command.summary if command else "") or event.output


def _item(event: Event) -> EventItem:
    return EventItem(
        event.id,
        clock.iso(event.at),
        event.kind,
        event.actor,
        event.subagent,
        event.tool,
        event.action,
        event.text,
        event.path,
        event.span,
        list(dict.fromkeys(touch.path for touch in touches(event))),
        event.outcome,
        event.exit_code,
        event.error,
        event.output,
        event.diff,
        event.millis,
        event.marks.split(),
        cut_fields(event),
    )


def speaker(event: EventItem) -> str:
    """Who or what an event comes from, in a word or two."""
    names = {"prompt": "you", "slash": "you", "feedback": "you", "shell": "you ran"}
    if "headless" in event.marks:
        return "script"
    if event.kind == "call":
        return event.tool
    if event.kind == "hook":
        return f"{event.tool} hook".lstrip()
    return "agent" if event.kind == "reply" else names.get(event.kind, event.kind.replace("_", " "))


def ending(event: EventItem) -> str:
    """How a call went wrong, or how a person's command ended and how long it took."""
    parts = [] if event.outcome == "ok" else [event.outcome]
    if event.exit_code or (event.kind == "shell" and event.exit_code == 0):
        parts.append(f"exit {event.exit_code}")
    if event.kind == "shell" and event.outcome:
        parts.append(duration(event.millis // 1000))
    return ", ".join(filter(None, parts))


def result_of(event: EventItem) -> str:
    """A hook's error is one line of its words, which are shown already."""
    return "" if event.kind == "hook" else event.output or event.error


def gist(event: EventItem) -> str:
    """What a call was given, or the words that were said."""
    if event.path and event.span:
        return f"{event.path}:{event.span}"
    return event.path or event.text
