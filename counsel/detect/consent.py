"""What the person keeps refusing, and what they keep having to approve."""

from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, READ_ONLY_GIT, action_of, main_step, stem
from counsel.core.matching.shell import steps
from counsel.detect.signals import Signal


def refusals(events: Sequence[Event]) -> Iterator[Signal]:
    """Rejections and interrupts of one command. A refused edit or plan is about its content."""
    for place, event in enumerate(events):
        if event.outcome not in ("rejected", "stopped"):
            continue
        step = main_step(event.command)
        if step is None and not (event.tool.startswith("mcp__") or event.action == "web"):
            continue
        # Saying no to one call also cancels those that were sent with it.
        if place and events[place - 1].outcome in ("rejected", "stopped"):
            continue
        what = stem(step) if step else event.tool
        said = next((e for e in events[place + 1 : place + 4] if e.is_turn), None)
        facts = {"what": what} | ({"wrong": what} if step else {})
        if said and said.kind == "feedback":
            facts["reason"] = said.text
        yield Signal("refusal", what, event, [event, said] if said else [event], facts)


def approvals(events: Sequence[Event]) -> Iterator[Signal]:
    """Safe commands approved by hand. Never a bare interpreter, which could run anything."""
    for event in events:
        if not event.has("approved") or not (step := main_step(event.command)):
            continue
        name = stem(step)
        alone = all(other is step or other.is_filter for other in steps(event.command))
        # The stem alone must be a check: `python` is not, though `python test_x.py` is.
        is_check = action_of(name) in CHECKS and name != "make"
        if alone and (is_check or name in READ_ONLY_GIT):
            yield Signal("approval", name, event, [event], {"command": name})
