"""Calls that get round a safeguard, and safe ones that the person keeps having to approve."""

from collections.abc import Iterator

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, READ_ONLY_GIT, action_of, main_step, stem
from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.core.prefilter import has_any
from counsel.detect.leads import Family, History, Lead
from counsel.detect.signals import Signal, Transcript

APPROVAL, BYPASS = "approval", "bypass"
_BYPASSES = regex(r"--no-verify\b|--no-gpg-sign|--admin\b|HUSKY=0|\bSKIP=")
_CLUES = ("--no-verify", "--no-gpg-sign", "--admin", "HUSKY=0", "SKIP=")


def signals(transcript: Transcript) -> Iterator[Signal]:
    for call in transcript.events:
        if call.kind != "call" or not call.command:
            continue
        if call.has("approved") and (name := _safe_form(call)):
            yield Signal(APPROVAL, name, call, [call])
        if call.outcome == "ok" and has_any(call.command, _CLUES):
            for step in steps(call.command):
                if found := next(filter(None, map(_BYPASSES.match, step.lead + step.words)), None):
                    yield Signal(BYPASS, f"{stem(step)} {found[0]}", call)


def _safe_form(call: Event) -> str:
    step = main_step(call.command)
    if step is None or not all(other is step or other.is_filter for other in steps(call.command)):
        return ""
    return stem(step) if is_safe_to_allow(stem(step)) else ""


def is_safe_to_allow(form: str) -> bool:
    """The form alone must be a check: `python` is not, though `python test_x.py` is."""
    return (action_of(form) in CHECKS and form != "make") or form in READ_ONLY_GIT


def leads(history: History) -> Iterator[Lead]:
    yield from history.by_subject(APPROVAL)
    yield from history.by_subject(BYPASS)


FAMILY = Family(
    leads,
    {
        APPROVAL: "a safe command that the person approves by hand each time",
        BYPASS: "calls that switch a safeguard off",
    },
    signals,
)
