"""A proposal is advice that has yet to be verified, from a proof or from the judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from counsel.core.suggestions import Probe, Source
from counsel.detect.leads import Lead, Tally
from counsel.remedies.remedy import Remedy
from counsel.store.signals import Occurrence

_MOST_EVENTS = 500
_SAME = 0.5
_OF_A_FILE = 8  # as much as five sessions with one turn each


@dataclass
class Proposal:
    title: str
    why: str
    remedies: list[Remedy]  # the mildest first
    leads: Sequence[Lead]
    weight: float = 1.0  # how surely the remedy removes the cost
    source: Source = "proven"
    more: Sequence[Occurrence] = ()  # that the judge cited, or its probe found
    matcher: dict[str, object] = field(default_factory=dict)
    cause: str = ""
    cause_rule: str = ""
    stake: str = ""
    judge: str = ""
    judged_at: int = 0
    asks_for: str = ""
    closes: Sequence[str] = ()  # leads that it answers, though it may count none of their events
    quotes: Sequence[tuple[int, str]] = ()  # that the judge chose: an event, and words of it
    file: str = ""  # the key of a fault that only a file shows
    agents: Sequence[str] = ()  # that such a fault bears on

    @cached_property
    def tally(self) -> Tally:
        tally = Tally([*self.more, *(o for lead in self.leads for o in lead.occurrences)])
        tally.agents = tally.agents or list(self.agents)
        return tally

    @property
    def once(self) -> bool:
        return any(lead.once for lead in self.leads)

    @property
    def score(self) -> float:
        return (_OF_A_FILE if self.file else self.tally.burden) * self.weight

    @cached_property
    def probe(self) -> Probe:
        events = [o.event for o in self.tally.occurrences[-_MOST_EVENTS:]]
        return Probe(
            [lead.key for lead in self.leads] + [self.file] * bool(self.file), events, self.matcher
        )

    @property
    def is_of_turns(self) -> bool:
        return self.tally.is_of_turns


def overlap(these: Iterable[int], those: Iterable[int], *, of_both: bool) -> float:
    """The shared part of two sets of events: of both together, or of the smaller.

    Only the stretch that both cover is compared, so newer evidence does not set them apart.
    """
    one, other = set(these), set(those)
    if not (shared := one & other):
        return 0.0
    first, last = max(min(one), min(other)), min(max(one), max(other))
    sizes = [sum(first <= event <= last for event in events) for events in (one, other)]
    if len(shared) < min(len(one), len(other), max(2, min(len(one), len(other)) / 4)):
        return 0.0
    return len(shared) / (sum(sizes) - len(shared) if of_both else min(len(one), len(other)))


def is_same(proposal: Proposal, probe: Probe) -> bool:
    """One call has one cause, but one long prompt can be evidence of several things."""
    if set(proposal.probe.leads) & set(probe.leads):
        return True
    of_both = proposal.is_of_turns and bool(probe.leads)
    return overlap(proposal.probe.events, probe.events, of_both=of_both) >= _SAME


def covers(one: Proposal, other: Proposal) -> bool:
    """The same question, for two proposals from one stretch of time."""
    if set(one.probe.leads) & set(other.probe.leads):
        return True
    these, those = one.tally.events, other.tally.events
    shared = len(these & those)
    return shared > 0 and shared >= _SAME * len(these | those if other.is_of_turns else those)


def leads_of(probe: Probe, leads: Sequence[Lead]) -> list[Lead]:
    """The leads that a probe names or, once those have been renamed, that hold its evidence."""
    if named := [lead for lead in leads if lead.key in probe.leads]:
        return named
    own, last = set(probe.events), max(probe.events, default=0)
    held = ((lead, [event for event in lead.events if event <= last]) for lead in leads)
    return [lead for lead, then in held if 2 * len(own.intersection(then)) > len(then) > 1]
