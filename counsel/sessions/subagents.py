"""A session's subagents, each with its cost, and its tasks paired with their reports."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from counsel.core import clock
from counsel.core.events import DELEGATES, Event, Request
from counsel.core.patterns import regex
from counsel.core.settings import Settings
from counsel.core.text import CUT_ENDING, one_line
from counsel.store import browsing, record
from counsel.store.connection import Store
from counsel.store.rollups import Rollup
from counsel.store.usage import Group
from counsel.usage.activity import active, packed, span_of
from counsel.usage.figures import Figures, total_of
from counsel.usage.price_list import PriceList
from counsel.usage.titles import opening_of

_SAME_START = 60  # characters; a call keeps only the start of its task
_CLOCK_SLACK = 1000  # Some logs have only whole seconds.
_FOR_THE_MODEL = regex(r"\AAsync agent launched|\APrompt queued for running|\bagentId: \w+ \(")


@dataclass
class Task:
    title: str
    task: str
    report: str  # empty until it has given one
    call: int | None  # the event that gave the task, if that is on record
    started: str
    cut: dict[str, int]  # for "task" and "report", the event of which it is only a part


@dataclass
class Subagent:
    """Its `title`, `task`, `report` and `call` are those of the first of its `tasks`."""

    id: str  # the `actor` of its events
    title: str
    task: str
    report: str
    call: int | None
    outcome: str  # of that call
    is_background: bool
    started: str
    events: int  # none when its own log is not on this machine
    models: list[str]
    totals: Figures
    tasks: list[Task]


def subagents_of(db: Store, settings: Settings, session: str) -> list[Subagent]:
    """In the order in which they started."""
    # What a newer reader found in an old log has a later id than its neighbours.
    events = sorted(browsing.delegated_events(db, session), key=lambda event: event.at)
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
    order = sorted(work, key=lambda name: (calls[name] or work[name])[0].at)
    return [_subagent(name, calls[name], work[name], requests[name], prices) for name in order]


def _calls(events: Sequence[Event], work: dict[str, list[Event]]) -> dict[str, list[Event]]:
    """Claude Code names a subagent only when its call returns. Until then, the task tells."""
    calls: dict[str, list[Event]] = {name: [] for name in work}
    for event in events:
        if event.subagent:
            calls[event.subagent].append(event)
    unnamed = [e for e in events if e.tool in DELEGATES and not e.subagent]
    for name, own in work.items():
        brief = next((event for event in own if event.kind == "brief"), None)
        if brief and not any(call.at <= brief.at or _gave(call, brief) for call in calls[name]):
            fitting = [call for call in unnamed if _gave(call, brief) and call.at <= brief.at]
            if fitting:
                calls[name].insert(0, max(fitting, key=lambda call: (not call.outcome, -call.id)))
                unnamed.remove(calls[name][0])
    return calls


def _gave(call: Event, brief: Event) -> bool:
    return brief.text[:_SAME_START] in call.text


def _subagent(
    name: str, calls: list[Event], own: list[Event], requests: list[Request], prices: PriceList
) -> Subagent:
    parts = _by_task(calls, own)
    tasks, call = [_task(*part) for part in parts], parts[0][0]
    return Subagent(
        name,
        tasks[0].title,
        tasks[0].task,
        tasks[0].report,
        tasks[0].call,
        call.outcome if call else "",
        call is not None and call.has("background"),
        tasks[0].started,
        len(own),
        sorted({request.model for request in requests}),
        _totals(own, requests, prices),
        tasks,
    )


def _by_task(calls: list[Event], own: list[Event]) -> list[tuple[Event | None, list[Event]]]:
    """Each task's call and work. Either log may be missing, or stop before the other."""
    briefs = [event for event in own if event.kind == "brief"]
    given: dict[int, Event] = {}  # by the brief's id
    alone = []
    for call in calls:
        free = [brief for brief in briefs if brief.id not in given]
        fitting = [b for b in free if _gave(call, b) and b.at >= call.at - _CLOCK_SLACK]
        # A client may reword or encrypt a task, and then only the time tells.
        soon = (brief for brief in free if -_CLOCK_SLACK < brief.at - call.at < clock.MINUTE)
        unclaimed = (brief for brief in soon if not any(_gave(each, brief) for each in calls))
        if brief := next(chain(fitting, unclaimed), None):
            given[brief.id] = call
        else:
            alone.append(call)
    starts = sorted([*briefs, *alone], key=lambda event: event.at) or own[:1]
    times, work = [start.at for start in starts], [list[Event]() for _ in starts]
    place = 0
    for event in own:
        if event.kind == "brief":
            place = starts.index(event)
        elif (latest := bisect_right(times, event.at) - 1) > place and starts[latest] in alone:
            place = latest
        work[place].append(event)
    return [(s if s in alone else given.get(s.id), w) for s, w in zip(starts, work, strict=True)]


def _task(call: Event | None, own: list[Event]) -> Task:
    said = call.text if call else ""
    # Claude Code's call starts with a short description.
    is_described = call is not None and call.tool in DELEGATES
    brief = next((event for event in own if event.kind == "brief" and event.text), None)
    title = opening_of(own) if not is_described and (brief or not said) else ""
    asked, (answer, report) = brief or call, _report(call, own)
    task = asked.text if asked else ""
    parts = {"task": (asked, task), "report": (answer, report)}
    return Task(
        one_line(title or said.partition("\n")[0], 160),
        task,
        report,
        call.id if call else None,
        clock.iso((call or own[0]).at),
        {name: event.id for name, (event, text) in parts.items() if event and CUT_ENDING in text},
    )


def _report(call: Event | None, own: Sequence[Event]) -> tuple[Event | None, str]:
    """Its own last words have none of the client's wrapping, which the call's result has."""
    if call and not call.outcome:
        return None, ""
    spoken = [event for event in own if event.kind in ("reply", "call", "brief")]
    if spoken and spoken[-1].kind == "reply":
        return spoken[-1], spoken[-1].text
    if call and call.has("reported"):
        return call, call.output
    # A call that does not wait has only a receipt for a result, until the report replaces it.
    if call and call.tool in DELEGATES and not (spoken and call.has("background")):
        return call, _FOR_THE_MODEL.split(call.output)[0].strip()
    return None, ""


def _totals(own: Sequence[Event], requests: Sequence[Request], prices: PriceList) -> Figures:
    tally, unpriced = Rollup(spans=packed(active(map(span_of, own)))), set()
    for request in requests:
        counts = (request.input, request.output, request.cache_write, request.cache_read)
        if (nanos := prices.cost(request)) is None:
            unpriced.add(request.model)
        tally.charge(1, *counts, nanos or 0, sum(counts) if nanos is None else 0)
    tally.calls = sum(event.kind == "call" for event in own)
    tally.failures = sum(event.kind == "call" and event.outcome == "failed" for event in own)
    return total_of([Group("", 1, sorted(unpriced), tally)])
