"""What happened between a failure and the same thing working."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, READ_ONLY_GIT, stem, step_action
from counsel.core.matching.shell import Step, steps
from counsel.core.projects import project_name
from counsel.core.text import content_words
from counsel.detect.signals import is_edit, signature
from counsel.detect.variants import culprit, got_going, recovery

_LOOKING = ("read", "search", "discover", "web", "")
_MENDING = re.compile(r"fix|write|(?:fmt|format)(?!.*check)")
# A different command stands in for the failed one only if it comes soon.
_VARIANT_REACH = 8


@dataclass(frozen=True, slots=True)
class Fix:
    worked: Event
    instead: str  # the form that worked, when the command itself had to change
    changes: list[Event]  # the edits and commands in between
    said: Event | None  # the agent's account of the cause


def fix_of(failed: Event, later: Sequence[Event]) -> Fix | None:
    found = _command_again(failed, later) if failed.command else _tool_again(failed, later)
    if found is None:
        return None
    worked, instead = found
    between = later[: later.index(worked)]
    changes = [event for event in between if _changes_something(event, failed)]
    return Fix(worked, instead, changes, _account(failed, between, changes))


def _account(failed: Event, between: Sequence[Event], changes: list[Event]) -> Event | None:
    """The reply that has most to do with the failure and with what was done about it."""
    done = (f"{event.command} {project_name(event.path)}" for event in changes[:3])
    about = content_words(" ".join([failed.error, failed.command[:200], *done]))
    replies = [event for event in between if event.kind == "reply"]
    shared = [len(about & content_words(reply.text[:300])) for reply in replies]
    return replies[shared.index(max(shared))] if any(shared) else None


def _failed_step(failed: Event) -> Step | None:
    """In a chain, a step that only looks is to blame only if the error names it."""
    step = culprit(failed)
    if step and _only_looks(step) and step.program not in failed.error:
        return next((other for other in steps(failed.command) if not _only_looks(other)), step)
    return step


def _only_looks(step: Step) -> bool:
    return step_action(step) in _LOOKING or stem(step) in READ_ONLY_GIT


def _command_again(failed: Event, later: Sequence[Event]) -> tuple[Event, str] | None:
    if (step := _failed_step(failed)) is None:
        return None
    commands = [event for event in later if event.command]
    for place, event in enumerate(commands):
        is_a_look = all(map(_only_looks, steps(event.command))) and not _only_looks(step)
        if is_a_look or not _is_past(failed, event):
            continue
        found = recovery(failed, step, [event])
        if found and found.wrong == found.right:
            return event, ""
        if found and place < _VARIANT_REACH:
            return event, found.right
        if any(_covers(failed, step, other) for other in steps(event.command)):
            return event, ""
    return None


def _is_past(failed: Event, event: Event) -> bool:
    """A check that could not start is mended once it runs; one that ran, once it passes."""
    if event.outcome == "ok":
        return not (failed.error and failed.error in event.output)
    is_new = signature(event.error) != signature(failed.error)
    return is_new and got_going(event) and not got_going(failed)


def _covers(failed: Event, step: Step, other: Step) -> bool:
    """The whole suite covers one test, but one test says nothing about another."""
    if stem(step) != stem(other):
        return False
    if failed.action in CHECKS:
        return {word for word in other.words if word[0] != "-"} <= set(step.words)
    return failed.action == "git" and stem(step) not in READ_ONLY_GIT


def _tool_again(failed: Event, later: Sequence[Event]) -> tuple[Event, str] | None:
    wanted = (failed.tool, failed.path, "ok")
    return next(((e, "") for e in later if (e.tool, e.path, e.outcome) == wanted), None)


def _changes_something(event: Event, failed: Event) -> bool:
    if not event.command:
        is_reread = event.path == failed.path != "" and event.outcome == "ok"
        return is_edit(event) or is_reread
    # A person's own `!` command in a session has no recorded outcome.
    ran = event.outcome == "ok" or (event.kind == "shell" and not event.outcome)
    return ran and any(map(_acts, steps(event.command)))


def _acts(step: Step) -> bool:
    if step_action(step) in ("test", "check"):
        return bool(_MENDING.search(" ".join(step.words)))
    return not _only_looks(step)
