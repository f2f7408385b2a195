"""The verdict test against simulated users, checked every day."""

import random

import pytest

from counsel.advice.rates import RateChange, period

USERS = 600
A_DAY = 4
# Gives 15 affected sessions in the 30 days of baseline, which a test below checks.
RATE = 0.018


def session(rng, rate, length=1.0):
    chances = max(1, round(rng.lognormvariate(1.8, 0.9) * length))
    rate *= rng.gammavariate(0.7, 1 / 0.7)
    return chances, sum(rng.random() < rate for _ in range(chances))


def share_adopted(rate_after, days=28, length=1.0):
    rng, adopted = random.Random(2027), 0
    for _ in range(USERS):
        before = period([session(rng, RATE) for _ in range(30 * A_DAY)])
        after = [session(rng, rate_after, length) for _ in range(days * A_DAY)]
        looks = (period(after[: day * A_DAY]) for day in range(1, days + 1))
        adopted += any(RateChange(before, look).dropped for look in looks)
    print(f"adopted: {adopted / USERS:.1%}")
    return adopted / USERS


def test_the_simulated_baseline_has_fifteen_affected_sessions():
    rng = random.Random(1)
    affected = period([session(rng, RATE) for _ in range(200 * 30 * A_DAY)]).affected
    assert affected / 200 == pytest.approx(15, abs=0.5)


@pytest.mark.parametrize(("days", "length"), [(28, 1.0), (60, 1.0), (28, 0.3)])
def test_unchanged_users_are_seldom_told_that_a_fix_worked(days, length):
    assert share_adopted(RATE, days, length) <= 0.05


def test_a_real_drop_is_seen_within_four_weeks():
    assert share_adopted(RATE * 0.1) >= 0.8


def test_the_interval_is_the_exact_binomial_one():
    # Clopper and Pearson give 0.0123 to 0.3170 for 2 of 20.
    before, after = period([(1, 1)] * 18 + [(1, 0)] * 82), period([(1, 1)] * 2 + [(1, 0)] * 98)
    expected = (0.0123 / (1 - 0.0123), 0.3170 / (1 - 0.3170))
    assert RateChange(before, after).interval() == pytest.approx(expected, rel=0.01)
