"""A signal is one occurrence of friction in one session. Signals that recur make a lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import merge

from counsel.core.clock import MINUTE
from counsel.core.events import Event, Session
from counsel.core.matching.matcher import from_root
from counsel.core.matching.shell import steps
from counsel.core.matching.touches import touches
from counsel.setup.rules import SetupRule

_LONGEST_DETOUR = 10 * MINUTE


@dataclass
class Transcript:
    """One session, as a family sees it. What several of them need is worked out once."""

    session: Session
    events: Sequence[Event]  # subagents' placed by their time
    rules: Sequence[SetupRule] = ()

    @cached_property
    def calls(self) -> list[Event]:
        return calls_in(self.events)

    @cached_property
    def threads(self) -> list[list[Event]]:
        """The agent's own events, and each subagent's."""
        return list(by_actor(self.events).values())

    @cached_property
    def edits(self) -> list[tuple[int, str]]:
        """The place of each edit within the checkout, and its file."""
        return [
            (place, touch.path)
            for place, event in enumerate(self.events)
            if is_edit(event) and event.kind == "call"
            for touch in touches(event)
            if touch.verb in ("edit", "create") and from_root(touch.path, self.session.root)
        ]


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


def passes_git_hooks(event: Event) -> bool:
    return event.outcome == "ok" and is_commit(event) and "--no-verify" not in event.command


def by_actor(events: Sequence[Event]) -> dict[str, list[Event]]:
    actors: dict[str, list[Event]] = {}
    for event in events:
        actors.setdefault(event.actor, []).append(event)
    return actors


def interleaved(events: Sequence[Event]) -> Sequence[Event]:
    """Subagents' events placed by their time, each actor's still in the order of its file.

    So are hooks' events, which come last in a session that an older version first recorded.
    """
    hooks = sorted((event for event in events if event.kind == "hook"), key=lambda e: e.at)
    strands = [*by_actor([e for e in events if e.kind != "hook"] if hooks else events).values()]
    return list(merge(*strands, hooks, key=lambda e: e.at)) if hooks or strands[1:] else events
