"""The friction within one session, in words."""

from collections.abc import Sequence

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.projects import project_name
from counsel.core.text import one_line
from counsel.detect.episodes import Episode
from counsel.detect.excuses import Excuse
from counsel.detect.registry import signals_in
from counsel.detect.signals import Signal, Transcript
from counsel.sessions.story import Friction

# A failing check is ordinary work, and an approval means something only when it recurs.
# So does what is absent.
_NOT_FRICTION = ("check", "approval", "untried", "unrun", "left_failing", "hunt")
_NAMES = {"bypass": "bypassed_hook", "rejected": "refusal", "flooded": "flood", "denied": "sandbox"}
_WORDS = {
    "failure": "A command failed",
    "missing": "A program was not found",
    "tool_failure": "A tool failed",
    "flaky": "A call failed, then worked unchanged",
    "sandbox": "A call was not permitted",
    "blocked": "A hook blocked a call",
    "hook": "A hook objected or failed",
    "empty": "A test command ran no tests",
    "refusal": "You refused a call",
    "flood": "A passing check flooded the context",
    "bypassed_hook": "A safeguard was switched off",
    "destruction": "A destructive command ran",
    "secret": "A secret was exposed",
    "excuse": "The agent waved a problem off",
    "clean_up": "Leftovers had to be cleaned up",
    "pasted_output": "You pasted a terminal's output",
}


def in_words(kind: str) -> str:
    return _WORDS.get(kind) or kind.replace("_", " ").capitalize()


def friction_in(session: Session, events: Sequence[Event]) -> list[Friction]:
    found = (s for s in signals_in(Transcript(session, events)) if s.detector not in _NOT_FRICTION)
    return [_friction(signal) for signal in sorted(found, key=lambda signal: signal.event.at)]


def _friction(signal: Signal) -> Friction:
    event, name = signal.event, _name(signal)
    subject = event.command or project_name(event.path) or event.tool or event.text
    detail = " → ".join(filter(None, [one_line(subject, 70), one_line(event.error, 90)]))
    if isinstance(signal.facts, Excuse):
        detail = f"“{one_line(signal.facts.said, 260)}”"
    wasted = sum(lost.kind == "call" for lost in signal.wasted)
    return Friction(name, f"{in_words(name)}: {detail}", event.id, clock.iso(event.at), wasted)


def _name(signal: Signal) -> str:
    episode = signal.facts
    if not isinstance(episode, Episode):
        return _NAMES.get(signal.detector, signal.detector)
    if episode.trouble != "failed":
        return _NAMES.get(episode.trouble, episode.trouble)
    if episode.way == "retry":
        return "flaky"
    if not signal.event.command:
        return "tool_failure"
    return "missing" if "command not found" in episode.error else "failure"
