"""Models too large for their work, and tools and models whose calls often fail."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from counsel.core.events import SHELL, Event, Request
from counsel.core.matching.commands import CHECKS, READS
from counsel.detect.signals import calls_in, is_edit
from counsel.usage.model_sizes import cheaper_than
from counsel.usage.prices import Pricer

# A small session stays within all of these.
_TURNS, _CALLS, _FILES, _OUTPUT = 3, 15, 2, 5_000
_PLANNING = ("ExitPlanMode", "EnterPlanMode")
_LEAST_SAVING = 0.2  # of the session's cost
_LEAST_FAILURES = 3
_HIGH_RATE = 0.25


class Anomaly(NamedTuple):
    detector: str
    subject: str  # the model or the tool
    event: Event
    saving_nanos: int = 0
    calls: int = 0
    failures: int = 0


def spending(
    events: Sequence[Event], requests: Sequence[Request], price: Pricer
) -> Iterator[Anomaly]:
    """Every detector here. They need a session's requests, and none of its text."""
    calls = calls_in(events)
    yield from oversized(events, calls, requests, price)
    yield from error_rates(calls, requests)


def oversized(
    events: Sequence[Event], calls: Sequence[Event], requests: Sequence[Request], price: Pricer
) -> Iterator[Anomaly]:
    """A top-tier model on a small session in which nothing went wrong."""
    if not is_small(events, calls) or sum(request.output for request in requests) > _OUTPUT:
        return
    models = {request.model for request in requests if not request.actor}
    if len(models) != 1 or not (cheaper := cheaper_than(model := models.pop())):
        return
    own = [request for request in requests if request.model == model]
    paid = [price(request) for request in own]
    instead = [price(replace(request, model=cheaper)) for request in own]
    if None in paid or None in instead:
        return
    cost = sum(filter(None, paid))
    whole = sum(filter(None, map(price, requests)))
    if (saving := cost - sum(filter(None, instead))) > _LEAST_SAVING * whole:
        yield Anomaly("oversized", model, events[-1], saving)


def is_small(events: Sequence[Event], calls: Sequence[Event]) -> bool:
    kinds = [event.kind for event in events if event.kind != "hook"]
    return (
        len(calls) <= _CALLS
        and 0 < kinds.count("prompt") + kinds.count("slash") <= _TURNS
        and kinds[-1] == "reply"  # otherwise it was cut short, or is still going
        and {"brief", "feedback", "interrupt", "compaction", "api_error"}.isdisjoint(kinds)
        and all(call.outcome == "ok" and call.tool not in _PLANNING for call in calls)
        and len({call.path for call in calls if is_edit(call)}) <= _FILES
    )


def _may_fail(call: Event) -> bool:
    asks = call.action in (*CHECKS, *READS) or " diff" in call.command
    return call.tool == SHELL and asks


def error_rates(calls: Sequence[Event], requests: Sequence[Request]) -> Iterator[Anomaly]:
    """A test that fails, or a search that finds nothing, is doing its job, and is left out."""
    models = {request.key: request.model for request in requests}
    groups: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for call in calls:
        if call.outcome == "ok" or (call.outcome == "failed" and not _may_fail(call)):
            groups["tool", call.tool].append(call)
            groups["model", models.get(call.request, "")].append(call)
    for (kind, name), made in groups.items():
        failed = [call for call in made if call.outcome == "failed"]
        # One broken tool is not the model's fault.
        if not name or (kind == "model" and len({call.tool for call in failed}) < 2):
            continue
        if len(failed) >= max(_LEAST_FAILURES, _HIGH_RATE * len(made)):
            yield Anomaly(f"{kind}_errors", name, failed[0], 0, len(made), len(failed))
