from dataclasses import replace

import pytest
from freezegun import freeze_time

from counsel.store import ledger
from tests.support.fixes import do, fire, is_denied
from tests.support.habits import (
    accepted,
    bare_pytest,
    diagnosis,
    mock_complaints,
    old_file,
    pattern,
    proper_pytest,
)


@pytest.fixture
def clock(world):
    """The fix is applied on 1 March, after friction in half of twenty sessions."""
    with freeze_time("2027-03-01") as frozen:
        world.habit(bare_pytest, range(1, 11))
        world.habit(proper_pytest, range(1, 11))
        world.advice()
        world.run("ledger", "accept", 1)
        world.run("do", 1, input="y\n")
        frozen.move_to("2027-03-22")
        yield frozen


def swept(world, *options):
    world.run("sweep", *options)
    return world.json("ledger", "show", 1)


def test_friction_that_stops_is_adopted_with_no_judge(world, clock):
    world.habit(proper_pytest, range(1, 21))
    item = swept(world)
    assert item["status"] == "adopted"
    assert (item["verdict"]["before"]["affected"], item["verdict"]["after"]["affected"]) == (10, 0)
    shown = world.run("ledger", "show", 1).stdout
    assert all(part in shown for part in ("Before: 10 in 30", "After: 0 in 20", "95%", "│"))


def test_showing_a_fix_measures_it_from_the_latest_logs_and_gives_no_new_advice(world, clock):
    world.habit(proper_pytest, range(1, 21))
    world.habit(bare_pytest, project=world.home / "other")
    assert world.json("ledger", "show", 1)["status"] == "adopted"
    assert len(world.json("ledger")) == 1
    assert len(world.advice()) == 1


def test_friction_that_goes_on_lapses_and_a_stronger_remedy_starts_afresh(world, clock):
    world.habit(bare_pytest, range(1, 11))
    world.habit(proper_pytest, range(11, 21))
    assert swept(world)["status"] == "lapsed"
    assert "counsel do 1 --stronger  or  counsel do 1 --undo" in world.run("report").stdout
    world.run("do", 1, "--stronger", input="y\n")
    item = swept(world)
    assert (item["status"], item["remedy"]["kind"]) == ("accepted", "guard")
    assert item["verdict"]["after"]["sessions"] == 0


@pytest.mark.parametrize(
    ("script", "days"),
    [
        (proper_pytest, []),
        (proper_pytest, [1, 2, 3]),
        (bare_pytest, [1, 2]),
        (lambda s: s.run("ls"), range(1, 21)),
    ],
    ids=["a holiday", "little activity", "little activity with friction", "other work"],
)
def test_too_little_to_go_on_is_neither_adopted_nor_lapsed(world, clock, script, days):
    world.habit(script, days)
    item = swept(world)
    assert (item["status"], item["verdict"]["state"]) == ("accepted", "too_early")
    assert "Too early" in world.run("ledger", "show", 1).stdout


def test_nothing_lapses_in_under_two_weeks(world, clock):
    clock.move_to("2027-03-12")
    world.habit(bare_pytest, [*range(1, 11)] * 2)
    assert swept(world)["status"] == "accepted"


def test_a_change_of_model_and_a_relapse_are_flagged(world, clock):
    def on_another_model(session):
        session.model = "claude-opus-4-6"
        return proper_pytest(session)

    world.habit(on_another_model, range(1, 21))
    verdict = swept(world)["verdict"]
    assert verdict["model_change"] == "claude-sonnet-4-5 before, claude-opus-4-6 after"
    assert not verdict["relapsed"]
    clock.move_to("2027-04-10")
    world.habit(bare_pytest, range(1, 6))
    assert swept(world)["verdict"]["relapsed"]
    assert "Relapse" in world.run("report").stdout


def test_an_undone_fix_is_neither_lapsed_nor_adopted(world, clock):
    world.habit(proper_pytest, range(1, 21))
    assert swept(world)["status"] == "adopted"
    do(world, 1, "--undo")
    for day, script in [("04-12", bare_pytest), ("05-03", proper_pytest)]:
        clock.move_to(f"2027-{day}")
        world.habit(script, range(1, 21))
        item = swept(world)
        assert (item["status"], item["fix"], item["verdict"]) == ("accepted", "undone", None)
        assert "taken out on 2027-03-22" in world.run("ledger", "show", 1).stdout


def test_a_verdict_that_was_earned_outlasts_a_change_of_mind_and_new_words(world, clock):
    world.habit(proper_pytest, range(1, 21))
    earned = swept(world)["verdict"]
    for decision in ("dismiss", "reopen", "accept"):
        world.run("ledger", decision, 1)
        swept(world)
    world.run("ledger", "edit", 1, "--text", "Always use `uv run pytest`.")
    do(world, 1)
    item = swept(world)
    assert (item["status"], item["verdict"]) == ("adopted", earned)


@pytest.mark.parametrize("was_written", [False, True], ids=["never applied", "reverted"])
def test_what_is_not_on_disk_is_measured_and_is_not_called_the_fix(world, was_written):
    with freeze_time("2027-03-01") as clock:
        world.habit(bare_pytest, range(4, 11))
        accepted(world)
        if was_written:
            do(world, 1, "--team")
            (world.project / "CLAUDE.md").unlink()
        clock.move_to("2027-03-22")
        world.habit(bare_pytest, range(1, 21))
        said = world.run("report").stdout
    assert "Lapsed" in said
    assert ("Missing from disk" if was_written else "counsel has written nothing") in said
    assert ("counsel do 1\n" in said, "--undo" in said, "since the fix" in said) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("npm test", 'npm error Missing script: "test"'),
        ("npm run test", "Error: this package defines no such task"),
    ],
)
def test_a_failure_in_other_words_is_no_cure(world, command, error):
    def fails(*how):
        return lambda s: s.run(*how, 1).run("npm run test:unit", "4 passed")

    with freeze_time("2027-03-01") as clock:
        world.habit(fails("npm test", 'npm ERR! Missing script: "test"'), range(1, 13))
        world.run("ledger", "accept", world.advice()[0]["id"])
        clock.move_to("2027-03-22")
        world.habit(fails(command, error), range(1, 13))
        item = swept(world)
    assert (item["status"], item["verdict"]["after"]["affected"]) == ("lapsed", 12)


def test_one_habit_is_counted_whole_however_it_is_phrased(world):
    brief = "Read the review comments on the pull request, fix each valid one, and run the linter."
    later = [
        "Fix each valid review comment on the pull request and then run the linter",
        "run the linter after you fix the valid comments from the review",
    ]
    with freeze_time("2027-03-01") as clock:
        world.habit(lambda s: s.prompt(brief), range(1, 13))
        command = {"kind": "command", "name": "triage", "description": "Triage.", "steps": brief}
        world.judge({"answer": diagnosis("review comments", command)})
        world.run("ledger", "accept", world.json("sweep")["suggestions"][0]["id"])
        clock.move_to("2027-03-22")
        for text in [*later, f"/triage {brief}", "Add a coupon field to the checkout form"]:
            world.habit(lambda s, text=text: s.prompt(text), range(1, 15))
        world.judge()  # It reads the new turns, and sees nothing in them.
        after = swept(world)["verdict"]["after"]
        assert (after["hits"], after["chances"]) == (28, 56)


def test_adding_a_word_to_a_broken_rule_keeps_its_baseline_and_its_count(world):
    with freeze_time("2027-03-01") as clock:
        old_file(world.project / "CLAUDE.md", "- Never run `git stash`.\n", days_ago=15)
        world.habit(lambda s: s.run("git stash"), range(4, 25))
        accepted(world, lambda s: s.run("git stash"))
        before = swept(world)["verdict"]["before"]
        clock.move_to("2027-03-22")
        world.habit(lambda s: s.run("git stash"), range(1, 21))
        old_file(world.project / "CLAUDE.md", "- Please never run `git stash`.\n", days_ago=0)
        item = swept(world)
    assert before["hits"] == 15
    assert (item["verdict"]["before"], item["verdict"]["after"]["hits"]) == (before, 20)


@pytest.mark.parametrize(("hook_runs", "status"), [(True, "adopted"), (False, "lapsed")])
def test_a_commit_that_our_hook_checked_is_not_friction(world, monkeypatch, hook_runs, status):
    def commit(session):
        return session.edit("a.py").run("git commit -m x")

    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01")
    world.habit(commit, range(1, 11))
    world.program("make", "true")
    world.run("ledger", "add", "Run `make test` before you commit.")
    do(world, 1, "--stronger")
    for day in range(10, 20):
        monkeypatch.setenv("COUNSEL_NOW", f"2027-03-{day}T09:00")
        world.save(commit(world.session(0.001)))
        if hook_runs:
            fire(world, "PostToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
            assert not is_denied(world, "git commit -m x")
    assert swept(world)["status"] == status


def test_turns_that_the_judge_has_not_read_are_no_evidence_of_a_drop(world):
    with freeze_time("2027-03-01") as clock:
        mock_complaints(world, range(1, 13))
        world.judge({"answer": pattern()})
        world.run("sweep")
        world.run("ledger", "accept", 1)
        clock.move_to("2027-03-22")
        world.habit(lambda s: s.prompt("next"), range(1, 21))
        assert swept(world, "--no-judge")["status"] == "accepted"
        assert swept(world)["status"] == "adopted"


def ask_and_work(world, asking, quiet):
    """Sessions of four turns, in some of which the person asks for the same thing."""
    for day in [*asking, *quiet]:
        session = world.session(day)
        for number in range(3):
            session.prompt(f"step {number} of {session.id}")
        world.save(session.prompt("do not mock the database here" if day in asking else "next"))


@pytest.fixture
def topic_was_fixed(world):
    """The judge found a request in every session, and then the fix cut it to a third."""
    with freeze_time("2027-03-01") as clock:
        ask_and_work(world, [day / 2 for day in range(2, 44)], [])
        world.judge({"answer": pattern()})
        world.run("sweep", "--full")
        world.run("ledger", "accept", 1)
        do(world, 1)
        clock.move_to("2027-03-16")
        days = [day / 3 for day in range(1, 43)]
        ask_and_work(world, days[::3], days[1::3] + days[2::3])
        yield


def test_a_verdict_on_a_topic_waits_until_the_judge_has_read_the_new_turns(world, topic_was_fixed):
    item = swept(world, "--no-judge")
    verdict = item["verdict"]
    assert (item["status"], verdict["state"], verdict["unread"]) == ("accepted", "too_early", 168)
    assert (verdict["after"]["hits"], verdict["interval"]) == (0, None)
    for command in (["ledger", "show", 1], ["report", "--no-judge"]):
        assert "Waiting for the judge" in world.run(*command).stdout
    item = swept(world, "--full")
    after = item["verdict"]["after"]
    assert (item["status"], after["hits"], after["chances"]) == ("adopted", 14, 168)


def test_a_lapse_that_rested_on_unread_turns_is_taken_back(world, topic_was_fixed):
    db = world.store()
    ledger.save(db, replace(ledger.existing(db, 1), status="lapsed"))
    assert swept(world, "--no-judge")["status"] == "accepted"


@pytest.mark.parametrize("had_lapsed", [False, True])
@pytest.mark.parametrize("was_written", [False, True], ids=["by hand", "reverted"])
def test_advice_that_is_accepted_again_is_measured_from_then(world, had_lapsed, was_written):
    with freeze_time("2027-03-01") as clock:
        world.habit(bare_pytest, range(4, 11))
        accepted(world)
        if was_written:
            do(world, 1, "--team")
            (world.project / "CLAUDE.md").unlink()
        clock.move_to("2027-03-22")
        world.habit(bare_pytest, range(1, 21))
        if had_lapsed:
            assert swept(world)["status"] == "lapsed"
        for decision in ("reopen", "accept"):
            world.run("ledger", decision, 1)
        item = swept(world)
    assert (item["status"], item["verdict"]["after"]["sessions"]) == ("accepted", 0)
