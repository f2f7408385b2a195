"""From pairs of steps to a verdict.

A pair is one step from each arm, taken from the same moment. If the fix changes nothing, a pair
in which only one arm went wrong is a fair coin, however often that moment tends to go wrong and
however many pairs it gives. So a sign test is exact, and the boundary below allows for looking
after every pair: chance crosses it in under 5% of trials.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil
from typing import Literal, NamedTuple

from counsel.core.trials import Steps, TrialVerdict

Outcome = Literal["mistake", "right", "unsettled"]
LEAST_PAIRS, MOST_PAIRS = 5, 12
LEAST_MOMENTS = 2  # One could be a quirk of its session.
_MOST_REPEATS, _MOST_EXPLORED = 4, 7
_A_LOSS = 2.5  # wins that it takes to make up for one


class Pair(NamedTuple):
    moment: int
    without: Outcome
    with_fix: Outcome


def pairs_from(moments: int, take: Callable[[list[int]], list[Pair]], spare: int = 0) -> list[Pair]:
    """Take pairs until the verdict is settled, or `take` has no more to give.

    The `spare` moments come after the others, and only if too few of those go wrong.
    """
    pairs: list[Pair] = []
    while (wanted := _next_moments(pairs, moments, spare)) and (more := take(wanted)):
        pairs += more
    return pairs


def _next_moments(pairs: Sequence[Pair], moments: int, spare: int) -> list[int]:
    """No more than could be needed. Each gets a turn, and then those that have gone wrong."""
    if _settled(pairs):
        return []
    taken = Counter(pair.moment for pair in pairs)
    wrong = {pair.moment for pair in pairs if "mistake" in pair}
    worth = wrong | {moment for moment in range(moments) if not taken[moment]}
    needed = max(1, min(_lacking(some, others) for _, some, others in _races(pairs)))
    if pairs and len(wrong) < LEAST_MOMENTS:
        every = range(min(moments + spare, _MOST_EXPLORED))
        if untried := [moment for moment in every if not taken[moment]]:
            return untried[:LEAST_MOMENTS]
        worth, needed = set(every), max(0, LEAST_PAIRS - len(pairs))
    turns = sorted(
        (turn, m) for m in worth for turn in range(taken[m], _MOST_REPEATS if pairs else 1)
    )
    return [moment for _, moment in turns[: min(needed, MOST_PAIRS - len(pairs))]]


def _races(pairs: Sequence[Pair]) -> list[tuple[TrialVerdict, list[int], list[int]]]:
    """For each verdict, the moments of the pairs that speak for it and against it."""

    def where(without: Outcome, with_fix: Outcome) -> list[int]:
        return [p.moment for p in pairs if (p.without, p.with_fix) == (without, with_fix)]

    mended, broken = where("mistake", "right"), where("right", "mistake")
    return [
        ("helps", mended, broken),
        ("hurts", broken, mended),
        ("no effect", where("mistake", "mistake"), mended + broken),
    ]


def _lacking(some: list[int], others: list[int]) -> int:
    return ceil(LEAST_PAIRS + _A_LOSS * len(others)) - len(some)


def _settled(pairs: Sequence[Pair]) -> TrialVerdict | None:
    for verdict, some, others in _races(pairs):
        if _lacking(some, others) <= 0 and len(set(some)) >= LEAST_MOMENTS:
            return verdict
    return None


def steps_in(outcomes: Sequence[Outcome]) -> Steps:
    return Steps(*(outcomes.count(each) for each in ("mistake", "right", "unsettled")))


def verdict_on(pairs: Sequence[Pair]) -> tuple[TrialVerdict, str]:
    """With the reason, if it is unclear."""
    if verdict := _settled(pairs):
        return verdict, ""
    without, with_fix = steps_in([p.without for p in pairs]), steps_in([p.with_fix for p in pairs])
    wrong = {pair.moment for pair in pairs if pair.without == "mistake"}
    is_common = 2 * without.mistakes >= len(pairs) and len(wrong) >= LEAST_MOMENTS
    is_level = 3 * abs(without.mistakes - with_fix.mistakes) <= without.mistakes
    if is_common and is_level and without.mistakes >= LEAST_PAIRS:
        return "no effect", ""
    if not is_common and without.unsettled > without.right:
        why = "Most steps without the fix settled nothing, as when the agent first reads a file."
    elif not is_common and with_fix.mistakes <= without.mistakes:
        why = "Without the fix the agent seldom made the mistake again, so these prove nothing."
    elif with_fix.unsettled > with_fix.right + with_fix.mistakes:
        why = "Most steps with the fix settled nothing, as when the agent first reads a file."
    else:
        why = "Chance could have made that difference."
    return "unclear", why
