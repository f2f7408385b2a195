"""A session's subagents, each with its task, its cost and its report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from counsel.core import clock
from counsel.core.events import DELEGATES, Event, Request
from counsel.core.patterns import regex
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.store import browsing, record
from counsel.store.connection import Store
from counsel.store.rollups import Tally
from counsel.store.usage import Group
from counsel.usage.activity import active, packed, span_of
from counsel.usage.figures import Figures, total_of
from counsel.usage.price_list import PriceList
from counsel.usage.titles import opening_of

_SAME_START = 60  # characters; a call keeps only the start of its task
_FOR_THE_MODEL = regex(r"\AAsync agent launched|\bagentId: \w+ \(")


@dataclass
class Subagent:
    id: str  # the `actor` of its events
    title: str
    task: str
    report: str  # empty until it has given one
    call: int | None  # the event that started it, if that is on record
    outcome: str  # of that call
    is_background: bool
    started: str
    events: int  # none when its own log is not on this machine
    models: list[str]
    totals: Figures


def subagents_of(db: Store, settings: Settings, session: str) -> list[Subagent]:
    """In the order in which they started."""
    events = browsing.delegated_events(db, session)
    work: dict[str, list[Event]] = {event.subagent: [] for event in events if event.subagent}
    for event in events:
        if event.actor:
            work.setdefault(event.actor, []).append(event)
    if not work:
        return []
    requests = defaultdict(list)
    for request in record.requests_of(db, session):
        requests[request.actor].append(request)
    calls, prices = _calls(events, work), PriceList(db, settings.prices)
    order = sorted(work, key=lambda name: (calls.get(name) or work[name][0]).at)
    return [_subagent(name, calls.get(name), work[name], requests[name], prices) for name in order]


def _calls(events: Sequence[Event], work: dict[str, list[Event]]) -> dict[str, Event]:
    """Claude Code names a subagent only when its call returns. Until then, the task tells."""
    calls = {event.subagent: event for event in reversed(events) if event.subagent}
    unnamed = [e for e in events if e.tool in DELEGATES and not e.subagent]
    for name, own in work.items():
        if name not in calls and (task := _task(own)[:_SAME_START]):
            fitting = [call for call in unnamed if task in call.text and call.at <= own[0].at]
            if fitting:
                calls[name] = max(fitting, key=lambda call: (call.outcome == "", -call.id))
                unnamed.remove(calls[name])
    return calls


def _task(own: Sequence[Event]) -> str:
    return next((event.text for event in own if event.kind == "brief"), "")


def _subagent(
    name: str, call: Event | None, own: list[Event], requests: list[Request], prices: PriceList
) -> Subagent:
    said = call.text if call else ""
    # Claude Code's call starts with a short description.
    is_described = call is not None and call.tool in DELEGATES
    title = said.partition("\n")[0] if is_described else opening_of(own)
    return Subagent(
        name,
        one_line(title or said, 160),
        _task(own) or said,
        _report(call, own),
        call.id if call else None,
        call.outcome if call else "",
        call is not None and call.has("background"),
        clock.iso((call or own[0]).at),
        len(own),
        sorted({request.model for request in requests}),
        _totals(own, requests, prices),
    )


def _report(call: Event | None, own: Sequence[Event]) -> str:
    """Its own last words have none of the client's wrapping, which the call's result has."""
    if call and not call.outcome:
        return ""
    spoken = [event for event in own if event.kind in ("reply", "call", "brief")]
    if spoken and spoken[-1].kind == "reply":
        return spoken[-1].text
    # A call that does not wait has only a receipt for a result, until the report replaces it.
    if call and call.tool in DELEGATES and not (spoken and call.has("background")):
        return _FOR_THE_MODEL.split(call.output)[0].strip()
    return ""


def _totals(own: Sequence[Event], requests: Sequence[Request], prices: PriceList) -> Figures:
    tally, unpriced = Tally(spans=packed(active(map(span_of, own)))), set()
    for request in requests:
        counts = (request.input, request.output, request.cache_write, request.cache_read)
        if (nanos := prices.cost(request)) is None:
            unpriced.add(request.model)
        tally.charge(1, *counts, nanos or 0, sum(counts) if nanos is None else 0)
    tally.calls = sum(event.kind == "call" for event in own)
    tally.failures = sum(event.outcome == "failed" for event in own)
    return total_of([Group("", 1, sorted(unpriced), tally)])
