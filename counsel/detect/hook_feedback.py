"""Hooks that keep sending the agent back, warning or failing. No call shows it."""

from collections.abc import Iterator

from counsel.core.events import Event
from counsel.core.matching.failures import signature
from counsel.core.text import one_line
from counsel.detect.leads import Family
from counsel.detect.signals import Signal, Transcript

HOOK = "hook"


def signals(transcript: Transcript) -> Iterator[Signal]:
    for event in transcript.events:
        if event.kind == "hook":
            yield Signal(HOOK, _subject(event), event, until=event.at + event.millis)


def _subject(event: Event) -> str:
    # A hook that runs a check says something else each time, so its command names it.
    command = one_line(event.hook_command, 100)
    if event.outcome != "failed":
        verb = "blocks" if event.outcome == "blocked" else "warns"
        name = command or signature(event.error or event.text.partition("\n")[0])
        return f"{event.tool.partition(':')[0]} hook {verb}: {name}"
    status = f"exit code {event.exit_code}" if event.exit_code else signature(event.error)
    return f"a hook fails: {command or status}"


FAMILY = Family(
    lambda history: history.by_subject(HOOK),
    {HOOK: "a hook that keeps sending the agent back to work, warning of its calls, or failing"},
    signals,
)
