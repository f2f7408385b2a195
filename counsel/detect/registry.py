"""Every detector. A new one is a function, a line here, and an entry in the playbook."""

from collections.abc import Iterator, Sequence
from heapq import merge

from counsel.core.events import Event
from counsel.detect import claims, consent, loops, recurring, requests, risks, waste
from counsel.detect.broken_rules import broken_rules
from counsel.detect.signals import Detector, Signal
from counsel.setup.rules import Rule

# These follow one agent's train of thought, so each subagent is read apart.
_FOR_EACH_ACTOR: list[Detector] = [
    recurring.failures,
    loops.retries,
    loops.thrash,
    loops.lint_round_trips,
    loops.missed_edits,
    claims.weakened_checks,
    consent.refusals,
    consent.approvals,
    risks.destruction,
    waste.floods,
    waste.guessed_paths,
]
_FOR_THE_SESSION: list[Detector] = [
    claims.false_done,
    claims.unverified,
    requests.repeated_requests,
    risks.secrets,
]


def detect(events: Sequence[Event], rules: Sequence[Rule] = ()) -> Iterator[Signal]:
    """The friction in one session."""
    actors = by_actor(events)
    for thread in actors.values():
        for detector in _FOR_EACH_ACTOR:
            yield from detector(thread)
    together = interleaved(events)
    for detector in _FOR_THE_SESSION:
        yield from detector(together)
    yield from broken_rules(rules, together)


def by_actor(events: Sequence[Event]) -> dict[str, list[Event]]:
    actors: dict[str, list[Event]] = {}
    for event in events:
        actors.setdefault(event.actor, []).append(event)
    return actors


def interleaved(events: Sequence[Event]) -> Sequence[Event]:
    """Subagents' events placed by their time, each actor's still in the order of its file."""
    actors = by_actor(events)
    return events if len(actors) < 2 else list(merge(*actors.values(), key=lambda e: e.at))
