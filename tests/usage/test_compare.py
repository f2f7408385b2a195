"""`counsel compare`."""

import random

import pytest

from counsel.usage import intervals


def sessions(world, model, *, days=range(1, 7), rough=False):
    for day in days:
        session = world.session(day)
        session.model = model
        for number in range(6):
            session.prompt(f"step {number}").run("make", "error: no", int(rough and number < 4))
            if rough and number < 3:
                session.rejected("rm a").prompt("[Request interrupted by user]")
                session.prompt("No, use the other one")
            session.reply("Done.")
        world.save(session)


def measures(world, *args):
    return {measure["name"]: measure for measure in world.json("compare", *args)["measures"]}


def test_two_models_differ_in_each_measure(world):
    sessions(world, "claude-opus-4-1")
    sessions(world, "claude-haiku-4-5", rough=True)
    found = measures(world, "Opus-4.1", "haiku")
    assert [m["verdict"] for m in found.values()] == ["higher", "higher", "higher", "lower"]
    assert [m["second"]["value"] for m in found.values()][:3] == [4 / 6, 3 / 9, 3 / 9]
    usage = world.json("usage", "--model", "opus")["totals"]
    assert found["cost_per_prompt"]["first"]["value"] == pytest.approx(usage["cost_usd"] / 36, 1e-3)


def test_periods_that_are_alike_show_no_difference_and_thin_ones_no_verdict(world, monkeypatch):
    sessions(world, "claude-opus-4-1", days=[*range(1, 6), *range(8, 13), 1.5, 8.5])
    assert {m["verdict"] for m in measures(world).values()} == {"no clear difference"}
    thin = measures(world, "yesterday", "2020-01")
    assert {(m["verdict"], m["difference"]) for m in thin.values()} == {("too little data", None)}
    monkeypatch.setenv("COLUMNS", "80")
    assert max(map(len, world.run("compare").stdout.splitlines())) <= 80


def test_an_unpriced_model_is_not_called_cheaper(world):
    sessions(world, "claude-opus-4-1")
    world.run("compare")  # The same days are then added up again.
    sessions(world, "house-model")
    cost = measures(world, "opus", "house")["cost_per_prompt"]
    assert (cost["verdict"], cost["second"]["value"]) == ("no price", None)


def test_a_correction_counts_against_the_model_that_earned_it(world):
    session = world.session().prompt("go").rejected("rm -r a", "keep that folder").reply("OK")
    session.prompt("that's wrong").model = "claude-opus-4-1"
    world.save(session.reply("Fixed.").prompt("no problem, now the docs").reply("Done."))
    found = measures(world, "sonnet", "opus")["corrections"]
    assert (found["first"]["value"], found["second"]["value"]) == (1, 0)


@pytest.mark.parametrize(
    ("sides", "problem"),
    [
        (["opus", "gpt"], "gpt is neither"),
        (["opus", "last-week"], "opus is not a period"),
        (["opus", "claude"], "the same models"),
        (["2027-01", "2027-01-05.."], "overlap"),
    ],
)
def test_sides_that_cannot_be_compared_are_refused(world, monkeypatch, sides, problem):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-11T12:00:00Z")
    sessions(world, "claude-opus-4-1", days=[1])
    assert problem in world.run("compare", *sides, exit=1).stderr


@pytest.mark.parametrize("count", [5, 30])
def test_bursty_sessions_from_one_source_are_seldom_called_different(count):
    chance = random.Random(count)

    def share():
        sizes = [int(chance.lognormvariate(3, 1)) + 1 for _ in range(count)]
        rates = [chance.betavariate(0.5, 6) for _ in sizes]
        hits = [
            sum(chance.random() < r for _ in range(n)) for n, r in zip(sizes, rates, strict=True)
        ]
        return intervals.of_share(list(zip(hits, sizes, strict=True)))

    def amount():
        sizes = [int(chance.lognormvariate(2, 1)) + 1 for _ in range(count)]
        return intervals.of_amount([(n * chance.lognormvariate(0, 1), n) for n in sizes])

    for sample in (share, amount):
        gaps = [intervals.difference(sample(), sample()) for _ in range(500)]
        wrong = sum(not gap.low <= 0 <= gap.high for gap in gaps) / len(gaps)
        assert 0.005 < wrong < 0.08


def test_words_alone_are_never_counted_as_a_correction(world):
    session = world.session().prompt("go").reply("Sorry.").prompt("don't worry about it")
    world.save(session.reply("More?").prompt("no, thanks").reply("Bye."))
    assert measures(world)["corrections"]["second"]["value"] == 0
