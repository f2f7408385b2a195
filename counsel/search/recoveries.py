"""What happened between a failure and the same thing working."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from counsel.core.events import Event, Session
from counsel.core.matching.commands import (
    CHECKS,
    action_of,
    step_action,
)
from counsel.core.matching.failures import (
    is_about_a_missing_path,
    is_misuse,
    is_refused_by_the_system,
)
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.core.text import content_words
from counsel.detect.command_forms import culprit, is_shortcut
from counsel.detect.episodes import Episode, signals
from counsel.detect.recoveries import only_looks
from counsel.detect.signals import Transcript, is_edit

OUTSIDE_THE_SANDBOX = "the same command, outside the sandbox"
_IS_ACCESS = regex(r"sign|gpg|auth|permission|connect|resolve host|\.lock", re.IGNORECASE)
_MENDING = regex(r"fix|write|(?:fmt|format)(?!.*check)")


@dataclass(frozen=True, slots=True)
class Recovery:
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


def fix_of(session: Session, failed: Event, later: Sequence[Event]) -> Recovery | None:
    """It reads the counselor's own episode."""
    step = culprit(failed.command, failed.error)
    found = episode_of(session, failed, later)
    worked = next((event for event in later if found and event.id == found.worked), None)
    if found is None or worked is None:
        return None
    worked = _finished(failed, later[: later.index(worked)]) or worked
    was_confined = worked.has("unconfined") and not failed.has("unconfined")
    if was_confined and is_refused_by_the_system(failed.error):
        return Recovery(worked, OUTSIDE_THE_SANDBOX, [], None)
    was_lost = is_misuse(failed.error) or is_about_a_missing_path(failed.error)
    if found.way == "folder" and failed.action in CHECKS and not was_lost:
        return None  # It checked other code there.
    instead = _instead(found, step)
    between = later[: later.index(worked)]
    changes = [event for event in between if _changes_something(event, failed)]
    if step and step_action(step) == "git" and _IS_ACCESS.search(failed.error):
        changes = [e for e in changes if e.command]  # No edit to the code mends that.
    return Recovery(worked, instead, changes, _account(failed, between, changes))


def _instead(found: Episode, step: Step | None) -> str:
    if found.way == "folder":
        where = "the project's root" if found.right == "." else found.right
        return f"the same command, from {where}"
    # A shortcut, or a check of another kind, is shown as what ran and is not recommended.
    if found.way != "form" or is_shortcut(found.right, found.wrong):
        return ""
    jobs = {step_action(step) if step else "", action_of(found.right)}
    return "" if len(jobs) > 1 and jobs <= {*CHECKS} else found.right.strip()


def _finished(failed: Event, between: Sequence[Event]) -> Event | None:
    """A chain is often taken up again at its last step, without those that had gone through."""
    if failed.action != "git":  # In a chain of checks, the last may not be the one that failed.
        return None
    acting = [step.words for step in steps(failed.command) if not only_looks(step)]
    passed = (call for call in between if call.outcome == "ok" and not call.error and acting[1:])
    return next((c for c in passed if acting[-1] in [s.words for s in steps(c.command)]), None)


def _account(failed: Event, between: Sequence[Event], changes: list[Event]) -> Event | None:
    """The reply that has most to do with the failure and with what was done about it."""
    done = (f"{event.command} {project_name(event.path)}" for event in changes[:3])
    about = content_words(" ".join([failed.error, failed.command[:200], *done]))
    replies = [event for event in between if event.kind == "reply"]
    shared = [len(about & content_words(reply.text[:300])) for reply in replies]
    return replies[shared.index(max(shared))] if any(shared) else None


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
    return not only_looks(step)
