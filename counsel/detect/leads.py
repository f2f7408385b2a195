"""A lead is something that recurs and may deserve advice. It words nothing."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log1p, prod
from typing import NamedTuple, TypeVar

import msgspec

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.matching.matcher import Matcher
from counsel.core.suggestions import LEAST_DAYS, LEAST_SESSIONS, Cost
from counsel.detect.signals import Signal, Transcript
from counsel.setup.project import Setup
from counsel.store.signals import Occurrence

Facts = TypeVar("Facts")
# A turn of the person's, in wasted calls. A minute of waiting counts as one.
_TURN = 4
_QUARTER = 15 * clock.MINUTE  # In every time zone, a day starts on one.
_OUTLIER = 5  # times the median
_QUIET_DAYS, _CHANCE = 7, 0.05
# These need no judge, and no text in a log should be able to talk them away.
_SETTLED = ("secret", "destruction", "approval", "pasted_output")


def in_calls(cost: Cost | Occurrence) -> float:
    return _TURN * cost.turns + cost.calls + cost.millis / clock.MINUTE


class Tally:
    """Occurrences, each once and the oldest first, and what they add up to."""

    def __init__(self, occurrences: Iterable[Occurrence]) -> None:
        self.occurrences = sorted({o.event: o for o in occurrences}.values(), key=lambda o: o.at)

    @cached_property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(o.session for o in self.occurrences))

    @cached_property
    def days(self) -> int:
        quarters = {o.at - o.at % _QUARTER for o in self.occurrences}
        return len(set(map(clock.day, quarters)))

    @cached_property
    def agents(self) -> list[str]:
        return sorted({o.agent for o in self.occurrences})

    @cached_property
    def events(self) -> set[int]:
        return {o.event for o in self.occurrences}

    @property
    def recurs(self) -> bool:
        return len(self.sessions) >= LEAST_SESSIONS and self.days >= LEAST_DAYS

    @property
    def cost(self) -> Cost:
        # A call's time includes any wait for approval, so a far outlier is someone at lunch.
        waits = sorted(o.millis for o in self.occurrences if o.millis) or [0]
        most = _OUTLIER * waits[(len(waits) - 1) // 2]
        parts = ((o.turns, o.calls, min(o.millis, most), o.tokens) for o in self.occurrences)
        return Cost(*map(sum, zip(*parts, strict=True)))

    @cached_property
    def burden(self) -> float:
        """Its cost, damped within each session, so that a habit outranks one bad afternoon."""
        by_session: dict[str, float] = {}
        for o in self.occurrences:
            cost = max(1, in_calls(o))
            by_session[o.session] = by_session.get(o.session, 0) + cost
        return sum(map(log1p, by_session.values()))

    @property
    def is_of_turns(self) -> bool:
        return 2 * sum(bool(o.turns and not o.calls) for o in self.occurrences) > len(
            self.occurrences
        )

    def within(self, sessions: Container[str]) -> "Tally":
        own = Tally(o for o in self.occurrences if o.session in sessions)
        own.agents = own.agents or self.agents
        return own

    def has_stopped(self, session_starts: Sequence[int]) -> bool:
        """Whether so much work has passed without it that chance is no explanation."""
        first, last = self.occurrences[0].at, self.occurrences[-1].at
        quiet = [start for start in session_starts if start > last]
        if not quiet or max(quiet) - last < _QUIET_DAYS * clock.DAY:
            return False
        during = sum(first < start <= last for start in session_starts) + 1
        # The first and last sessions are affected by definition, so they say nothing of its rate.
        hits = len(self.sessions) - 1
        clean = max(1, during + 1 - hits)
        # A rate that rests on few sessions is uncertain, so each clean one lowers it.
        chance = prod((clean + n) / (hits + clean + n) for n in range(len(quiet)))
        return chance < _CHANCE

    def facts(self, kind: type[Facts], most: int | None = 300) -> list[tuple[Occurrence, Facts]]:
        """The typed record of each of the latest."""
        decode = msgspec.json.Decoder(kind).decode
        return [(o, decode(o.facts)) for o in self.occurrences[most and -most :]]


class Lead(Tally):
    def __init__(
        self,
        kind: str,
        subject: str,
        occurrences: Iterable[Occurrence],
        detail: object = None,  # a typed record of what is common to them
        *,
        once: bool = False,  # worth raising on one occurrence
    ) -> None:
        super().__init__(occurrences)
        self.kind, self.subject, self.detail, self.once = kind, subject, detail, once

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"

    @property
    def is_due(self) -> bool:
        return self.once or self.recurs

    @property
    def needs_a_judge(self) -> bool:
        return self.recurs and self.kind not in _SETTLED

    def only(self, keep: Callable[[Occurrence], bool]) -> "Lead":
        kept = filter(keep, self.occurrences)
        return Lead(self.kind, self.subject, kept, self.detail, once=self.once)


def occurrence_of(event: Event, session: Session, detector: str = "") -> Occurrence:
    """One that cost the turn or the call itself, and no more. A call that went well cost none."""
    turns = int(event.kind != "call")
    calls = int(not turns and (bool(event.error) or event.outcome not in ("ok", "")))
    place = (session.id, session.project, session.agent)
    return Occurrence(*place, detector, "", event.id, event.at, turns, calls, 0, 0, "null")


@dataclass
class History:
    """A stretch of one project's record, as a family sees it."""

    setup: Setup
    sessions: dict[str, Session]
    turns: list[Event]  # what the person typed, their `!` commands included
    calls: Callable[[Matcher], list[Event]]
    signals: dict[str, list[Occurrence]] = field(default_factory=dict)  # by detector

    def occurrence(self, event: Event) -> Occurrence:
        return occurrence_of(event, self.sessions[event.session])

    def by_subject(self, detector: str, *, once: bool = False) -> Iterator[Lead]:
        groups: dict[str, list[Occurrence]] = {}
        for occurrence in self.signals.get(detector, ()):
            groups.setdefault(occurrence.subject, []).append(occurrence)
        return (Lead(detector, subject, found, once=once) for subject, found in groups.items())


class Family(NamedTuple):
    """One general way of finding leads."""

    leads: Callable[[History], Iterable[Lead]]
    # What a lead of each kind is, in words for the judge.
    kinds: dict[str, str]
    # Most of the work is done here, once for each session, and stored.
    signals: Callable[[Transcript], Iterable[Signal]] = lambda _: ()
