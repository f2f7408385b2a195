"""A session's calls as stretches of one kind of work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from counsel.core import clock
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS
from counsel.core.matching.shell import steps
from counsel.sessions.story import Phase
from counsel.sessions.trail import Touched
from counsel.usage.activity import active, span_of

_NAMES = {"write": "edit", "command": "run"} | dict.fromkeys(CHECKS, "verify")
_SHIPPING = frozenset(["commit", "push", "merge", "create"])
# So short a look or a run is part of the work around it.
_GLANCE = 2
_FAILED = "failed"  # checks, which make a "verify" phase of their own


def phases_of(events: Sequence[Event], touched: Touched) -> list[Phase]:
    """A "verify" phase has either no failure, or nothing else."""
    stretches: list[tuple[str, list[Event]]] = []
    for (turn, name), group in groupby(_named(events), itemgetter(0, 1)):
        calls = [call for _, _, call in group]
        before = stretches[-1][0] if stretches else ""
        is_glance = name in ("explore", "run") and len(calls) <= _GLANCE and calls[0].id != turn
        is_hidden = before == _FAILED or (before == "verify" and any(map(_went_wrong, calls)))
        if before == name or (before and is_glance and not is_hidden):
            stretches[-1][1].extend(calls)
        else:
            stretches.append((name, calls))
    return [_phase(name, calls, touched) for name, calls in stretches]


def _named(events: Sequence[Event]) -> Iterator[tuple[int, str, Event]]:
    """Each call, after the first call of its turn and the name of its phase."""
    turn, failing = 0, ""
    for event in events:
        if event.is_turn:
            turn, failing = 0, ""
        if event.kind not in ("call", "shell") or not event.action:
            continue
        turn = turn or event.id
        name = _NAMES.get(event.action, "explore")
        if event.action == "git" and any(
            _SHIPPING.intersection(step.words[1:4]) for step in steps(event.command)
        ):
            name, failing = "ship", ""
        elif name == "verify" and _went_wrong(event):
            # One that was refused, or ran no test, verified nothing.
            name = _FAILED if event.outcome == "failed" else "run"
        elif event.outcome == "ok" and failing and event.action in (failing, "test"):
            failing = ""
        # After a failed check all is debugging, until a pass, a commit or the person's next turn.
        yield turn, "debug" if failing else name, event
        if name == _FAILED:
            failing = failing or event.action


def _went_wrong(call: Event) -> bool:
    return call.outcome not in ("ok", "") or call.has("empty")


def _phase(name: str, calls: list[Event], touched: Touched) -> Phase:
    files = Counter(touch.path for call in calls for touch in touched.get(call.id, ()))
    return Phase(
        "verify" if name == _FAILED else name,
        clock.iso(calls[0].at),
        clock.iso(max(call.at + call.millis for call in calls)),
        sum(end - start for start, end in active(map(span_of, calls))),
        calls[0].id,
        calls[-1].id,
        len(calls),
        sum(call.outcome == "failed" for call in calls),
        [path for path, _ in files.most_common(3)],
    )
