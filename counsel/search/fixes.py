"""What happened between a failure and the same thing working."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from counsel.core.checks import runs_on
from counsel.core.events import Event, Session
from counsel.core.matching.commands import LOOKS, READ_ONLY_GIT, stem, step_action
from counsel.core.matching.failures import (
    is_about_a_missing_path,
    is_misuse,
    is_refused_by_the_system,
)
from counsel.core.matching.shell import Step, steps
from counsel.core.projects import project_name
from counsel.core.text import content_words
from counsel.detect.episodes import Episode, signals
from counsel.detect.forms import culprit, is_shortcut
from counsel.detect.leads import Transcript
from counsel.detect.signals import is_edit

OUTSIDE_THE_SANDBOX = "the same command, outside the sandbox"
_MENDING = re.compile(r"fix|write|(?:fmt|format)(?!.*check)")


@dataclass(frozen=True, slots=True)
class Fix:
    worked: Event
    instead: str  # the form that worked, when the command itself had to change
    changes: list[Event]  # the edits and commands in between
    said: Event | None  # the agent's account of the cause


def episode_of(session: Session, failed: Event, later: Sequence[Event] = ()) -> Episode | None:
    """None for a failure that is harmless, such as a search that finds nothing."""
    # What the person ran in a terminal is read as an agent's calls are.
    calls = [replace(e, kind="call") if e.kind == "shell" else e for e in (failed, *later)]
    first = next(signals(Transcript(session, calls)), None)
    is_own = first is not None and first.event.id == failed.id
    return first.facts if first and is_own and isinstance(first.facts, Episode) else None


def fix_of(session: Session, failed: Event, later: Sequence[Event]) -> Fix | None:
    """It reads the counselor's own episode, among the later calls that could prove a fix."""
    step = culprit(failed.command, failed.error)
    found = episode_of(session, failed, [e for e in later if not _misleads(failed, step, e)])
    worked = next((event for event in later if found and event.id == found.worked), None)
    if found is None or worked is None:
        return None
    was_confined = worked.has("unconfined") and not failed.has("unconfined")
    if was_confined and is_refused_by_the_system(failed.error):
        return Fix(worked, OUTSIDE_THE_SANDBOX, [], None)
    instead = found.right if found.way == "form" else ""
    if found.way == "folder":
        instead = f"cd {found.right} && {found.wrong}"
    if is_shortcut(instead, found.wrong):  # It is shown as what ran, and not recommended.
        instead = ""
    between = later[: later.index(worked)]
    changes = [event for event in between if _changes_something(event, failed)]
    return Fix(worked, instead, changes, _account(failed, between, changes))


def _misleads(failed: Event, step: Step | None, call: Event) -> bool:
    """Whether it would pass for the failed command working, without showing that it does."""
    if step is None or not call.command:
        return False
    # Another failure shows progress only where the command could not even start before.
    if call.outcome == "failed" and not is_misuse(failed.error):
        return True
    others = steps(call.command)
    if all(map(_only_looks, others)):
        return not all(map(_only_looks, steps(failed.command)))
    same = [other for other in others if stem(other) == stem(step)]
    if step_action(step) != "test" or not same or is_misuse(failed.error):
        return False
    has_moved = any(other.program == "cd" for other in (*others, *steps(failed.command)))
    is_narrower = not has_moved and not any(runs_on(o, step, wholly=True) for o in same)
    return is_narrower and not is_about_a_missing_path(failed.error)


def _account(failed: Event, between: Sequence[Event], changes: list[Event]) -> Event | None:
    """The reply that has most to do with the failure and with what was done about it."""
    done = (f"{event.command} {project_name(event.path)}" for event in changes[:3])
    about = content_words(" ".join([failed.error, failed.command[:200], *done]))
    replies = [event for event in between if event.kind == "reply"]
    shared = [len(about & content_words(reply.text[:300])) for reply in replies]
    return replies[shared.index(max(shared))] if any(shared) else None


def _only_looks(step: Step) -> bool:
    return step_action(step) in (*LOOKS, "web") or stem(step) in READ_ONLY_GIT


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
