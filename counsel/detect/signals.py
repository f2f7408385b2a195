"""A signal is one occurrence of friction. Enough of them, across sessions, make a finding."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from counsel.core.clock import MINUTE
from counsel.core.events import Event

_LONGEST_DETOUR = 10 * MINUTE
_VARYING = re.compile(r"(?<!\w)[~.]?/[^\s'\":,)]+|\b[0-9a-f]{7,}\b|\d+")


@dataclass(slots=True)
class Signal:
    detector: str  # its entry in the playbook
    subject: str  # what makes two occurrences the same thing
    event: Event  # the evidence
    wasted: Sequence[Event] = ()  # the calls and turns that it cost
    facts: dict[str, str] = field(default_factory=dict)  # for the playbook's wording
    until: int = 0  # when work resumed

    @property
    def millis(self) -> int:
        """Capped, because a long gap is someone at lunch."""
        calls = sum(event.millis for event in self.wasted if event.outcome in ("ok", "failed"))
        return min(max(self.until - self.event.at, calls), _LONGEST_DETOUR)


Detector = Callable[[Sequence[Event]], Iterable[Signal]]


def signature(error: str) -> str:
    """An error without the paths and numbers that differ each time."""
    return " ".join(_VARYING.sub("#", error).lower().split())[:120]


def calls_in(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.kind == "call" and event.outcome != "cancelled"]


def is_edit(event: Event) -> bool:
    return event.action == "write" and event.outcome == "ok"
