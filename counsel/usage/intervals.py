"""95% intervals for a ratio of sums. A session's events go together, so sessions are the sample."""

from collections.abc import Sequence
from math import exp, sqrt
from typing import NamedTuple

Pairs = Sequence[tuple[float, float]]  # for each session: how many, and out of how many
_Z = 1.96


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def of_share(pairs: Pairs) -> Interval:
    """Wilson's, for the number of independent trials that would vary as much as these do."""
    value, variance = _ratio(pairs)
    value, trials = min(value, 1.0), sum(size for _, size in pairs)
    if variance and 0 < value < 1:
        trials = min(trials, value * (1 - value) / variance)
    t = _student(pairs)
    middle = value + t * t / (2 * trials)
    reach = t * sqrt(value * (1 - value) / trials + t * t / (4 * trials * trials))
    scale = 1 + t * t / trials
    return Interval(value, max(0.0, (middle - reach) / scale), min(1.0, (middle + reach) / scale))


def of_amount(pairs: Pairs) -> Interval:
    """On a log scale, since costs are skewed and never negative."""
    value, variance = _ratio(pairs)
    factor = exp(_student(pairs) * sqrt(variance) / value) if value else 1.0
    return Interval(value, value / factor, value * factor)


def difference(first: Interval, second: Interval) -> Interval:
    """The second less the first, by Newcombe's method."""
    value = second.value - first.value
    down = sqrt((second.value - second.low) ** 2 + (first.high - first.value) ** 2)
    up = sqrt((second.high - second.value) ** 2 + (first.value - first.low) ** 2)
    return Interval(value, value - down, value + up)


def _ratio(pairs: Pairs) -> tuple[float, float]:
    """With its jackknife variance, which allows for one session that outweighs the rest."""
    top, bottom = sum(part for part, _ in pairs), sum(size for _, size in pairs)
    others = [(top - part) / (bottom - size) for part, size in pairs if size < bottom]
    spread = sum((each - top / bottom) ** 2 for each in others)
    return top / bottom, spread * (len(pairs) - 1) / len(pairs)


def _student(pairs: Pairs) -> float:
    """The first terms of the series for t. A few large sessions count as a small sample."""
    sizes = [size for _, size in pairs]
    freedom = max(sum(sizes) ** 2 / sum(size * size for size in sizes) - 1, 2)
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / (384 * freedom**3)
    return _Z + (_Z**3 + _Z) / (4 * freedom) + second + third
