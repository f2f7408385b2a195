"""The last N days are the same days everywhere, and are named."""

import pytest


@pytest.fixture(autouse=True)
def edges(world, monkeypatch):
    """Sessions today, early on the seventh day, and late on the eighth."""
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-10T12:00:00Z")
    for days_ago in (0.1, 6.45, 6.55):
        world.save(world.session(days_ago).prompt("please add the totals to the cart").reply("OK"))


@pytest.mark.parametrize(("days", "sessions"), [(1, 1), (7, 2), (8, 3), (36_500, 3)])
def test_every_command_counts_the_same_sessions(world, days, sessions):
    counted = [
        world.json("usage", "--days", days)["totals"]["sessions"],
        len(world.json("sessions", "--days", days)),
        len(world.json("search", "totals", "--days", days)),
        len(world.json("standup", "--days", days)["projects"][0]["asked"]),
        world.json("report", "--no-judge", "--days", days)["coverage"]["sessions"],
    ]
    assert counted == [sessions] * 5


def test_compare_takes_the_same_week(world):
    week = world.json("compare")["second"]
    assert (week["label"], week["sessions"]) == ("2027-03-04..2027-03-10", 2)


@pytest.mark.parametrize("command", ["usage", "sessions", "standup", "compare", "limits", "report"])
def test_the_range_is_printed(world, command):
    assert "2027-03-04 to 2027-03-10" in " ".join(world.run(command, "--days", 7).stdout.split())
