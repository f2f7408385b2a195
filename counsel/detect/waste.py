"""Calls that fill the agent's context and teach it nothing."""

from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, main_step, stem
from counsel.core.projects import project_name
from counsel.detect.signals import Signal, calls_in

_FLOOD_CHARACTERS = 20_000
_NO_SUCH_FILE = ("File does not exist", "Path does not exist")


def floods(events: Sequence[Event]) -> Iterator[Signal]:
    """A check that passes, and says so at great length."""
    for event in events:
        is_flood = event.size >= _FLOOD_CHARACTERS and event.outcome == "ok"
        if is_flood and event.action in CHECKS and (step := main_step(event.command)):
            yield Signal("flood", stem(step), event, facts={"command": stem(step)})


def guessed_paths(events: Sequence[Event]) -> Iterator[Signal]:
    """A file looked for where it is not, and then found under the same name elsewhere."""
    calls = calls_in(events)
    for place, call in enumerate(calls):
        if call.outcome != "failed" or not call.error.startswith(_NO_SUCH_FILE):
            continue
        name, later = project_name(call.path), calls[place + 1 : place + 7]
        for step, found in enumerate(later):
            if found.outcome == "ok" and found.path != call.path and found.path.endswith(name):
                facts = {"guess": call.path, "place": found.path}
                yield Signal("guessed_path", name, call, [call, *later[:step]], facts, found.at)
                break
