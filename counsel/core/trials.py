"""What is kept of a trial. It has counts only, and none of the logs' words."""

from dataclasses import dataclass
from typing import Any, Literal

from counsel.core import clock
from counsel.core.text import count

TrialVerdict = Literal["helps", "no effect", "hurts", "unclear"]
# The kinds of remedy that are only words, which an agent is free to ignore.
WORDS = ("rule", "edit", "hint")


@dataclass(frozen=True, slots=True)
class Steps:
    """How the steps of one arm went."""

    mistakes: int = 0
    right: int = 0
    unsettled: int = 0

    @property
    def total(self) -> int:
        return self.mistakes + self.right + self.unsettled

    def as_json(self) -> dict[str, int]:
        counts = {"mistakes": self.mistakes, "right": self.right, "unsettled": self.unsettled}
        return {"steps": self.total} | counts


@dataclass(frozen=True, slots=True)
class Trial:
    verdict: TrialVerdict
    reason: str = ""
    moments: int = 0
    without: Steps = Steps()
    with_fix: Steps = Steps()
    tokens: int = 0
    at: int = 0
    remedy: int = 0  # a hash of the words that were tried
    seen: tuple[int, ...] = ()  # the instances whose moments a judge saw before it worded them

    @property
    def in_words(self) -> str:
        without = f"{self.without.mistakes} of {count(self.without.total, 'step')} without the fix"
        with_fix = f"{self.with_fix.mistakes} of {self.with_fix.total} with it"
        where = f"{count(self.moments, 'moment')}, {clock.day(self.at)}"
        said = f"{self.verdict.capitalize()}: wrong in {without}, and {with_fix} ({where})."
        return f"{said} {self.reason}".strip()

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason or None,
            "moments": self.moments,
            "with": self.with_fix.as_json(),
            "without": self.without.as_json(),
            "tokens": self.tokens,
            "at": clock.iso(self.at),
        }
