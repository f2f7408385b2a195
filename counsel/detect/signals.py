"""A signal is one occurrence of friction in one session. Signals that recur make a lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import merge

from counsel.core.clock import MINUTE
from counsel.core.events import Event
from counsel.core.matching.shell import steps

_LONGEST_DETOUR = 10 * MINUTE


@dataclass(slots=True)
class Signal:
    detector: str
    subject: str  # what makes two occurrences the same thing
    event: Event  # the evidence
    wasted: Sequence[Event] = ()  # the calls and turns that it cost
    facts: object = None  # the family's own typed record
    until: int = 0  # when work resumed

    @property
    def millis(self) -> int:
        """Capped, because a long gap is someone at lunch."""
        calls = sum(event.millis for event in self.wasted if event.outcome in ("ok", "failed"))
        return min(max(self.until - self.event.at, calls), _LONGEST_DETOUR)


def calls_in(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.kind == "call" and event.outcome != "cancelled"]


def is_edit(event: Event) -> bool:
    return event.action == "write" and event.outcome == "ok"


def is_commit(event: Event) -> bool:
    return "commit" in event.command and any(
        "git" in step.words[:2] and "commit" in step.words[1:5] for step in steps(event.command)
    )


def by_actor(events: Sequence[Event]) -> dict[str, list[Event]]:
    actors: dict[str, list[Event]] = {}
    for event in events:
        actors.setdefault(event.actor, []).append(event)
    return actors


def interleaved(events: Sequence[Event]) -> Sequence[Event]:
    """Subagents' events placed by their time, each actor's still in the order of its file."""
    actors = by_actor(events)
    return events if len(actors) < 2 else list(merge(*actors.values(), key=lambda e: e.at))
