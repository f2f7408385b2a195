"""The judge's part in the audit: when it is wanted, what it is told, and keeping its marks."""

from typing import Literal

import msgspec

from counsel.core.events import Event
from counsel.remedies.facts import Facts
from counsel.setup.project import SetupFile


class LineProbe(msgspec.Struct):
    """What code is to count, for every part of a rule that holds without conditions. Give each
    command by its start. `run` is what the line says to use, with && between steps, and `before`
    has the commands that must wait for it."""

    run: str = ""
    before: list[str] = []
    never_run: list[str] = []
    never_edit: list[str] = []
    never_in_code: list[str] = []
    never_in_commit_message: list[str] = []


class Marking(msgspec.Struct):
    """Mark the line of `file` that has the words `quote`. `why` is one sentence. "broken",
    "harmful" and "followed" need a `probe`, or `events` from two sessions after the line was
    written. Give the `corrected` words, or the `suggestion` that mends it. "unmarked" takes an
    earlier mark back."""

    file: str
    quote: str
    status: Literal["stale", "harmful", "broken", "not loaded", "conflict", "followed", "unmarked"]
    why: str
    corrected: str = ""
    suggestion: int = 0
    probe: LineProbe | None = None
    events: list[int] = []


def keep(
    facts: Facts, files: list[SetupFile], cited: dict[int, Event], marks: list[Marking]
) -> str:
    return "\n".join(f"{number}. Refused: marks are not kept yet." for number in range(len(marks)))


def is_due(facts: Facts, files: list[SetupFile]) -> bool:
    return False


def note_done(facts: Facts, files: list[SetupFile]) -> None:
    pass


def task(facts: Facts, files: list[SetupFile]) -> str:
    return ""
