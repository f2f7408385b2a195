"""Active time: the intervals in which something was happening, in epoch seconds."""

import json
from collections.abc import Iterable
from operator import sub

from counsel.core.events import SHELL, Event

Span = tuple[int, int]
# A longer silence is someone doing something else.
_IDLE_SECONDS = 300
# An agent's command that took longer was most likely waiting for permission.
_LONGEST_COMMAND_MILLIS = 900_000


def span_of(event: Event) -> Span:
    ran = event.tool == SHELL and event.millis <= _LONGEST_COMMAND_MILLIS
    end = event.at + event.millis if ran else event.at
    return event.at // 1000, end // 1000


def active(moments: Iterable[Span]) -> list[Span]:
    """Join what follows closely."""
    return merged(moments, _IDLE_SECONDS)


def merged(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if not result or start > result[-1][1] + gap:
            result.append((start, end))
        elif end > result[-1][1]:
            result[-1] = (result[-1][0], end)
    return result


def packed(spans: Iterable[Span]) -> str:
    """Text that SQL can join, unless it is empty, to more of the same with a space."""
    return " ".join([f"{start} {end}" for start, end in merged(spans)])


def unpacked(text: str) -> Iterable[Span]:
    edges = map(int, text.split())
    return zip(edges, edges, strict=True)


def seconds_in(text: str) -> int:
    """The length of packed spans. Time that overlaps counts once."""
    edges: list[int] = json.loads(f"[{text.replace(' ', ',')}]")
    # With starts and ends sorted apart, a gap is a start that comes after the end before it.
    starts, ends = sorted(edges[::2]), sorted(edges[1::2])
    gaps = sum([gap for gap in map(sub, starts[1:], ends) if gap > 0])
    return ends[-1] - starts[0] - gaps if edges else 0
