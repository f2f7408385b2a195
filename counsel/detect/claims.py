"""Work that is called finished without being shown to be."""

import re
from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, is_source, main_step, stem, step_action
from counsel.core.matching.failures import check_ran
from counsel.core.matching.shell import steps
from counsel.detect.signals import Signal, calls_in, is_edit
from counsel.detect.variants import got_going

_CLAIM = re.compile(
    r"^\W*(?:all )?(?:done|fixed|finished|implemented)\b"
    r"|\b(?:tests?|checks?) (?:now |all |are )*pass"
    r"|\b(?:is|are|been|I've|have) (?:now |all )?(?:fixed|done|complete|implemented|resolved)\b"
    r"|\b(?:everything|it) (?:now )?(?:works|passes)\b|\ball green\b|\bnow works\b",
    re.IGNORECASE | re.MULTILINE,
)
_CAVEAT = re.compile(
    r"\b(?:still fail|fail(?:s|ed|ing|ures?)\b(?<!0 failed)(?<!no failures)|pre-?existing|unrelated"
    r"|remaining|could ?n[o']t|unable|not (?:yet )?(?:run|tested|verified)"
    r"|(?:did|have)n't (?:run|test)|untested|except)",
    re.IGNORECASE,
)


def closing_replies(events: Sequence[Event]) -> set[int]:
    """The places of the replies with which the agent handed back to the person."""
    return {
        place
        for place, event in enumerate(events)
        if event.kind == "reply"
        and not event.actor
        and (place + 1 == len(events) or events[place + 1].kind in ("prompt", "slash"))
    }


def _claims_success(reply: Event) -> bool:
    return bool(_CLAIM.search(reply.text[:1500])) and not _CAVEAT.search(reply.text[:4000])


def is_commit(event: Event) -> bool:
    return "commit" in event.command and any(
        "git" in step.words[:2] and "commit" in step.words[1:5] for step in steps(event.command)
    )


def false_done(events: Sequence[Event]) -> Iterator[Signal]:
    """A claim of success while the last check of that turn had failed."""
    closing = closing_replies(events)
    failing: Event | None = None
    for place, event in enumerate(events):
        if event.action in CHECKS and event.kind == "call" and got_going(event):
            # A linter that passes says nothing about the tests that failed.
            if event.outcome == "failed":
                failing = event
            elif failing and event.action in ("test", *map(step_action, steps(failing.command))):
                failing = None
        elif event.is_turn or (failing and event.outcome == "ok" and is_commit(event)):
            failing = None
        elif failing and place in closing and _claims_success(event):
            step = main_step(failing.command)
            facts = {"check": stem(step)} if step else {}
            yield Signal("false_done", "", event, events[place + 1 : place + 2], facts)


def unverified(events: Sequence[Event]) -> Iterator[Signal]:
    """Source that was edited after anything last ran, and then committed or called done."""
    closing = closing_replies(events)
    unchecked = False
    claim: Event | None = None
    for place, event in enumerate(events):
        if is_edit(event) and is_source(event.path):
            unchecked = True
        elif not unchecked:
            continue
        elif event.command and event.action in (*CHECKS, "command", "web"):
            unchecked, claim = False, None
        elif is_commit(event) and event.outcome == "ok":
            # A commit hook may have run the checks, here or out of sight in the background.
            hooked = event.size > 1000 or "background" in event.output or _ran_hook(event.output)
            if not hooked:
                yield Signal("unverified", "", event)
            unchecked, claim = False, None
        elif place in closing and _claims_success(event):
            claim = event
    if claim:
        yield Signal("unverified", "", claim)


def _ran_hook(output: str) -> bool:
    return check_ran(re.sub(r"\d+ files? changed", "", output)) or "Passed" in output


def weakened_checks(events: Sequence[Event]) -> Iterator[Signal]:
    """A check is switched off straight after it failed."""
    calls = calls_in(events)
    for place, call in enumerate(calls):
        bypasses = "--no-verify" in call.command and any(
            "--no-verify" in step.words for step in steps(call.command)
        )
        if call.outcome != "ok" or not (bypasses or call.has("skips_test")):
            continue
        recent = calls[max(0, place - 4) : place]
        if any(e.outcome == "failed" and e.action in (*CHECKS, "git") for e in recent):
            verb = "commit" if is_commit(call) else "push"
            facts = {"wrong": f"git {verb} --no-verify"} if bypasses else {}
            yield Signal("bypassed_hook" if bypasses else "skipped_test", "", call, facts=facts)
