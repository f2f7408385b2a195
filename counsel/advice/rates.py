"""Whether a rate has really dropped, allowing for bursts and for being asked every day.

Occurrences come in bursts within a session, so the test counts affected sessions. If nothing
changed, each affected session falls after the fix with a probability equal to that period's share
of the activity, which gives an exact binomial test. The share is the smaller of its share of
sessions and of opportunities, so that neither shorter nor longer sessions look like a cure.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, lgamma, log

from counsel.core.suggestions import Period

# Below 5%, because the question is asked again after every sweep.
LEVEL = 0.025
# A drop has to be at least this deep to count.
MEANINGFUL_RATIO = 0.5
# Enough activity to have seen a drop: this many affected sessions were due.
EXPECTED_TO_JUDGE = 8
Moments = Sequence[tuple[str, int]]  # session and time


def period(sessions: Sequence[tuple[int, int]]) -> Period:
    """Sum up (opportunities, occurrences) for each session that had either."""
    active = [(max(chances, hits), hits) for chances, hits in sessions if chances or hits]
    return Period(
        len(active),
        sum(hits > 0 for _, hits in active),
        sum(chances for chances, _ in active),
        sum(hits for _, hits in active),
    )


def period_of(chances: Moments, hits: Moments) -> Period:
    had, hit = (Counter(session for session, _ in moments) for moments in (chances, hits))
    return period([(had[session], hit[session]) for session in had | hit])


@dataclass(frozen=True, slots=True)
class RateChange:
    before: Period
    after: Period

    @property
    def exposure(self) -> float:
        """Activity after the fix, for each unit of it before."""
        before, after = self.before, self.after
        if not before.sessions:
            return 0.0
        return min(after.sessions / before.sessions, after.chances / before.chances)

    @property
    def expected(self) -> float:
        """Affected sessions that were due after the fix, had nothing changed."""
        return self.before.affected * self.exposure

    @property
    def dropped(self) -> bool:
        if not self.expected or self.after.affected > MEANINGFUL_RATIO * self.expected:
            return False
        share = self.exposure / (1 + self.exposure)
        return _at_most(self.after.affected, self._affected, share) <= LEVEL

    @property
    def unchanged(self) -> bool:
        """There was enough activity to see a drop, and there is no sign of one."""
        enough = self.expected >= EXPECTED_TO_JUDGE or self.after.affected >= EXPECTED_TO_JUDGE
        return (
            enough and self.expected > 0 and self.after.affected > MEANINGFUL_RATIO * self.expected
        )

    def interval(self) -> tuple[float, float] | None:
        """An exact 95% interval for the ratio of the rates of affected sessions."""
        if not self.expected:
            return None
        seen, total = self.after.affected, self._affected
        low = _share_where(seen - 1, total, 0.975) if seen else 0.0
        high = _share_where(seen, total, 0.025)
        return low / (1 - low) / self.exposure, high / (1 - high) / self.exposure

    @property
    def _affected(self) -> int:
        return self.before.affected + self.after.affected


def _at_most(seen: int, total: int, share: float) -> float:
    return sum(
        exp(
            lgamma(total + 1)
            - lgamma(k + 1)
            - lgamma(total - k + 1)
            + k * log(share)
            + (total - k) * log(1 - share)
        )
        for k in range(seen + 1)
    )


def _share_where(seen: int, total: int, probability: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_most(seen, total, middle) > probability else (low, middle)
    return (low + high) / 2
