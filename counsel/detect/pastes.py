"""Prompts in which the person pasted output that was already in a recording."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.text import ends
from counsel.detect.leads import Family
from counsel.detect.signals import Signal
from counsel.store import terminal
from counsel.store.connection import Store

PASTED = "pasted_output"
_LOOK_BACK = 2 * clock.HOUR
_MOST_COMMANDS = 20
_SHORTEST_LINE = 12
# One line can be a coincidence, unless it is long.
_LEAST_LINES, _LEAST_CHARACTERS = 2, 80
_EACH_END = 200_000


def pasted_output(db: Store, session: Session, events: Sequence[Event]) -> Iterator[Signal]:
    """A signal's evidence is the prompt, and it has no facts: no recorded text reaches a judge."""
    if not terminal.has_recordings(db) or any(e.tool.startswith("mcp__counsel") for e in events):
        return

    @lru_cache(_MOST_COMMANDS)
    def printed_by(number: int) -> set[str]:
        return _lines(ends(terminal.output_of(db, number) or "", _EACH_END, _EACH_END))

    for event in events:
        if event.is_turn and _is_enough(pasted := _lines(event.text)):
            wanted = terminal.Wanted(session.project, since=event.at - _LOOK_BACK, until=event.at)
            commands = terminal.recent_commands(db, wanted, _MOST_COMMANDS)
            if any(_is_enough(pasted & printed_by(command.id)) for command in commands):
                yield Signal(PASTED, "terminal", event, [event])


def _lines(text: str) -> set[str]:
    lines = (" ".join(line.lstrip("> ").split()) for line in text.split("\n"))
    return {line for line in lines if len(line) >= _SHORTEST_LINE and any(map(str.isalpha, line))}


def _is_enough(lines: set[str]) -> bool:
    size = sum(map(len, lines))
    return size >= _LEAST_CHARACTERS or (
        len(lines) >= _LEAST_LINES and size >= _LEAST_CHARACTERS / 2
    )


# Its signals need the store, so whoever keeps them calls `pasted_output`.
FAMILY = Family(
    lambda history: history.by_subject(PASTED),
    {PASTED: "prompts that repeat output which counsel had already recorded in a terminal"},
)
