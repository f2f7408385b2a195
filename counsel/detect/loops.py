"""Going round in circles within a session."""

import re
from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.commands import main_step, stem, step_action
from counsel.core.matching.shell import steps
from counsel.detect.signals import Signal, calls_in, is_edit, signature
from counsel.detect.variants import got_going

_THRASH_CYCLES = 4
_LINTER = re.compile(r"lint|fmt|format|ruff|biome|prettier|black|isort|clippy|rubocop|flake8")
_FIXER = re.compile(r"fix\b|--write\b|\b(?:fmt|format|black|isort)\b(?!.*(?:check|diff))")
_EDIT_MISSED = re.compile(r"String to replace not found|Failed to find expected lines")


def retries(events: Sequence[Event]) -> Iterator[Signal]:
    """The same call, failing the same way, with nothing changed in between."""
    failed: set[tuple[str, ...]] = set()
    for event in events:
        changes_things = event.outcome == "ok" and event.action not in (
            "read",
            "search",
            "discover",
        )
        if event.is_turn or changes_things:
            failed.clear()
        elif event.outcome == "failed" and event.error and event.action != "write":
            attempt = (event.tool, event.text, event.path, signature(event.error))
            if attempt in failed:
                yield Signal("retry", "", event, [event])
            failed.add(attempt)


def thrash(events: Sequence[Event]) -> Iterator[Signal]:
    """Edit after edit, and the same test still fails with the same error."""
    attempts: list[Event] = []
    last, cycles, edited = ("", ""), 0, False
    for call in calls_in(events):
        attempts.append(call)
        edited = edited or is_edit(call)
        if call.action != "test" or not (step := main_step(call.command)):
            continue
        result = (stem(step), signature(call.error))
        if call.outcome != "failed" or result != last:
            attempts, cycles = [], 0
        elif edited and (cycles := cycles + 1) == _THRASH_CYCLES - 1:
            yield Signal("thrash", "", call, list(attempts), {"check": result[0]})
        last, edited = result, False


def lint_round_trips(events: Sequence[Event]) -> Iterator[Signal]:
    """A linter fails, something is fixed, and it passes."""
    trip: list[Event] = []
    linter = fixer = ""
    for call in calls_in(events):
        checks, fixes = _lint_steps(call.command) if call.action in ("check", "test") else ("", "")
        if not trip:
            if checks and call.action == "check" and call.outcome == "failed" and got_going(call):
                trip, linter, fixer = [call], checks, ""
            continue
        fixer = fixes or fixer
        if call.outcome == "ok" and (checks or fixes):
            by_hand = any(map(is_edit, trip))
            facts = {"linter": linter} | ({"fixer": fixer} if fixer and not by_hand else {})
            if fixer or by_hand:
                yield Signal("lint", "", trip[0], trip[:6], facts, call.at)
            trip = []
        else:
            trip.append(call)


def _lint_steps(command: str) -> tuple[str, str]:
    """The linter that a command runs, and the fixer."""
    checks = fixes = ""
    for step in steps(command):
        name = stem(step)
        if step_action(step) == "check" and _LINTER.search(name):
            flags = [word for word in step.words if word in ("--fix", "--write")]
            if _FIXER.search(" ".join(step.words)):
                fixes = " ".join(step.words if len(step.words) < 6 else [name, *flags])
            else:
                checks = name
    return checks, fixes


def missed_edits(events: Sequence[Event]) -> Iterator[Signal]:
    """Edits whose text was not in the file, where the cause shows in that text."""
    calls = calls_in(events)
    for place, call in enumerate(calls):
        if call.outcome != "failed" or not _EDIT_MISSED.search(call.error):
            continue
        sought = call.output.partition("\n")[2].removeprefix("String: ")
        if "\n\t" not in f"\n{sought}":
            continue
        # The detour ends at the next attempt on that file, which counts for itself if it fails.
        detour, until = [call], 0
        for later in calls[place + 1 : place + 6]:
            if later.action == "write":
                until = later.at
                break
            if later.path == call.path or call.path in later.text:
                detour.append(later)
        yield Signal("tab_edits", "", call, detour, until=until)
