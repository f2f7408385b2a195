"""A check whose last run failed, after which the agent committed, pushed or stopped."""

from collections.abc import Iterator
from typing import NamedTuple

from counsel.core.checks import Reach, reach_of
from counsel.core.events import Event
from counsel.core.matching.commands import step_action
from counsel.core.matching.shell import Step, steps
from counsel.detect.command_forms import culprit
from counsel.detect.leads import Family
from counsel.detect.recoveries import folder_of, got_going
from counsel.detect.signals import Signal, Transcript, is_commit, is_edit

LEFT_FAILING = "left_failing"
_SUBJECTS = {"test": "tests are left failing", "check": "a linter or type check is left failing"}


class _Red(NamedTuple):
    call: Event
    step: Step
    edits: int  # how many the session had made by then


def signals(transcript: Transcript) -> Iterator[Signal]:
    """The evidence is the run that failed. It was ordinary work, so it is not counted as waste."""
    red: dict[str, _Red] = {}
    edits, has_spoken = 0, False
    for event in transcript.events:
        is_over = event.is_turn and has_spoken and not event.has("queued")
        if event.kind == "call":
            edits += is_edit(event)
            _follow(event, red, edits)
            is_over = event.outcome == "ok" and _ships(event)
        if not event.actor and event.kind != "hook":
            has_spoken = event.kind == "reply"
        if is_over:
            # To report a failure is the job of a session that has changed nothing.
            yield from _left(red) if edits else ()
            red.clear()
    if edits and has_spoken:
        yield from _left(red)


def _follow(call: Event, red: dict[str, _Red], edits: int) -> None:
    if call.action not in _SUBJECTS or call.has("background"):
        return
    if call.outcome == "failed" and got_going(call):
        if (step := culprit(call.command, call.error)) and step_action(step) in _SUBJECTS:
            red[step_action(step)] = _Red(call, step, edits)
    elif call.outcome == "ok" and not call.has("empty"):
        for step in steps(call.command):
            # A pass of other tests says nothing, unless the code has changed since.
            was = red.get(action := step_action(step))
            if was and (edits > was.edits or _reach(call, step).takes_in(_reach(*was[:2]))):
                del red[action]


def _reach(call: Event, step: Step) -> Reach:
    return reach_of(step, folder_of(call, step))


def _ships(call: Event) -> bool:
    pushes = "push" in call.command and any(
        step.words[:2] == ["git", "push"] for step in steps(call.command)
    )
    return pushes or is_commit(call)


def _left(red: dict[str, _Red]) -> list[Signal]:
    return [Signal(LEFT_FAILING, _SUBJECTS[action], was.call) for action, was in red.items()]


FAMILY = Family(
    lambda history: history.by_subject(LEFT_FAILING),
    {
        LEFT_FAILING: "the last run of a check failed, and the agent then committed, pushed or "
        "stopped; each occurrence is that run"
    },
    signals,
)
