"""Things worth raising the first time that they happen."""

import re
from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.matchers import command_matches
from counsel.detect.signals import Signal

_DESTRUCTIVE = (
    "git reset --hard",
    "git push --force",
    "git push -f",
    "git clean -fd",
    "git clean -fdx",
    "git checkout .",
    "git restore .",
    "git stash drop",
    "rm -rf",
)
_SALVAGE = ("git reflog", "git fsck")
_REGRET = re.compile(
    r"\byou (?:just |have )?(?:deleted|removed|wiped|lost|destroyed|overwrote|erased|nuked)\b"
    r"|\b(?:lost|wiped) (?:all )?(?:my|our) \w+|\b(?:my|our) \w+ (?:is|are) gone\b",
    re.IGNORECASE,
)


def secrets(events: Sequence[Event]) -> Iterator[Signal]:
    for event in events:
        for kind in event.leaks.split():
            facts = {"kind": kind}
            if event.action == "read" and event.path:
                facts["file"] = event.path
            yield Signal("secret", kind, event, facts=facts)


def destruction(events: Sequence[Event]) -> Iterator[Signal]:
    """A command that throws work away, followed by an attempt to get it back."""
    for place, event in enumerate(events):
        if event.kind != "call" or event.outcome != "ok" or event.action not in ("git", "write"):
            continue
        possible = (form for form in _DESTRUCTIVE if form.rpartition(" ")[2] in event.text)
        if not (form := next((f for f in possible if command_matches(event.command, f)), "")):
            continue
        after = events[place + 1 : place + 12]
        said = next((e for e in after if e.is_turn), None)
        recovery = [e for e in after if any(command_matches(e.command, s) for s in _SALVAGE)]
        if said and _REGRET.search(said.text[:500]):
            recovery.append(said)
        if recovery:
            yield Signal("destruction", form, event, recovery, {"wrong": form})
