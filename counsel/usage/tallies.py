"""A session's figures for each day and model: in all, and for each tool, skill and topic."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from counsel.core import clock
from counsel.core.events import Event, Request
from counsel.store.rollups import ALL, Cell, Rollup
from counsel.usage.activity import Span, active, packed, span_of
from counsel.usage.prices import Pricer
from counsel.usage.skills import skill_of
from counsel.usage.steering import FACET, count_steering

NO_TOOL = ""  # requests that answered in words alone
# Every time zone's midnight falls on a quarter of an hour.
_QUARTER = 15 * clock.MINUTE


class Places:
    """The day and model that each event of a session is counted under."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self._models = {request.key: request.model for request in requests}
        main = [request for request in requests if not request.actor] or requests
        timeline = sorted((request.at, request.model) for request in main)
        # The last moment of each model's stint. The final one never ends.
        stints = [now for now, then in pairwise(timeline) if now[1] != then[1]] + timeline[-1:]
        self._changes = [at for at, _ in stints[:-1]]
        self._in_charge = [model for _, model in stints] or [""]
        self._days: dict[int, str] = {}

    def at(self, moment: int, request: int = 0) -> tuple[str, str]:
        """What no request produced belongs to the model that answered next."""
        quarter = moment // _QUARTER
        day = self._days.get(quarter) or self._days.setdefault(quarter, clock.day(moment))
        model = self._models.get(request)
        return day, model or self._in_charge[bisect_left(self._changes, moment)]

    def of(self, event: Event) -> tuple[str, str]:
        return self.at(event.at, event.request)

    def cut(self, span: Span) -> Iterator[tuple[tuple[str, str], Span]]:
        """A span's parts on either side of each midnight and each change of model."""
        start, end = span
        while start < end:
            place = self.at(start * 1000 + 999)
            midnight = (datetime.fromisoformat(place[0]) + timedelta(days=1)).timestamp()
            stint = bisect_left(self._changes, start * 1000 + 999)
            later = self._changes[stint : stint + 1]
            stop = max(start + 1, min(end, int(midnight), *(at // 1000 for at in later)))
            yield place, (start, stop)
            start = stop


def tallied(
    events: Sequence[Event], requests: Sequence[Request], price: Pricer, started: int
) -> dict[Cell, Rollup]:
    places = Places(requests)
    cells: dict[Cell, Rollup] = defaultdict(Rollup)
    tools: dict[int, list[str]] = defaultdict(list)
    moments: dict[str, list[Span]] = defaultdict(list)
    for event in events:
        day, model = places.of(event)
        total = cells[ALL, "", day, model]
        total.prompts += event.kind == "prompt"
        if event.kind == "call" or (event.kind == "shell" and event.outcome):
            tools[event.request].append(event.tool)
            for tally in (total, cells["tool", event.tool, day, model]):
                tally.calls += 1
                tally.failures += event.outcome == "failed"
            cells["tool", event.tool, day, model].uses += 1
        if (event.text or event.path) and (skill := skill_of(event)):
            cells["skill", skill, day, model].uses += 1
        moments[model].append(span_of(event))
    for request in requests:
        day, model = places.at(request.at, request.key)
        # A subagent's cost is part of what the model in charge spent on the prompt.
        in_charge = places.at(request.at)[1] if request.actor else model
        _charge(cells, request, price(request), day, tools.get(request.key) or [NO_TOOL], in_charge)
        moments[model].append((request.at // 1000,) * 2)
    if not moments:
        cells[ALL, "", *places.at(started)] = Rollup()
    for place, spans in _active(places, moments).items():
        cells[ALL, "", *place].spans = packed(spans)
    count_steering(cells, events, places.of)
    return cells


def _charge(
    cells: dict[Cell, Rollup],
    request: Request,
    nanos: int | None,
    day: str,
    tools: list[str],
    in_charge: str,
) -> None:
    """A request that made several calls is shared evenly between their tools."""
    counts = (1, request.input, request.output, request.cache_write, request.cache_read)
    amounts = (*counts, nanos or 0, sum(counts[1:]) if nanos is None else 0)
    cells[ALL, "", day, request.model].charge(*amounts)
    cells[FACET, "", day, in_charge].charge(*amounts)
    for place, tool in enumerate(tools):
        share = [(amount + place) // len(tools) for amount in amounts] if tools[1:] else amounts
        cells["tool", tool, day, request.model].charge(*share)


def _active(places: Places, moments: dict[str, list[Span]]) -> dict[tuple[str, str], list[Span]]:
    """All the time goes to the model in charge. A subagent's model has its own time too."""
    spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for span in active(moment for own in moments.values() for moment in own):
        for place, part in places.cut(span):
            spans[place].append(part)
    for model, own in moments.items() if len(moments) > 1 else ():
        for span in active(own):
            for (day, _), part in places.cut(span):
                spans[day, model].append(part)
    return spans


def share_whole_session(cells: dict[Cell, Rollup], topic: str) -> None:
    """A skill or a topic stands for the whole of each session that has it."""
    names = {(facet, name) for facet, name, _, _ in cells if facet == "skill"}
    if topic:
        names.add(("topic", topic))
    for (facet, _, day, model), total in list(cells.items()):
        for name in names if facet == ALL else ():
            cell = (*name, day, model)
            cells[cell] = replace(total, uses=cells[cell].uses)
