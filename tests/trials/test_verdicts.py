"""The test behind a trial's verdict, on simulated agents."""

import random
from collections import Counter
from functools import cache

import pytest

from counsel.trials.verdicts import MOST_PAIRS, Pair, pairs_from, verdict_on

RUNS = 2000


def simulated(rates, unsettled=0.0):
    """`rates` gives each moment's chance of the mistake, without the fix and with it."""
    chance, verdicts, lengths = random.Random(24), Counter(), []
    for _ in range(RUNS):
        own = rates(chance)

        def step(rate):
            if chance.random() < unsettled:
                return "unsettled"
            return "mistake" if chance.random() < rate else "right"

        pairs = pairs_from(
            len(own), lambda wanted, own=own: [Pair(m, *map(step, own[m])) for m in wanted]
        )
        verdicts[verdict_on(pairs)[0]] += 1
        lengths.append(len(pairs))
    return {verdict: times / RUNS for verdict, times in verdicts.items()}, lengths


@pytest.mark.parametrize("moments", [2, 3, 6])
@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8, "uneven"])
def test_at_most_one_useless_fix_in_twenty_is_told_that_it_helps(moments, rate):
    def rates(chance):
        return [
            (chance.betavariate(0.5, 0.5) if rate == "uneven" else rate,) * 2
            for _ in range(moments)
        ]

    shares, _ = simulated(rates)
    assert shares.get("helps", 0) <= 0.05
    assert shares.get("hurts", 0) <= 0.05


def test_the_boundary_holds_even_if_every_pair_is_a_coin():
    @cache
    def crossing(wins, losses):
        pairs = [Pair(n % 6, "mistake", "right") for n in range(wins)]
        pairs += [Pair(0, "right", "mistake")] * losses
        if verdict_on(pairs)[0] == "helps":
            return 1
        is_over = wins + losses == MOST_PAIRS
        return 0 if is_over else (crossing(wins + 1, losses) + crossing(wins, losses + 1)) / 2

    assert 0.04 < crossing(0, 0) <= 0.05


def test_a_fix_that_cuts_a_mistake_from_eight_in_ten_to_one_is_found_and_early():
    shares, lengths = simulated(lambda _: [(0.8, 0.1)] * 6)
    assert shares["helps"] >= 0.8
    assert shares.get("no effect", 0) < 0.005
    assert sorted(lengths)[RUNS // 2] <= 7


def test_a_fix_that_is_ignored_is_mostly_told_so():
    assert simulated(lambda _: [(0.8, 0.8)] * 6)[0]["no effect"] >= 0.8


def test_one_moment_proves_nothing_however_often_it_is_repeated():
    assert verdict_on([Pair(0, "mistake", "right")] * 12)[0] == "unclear"
    assert simulated(lambda _: [(1, 0), *[(0, 0)] * 5])[0] == {"unclear": 1}


@pytest.mark.parametrize(
    ("without", "with_fix", "why"),
    [
        ("right", "right", "seldom made the mistake"),
        ("unsettled", "right", "without the fix settled nothing"),
        ("mistake", "unsettled", "with the fix settled nothing"),
    ],
)
def test_an_unclear_verdict_says_why(without, with_fix, why):
    pairs = pairs_from(6, lambda wanted: [Pair(m, without, with_fix) for m in wanted])
    verdict, reason = verdict_on(pairs)
    assert verdict == "unclear"
    assert why in reason
    assert len(pairs) == (12 if without == "mistake" else 6)


def test_spare_moments_are_taken_only_when_the_first_do_not_go_wrong():
    def taken(wrong):
        def take(wanted):
            return [Pair(m, "mistake" if m in wrong else "right", "right") for m in wanted]

        pairs = pairs_from(3, take, spare=6)
        return verdict_on(pairs)[0], {pair.moment for pair in pairs}

    assert taken({0, 1, 2}) == ("helps", {0, 1, 2})
    assert taken({3, 4}) == ("helps", {0, 1, 2, 3, 4})
    assert taken(set()) == ("unclear", set(range(7)))
