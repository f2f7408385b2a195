"""What the judge's tools have in common."""

from collections.abc import Iterable

import msgspec

from counsel.judge.messages import bytes_in
from counsel.judge.view import View

LONGEST_RESULT = 50_000  # Past 60,000 characters, a client shows its model only a preview.


class RefusalError(Exception):
    """Each argument is a reason, for the judge."""


class LookUpTool(msgspec.Struct, forbid_unknown_fields=True):
    """The arguments of a tool that only shows something. The judge is told its docstring."""

    def answer(self, view: View, room: int) -> str:
        raise NotImplementedError


def fitted(lines: Iterable[str], room: int) -> tuple[list[str], int]:
    """The whole lines that fit, and how many more there are."""
    every = list(lines)
    kept = [line for line in every if (room := room - bytes_in(line) - 1) >= 0]
    return kept, len(every) - len(kept)
