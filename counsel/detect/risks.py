"""Things worth raising the first time that they happen."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from counsel.core.events import Event
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.core.prefilter import has_any
from counsel.detect.leads import Family, History, Lead
from counsel.detect.signals import Signal, Transcript

SECRET, DESTRUCTION = "secret", "destruction"
_DESTRUCTIVE = (
    "git reset --hard",
    "git push --force",
    "git clean -fd",
    "git checkout .",
    "git restore .",
    "git stash drop",
    "rm -rf",
)
_CLUES = ("reset", "push", "clean", "checkout", "restore", "stash", "rm")
_SALVAGE = ("git reflog", "git fsck")
_REGRET = regex(
    r"\byou (?:just |have )?(?:deleted|removed|wiped|lost|destroyed|overwrote|erased|nuked)\b"
    r"|\b(?:lost|wiped) (?:all )?(?:my|our) \w+|\b(?:my|our) \w+ (?:is|are) gone\b",
    re.IGNORECASE,
)


class Leak(Struct, frozen=True):
    kind: str
    file: str = ""  # that the agent read it from


def signals(transcript: Transcript) -> Iterator[Signal]:
    yield from _secrets(transcript.events)
    for thread in transcript.threads:
        yield from _destruction(thread)


def _secrets(events: Sequence[Event]) -> Iterator[Signal]:
    for event in events:
        for kind in event.leaks.split():
            leak = Leak(kind, event.path if event.action == "read" else "")
            # Each key is its own matter. One that was recorded with no print goes by its session.
            prints = [mark for mark in event.marks.split() if mark.startswith(f"key:{kind}:")]
            for subject in prints or [f"key:{kind}:{event.session}"]:
                yield Signal(SECRET, subject, event, facts=leak)


def _destruction(events: Sequence[Event]) -> Iterator[Signal]:
    """A command that throws work away, followed by an attempt to get it back."""
    for place, event in enumerate(events):
        if event.kind != "call" or event.outcome != "ok" or event.action not in ("git", "write"):
            continue
        command = event.command
        if not has_any(command, _CLUES):
            continue
        after = events[place + 1 : place + 12]
        said = next((e for e in after if e.is_turn), None)
        near = (e for e in after if has_any(e.command, ("reflog", "fsck")))
        recovery = [e for e in near if any(command_matches(e.command, s) for s in _SALVAGE)]
        if said and _REGRET.search(said.text[:500]):
            recovery.append(said)
        if recovery and (
            form := next((f for f in _DESTRUCTIVE if command_matches(command, f)), "")
        ):
            yield Signal(DESTRUCTION, form, event, recovery)


def leads(history: History) -> Iterator[Lead]:
    yield from history.by_subject(DESTRUCTION, once=True)
    # Keys that first appeared together, as in one file, are dealt with together.
    firsts: set[int] = set()
    taken: set[int] = set()
    for lead in history.by_subject(SECRET, once=True):
        first = lead.occurrences[0].event
        if first not in firsts or not lead.events <= taken:
            firsts, taken = firsts | {first}, taken | lead.events
            yield lead


def keys_among(leads: Sequence[str]) -> set[str]:
    """Those of these leads that stand for one key each."""
    return {lead for lead in leads if re.fullmatch(rf"{SECRET}:key:.+:[0-9a-f]{{4}}", lead)}


FAMILY = Family(
    leads,
    {
        SECRET: "a credential that appeared in a session",
        DESTRUCTION: "a command that threw work away, followed by an attempt to get it back",
    },
    signals,
)
