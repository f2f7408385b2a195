"""What happened between a failure and the same thing working."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from counsel.core.events import Event, Session
from counsel.core.matching.commands import LOOKS, READ_ONLY_GIT, stem, step_action
from counsel.core.matching.shell import Step, steps
from counsel.core.projects import project_name
from counsel.core.text import content_words
from counsel.detect.episodes import Episode, signals
from counsel.detect.forms import is_shortcut
from counsel.detect.leads import Transcript
from counsel.detect.signals import is_edit

_MENDING = re.compile(r"fix|write|(?:fmt|format)(?!.*check)")


@dataclass(frozen=True, slots=True)
class Fix:
    worked: Event
    instead: str  # the form that worked, when the command itself had to change
    changes: list[Event]  # the edits and commands in between
    said: Event | None  # the agent's account of the cause


def episode_of(session: Session, failed: Event, later: Sequence[Event] = ()) -> Episode | None:
    """None for a failure that is harmless, such as a search that finds nothing."""
    first = next(signals(Transcript(session, [failed, *later])), None)
    is_own = first is not None and first.event is failed
    return first.facts if first and is_own and isinstance(first.facts, Episode) else None


def fix_of(session: Session, failed: Event, later: Sequence[Event]) -> Fix | None:
    """It reads the counselor's own episode, so the two cannot disagree."""
    found = episode_of(session, failed, later)
    worked = next((event for event in later if found and event.id == found.worked), None)
    if found is None or worked is None or not _does_the_job(failed, worked):
        return None
    instead = found.right if found.way == "form" else ""
    if found.way == "folder":
        instead = f"cd {found.right} && {found.wrong}"
    if is_shortcut(instead, found.wrong):  # It is shown as what ran, and not recommended.
        instead = ""
    between = later[: later.index(worked)]
    changes = [event for event in between if _changes_something(event, failed)]
    return Fix(worked, instead, changes, _account(failed, between, changes))


def _does_the_job(failed: Event, worked: Event) -> bool:
    """A command that only looks proves nothing about one that did more."""
    return all(map(_only_looks, steps(failed.command))) or not all(
        map(_only_looks, steps(worked.command))
    )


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
