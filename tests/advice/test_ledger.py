from unittest import mock

import pytest
from freezegun import freeze_time

from tests.support.habits import bare_pytest, diagnosis, mock_complaints, old_file, pattern


def statuses(world):
    return {item["id"]: item["status"] for item in world.json("ledger")}


def test_ids_are_stable_and_figures_follow_the_logs(world):
    world.habit(bare_pytest)
    world.advice()
    world.habit(bare_pytest, [4])
    zork = ("zork", "zork: command not found", 127)
    world.habit(lambda s: s.run(*zork).run("npx zork", "ok"), range(1, 12))
    assert [(s["id"], s["sessions"]) for s in world.advice()] == [(2, 11), (1, 4)]


def test_a_session_that_grows_changes_the_advice_only_if_it_has_new_friction(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01")
    world.habit(bare_pytest)
    world.save(session := world.session(4).prompt("hello"))
    world.advice()
    world.save(session.run("ls"))
    with mock.patch("counsel.advice.review.review", side_effect=AssertionError):
        assert world.advice()[0]["occurrences"] == 3
    world.save(bare_pytest(session))
    assert world.advice()[0]["occurrences"] == 4


def test_every_change_of_status_is_kept(world):
    world.habit(bare_pytest)
    world.advice()
    for decision in ("accept", "accept", "dismiss"):
        world.run("ledger", decision, "#1")
    assert "counsel ledger reopen 1" in world.run("ledger", "accept", 1, exit=1).stderr
    world.run("ledger", "reopen", 1)
    history = world.json("ledger", "show", 1)["history"]
    assert [change["status"] for change in history] == [
        "pending",
        "accepted",
        "dismissed",
        "pending",
    ]
    assert [s["id"] for s in world.advice()] == [1]


def test_an_unknown_number_is_an_error_and_a_word_is_a_usage_error(world):
    assert "no suggestion 7" in world.run("ledger", "show", 7, exit=1).stderr
    world.run("ledger", "accept", "seven", exit=2)


def test_dismissed_advice_stays_dismissed_with_new_evidence_but_only_in_its_project(world):
    world.habit(bare_pytest)
    world.advice()
    world.run("ledger", "dismiss", 1)
    world.habit(bare_pytest, [4, 5, 6])
    world.habit(bare_pytest, project="/other")
    assert [s["project"] for s in world.advice()] == ["/other"]


REWORDED = {"title": "Fakes keep creeping in.", "remedy": {"kind": "rule", "text": "No stubs."}}


@pytest.mark.parametrize("known", ["~not to mock", ""], ids=["recognised", "by its evidence"])
def test_dismissed_advice_stays_dismissed_when_reworded(world, known):
    mock_complaints(world)
    world.judge({"answer": pattern()})
    world.run("sweep")
    world.run("ledger", "dismiss", 1, "--reason", "Mocks are fine in unit tests.")
    mock_complaints(world, range(4, 10))
    answer = pattern(**REWORDED)
    answer["topics"][0]["known"] = known
    world.judge({"answer": answer})
    assert world.json("sweep")["suggestions"] == []
    assert statuses(world) == {1: "dismissed"}


def test_the_judge_is_told_why_and_cannot_bring_back_what_the_user_dismissed(world):
    world.habit(bare_pytest)
    world.advice()
    world.run("ledger", "dismiss", 1, "--reason", "I am about to install it.")
    mock_complaints(world)
    world.judge({"answer": diagnosis("pytest", REWORDED["remedy"])})
    assert world.json("sweep")["suggestions"] == []
    assert "I am about to install it." in world.judge_calls("investigator")[0]["prompt"]


FIRST, SECOND = (f"ghp_{part}Lm9Rt2Vb7Nk4Hs6Jd1Fp5Gc0YaUe3T" for part in ("Zq8Xw3", "Bv4Tn8"))


@pytest.mark.parametrize("decision", ["dismiss", "accept"])
@pytest.mark.parametrize(
    ("later", "is_new"),
    [(FIRST, False), (SECOND, True), (f"{FIRST}\n{SECOND}", True)],
    ids=["the same key", "another", "both"],
)
def test_a_second_key_is_raised_whatever_became_of_the_first(world, decision, later, is_new):
    world.save(world.session(9).run("cat notes", FIRST))
    world.advice()
    world.run("ledger", decision, 1)
    world.save(world.session(1).run("env", later))
    for _ in range(2):
        assert [s["id"] for s in world.advice()] == ([2] if is_new else [])
        world.save(world.session(0.5).run("cat notes", FIRST))


def test_a_dismissal_outlasts_the_wording_of_the_rule_that_was_broken(world):
    old_file(world.project / "CLAUDE.md", "- Never run `git stash`.\n")
    world.habit(lambda s: s.run("git stash"), (10, 11, 12))
    world.advice()
    world.run("ledger", "dismiss", 1)
    old_file(world.project / "CLAUDE.md", "- Please never run `git stash`.\n", days_ago=5)
    world.habit(lambda s: s.run("git stash"))
    assert (world.advice(), statuses(world)) == ([], {1: "dismissed"})


def test_a_rule_names_the_whole_script_that_works(world):
    missing = ("npm test", 'npm error Missing script: "test"', 1)
    world.habit(lambda s: s.run(*missing).run("npm run test:unit", "4 passed"))
    assert "`npm run test:unit`" in world.advice()[0]["remedy"]["text"]


def test_a_pending_suggestion_expires_and_may_return(world):
    with freeze_time("2027-03-01") as clock:
        world.habit(bare_pytest)
        world.advice()
        clock.move_to("2027-03-29")
        assert world.advice() == []
        assert statuses(world) == {1: "pending"}
        clock.move_to("2027-04-01")
        world.advice()
        assert statuses(world) == {1: "expired"}
        world.habit(bare_pytest)
        assert [s["id"] for s in world.advice()] == [1]


def test_a_report_shows_at_most_three_and_can_be_held_to_a_project_or_a_few_days(world):
    for name in "abcd":
        world.habit(bare_pytest, (5, 6, 7), project=f"/work/{name}")
    assert len(world.json("report")["suggestions"]) == 3
    assert "1 more is pending" in world.run("report").stdout
    assert [s["project"] for s in world.json("report", "--project", "d")["suggestions"]] == [
        "/work/d"
    ]
    assert world.json("report", "--days", 2)["suggestions"] == []
    assert len(world.advice()) == 4


def test_lessons_are_the_advice_that_was_taken(world):
    world.habit(bare_pytest)
    world.advice()
    assert world.run("lessons").stdout == ""
    world.run("ledger", "accept", 1)
    assert "## shop\n\n- Run `uv run pytest`, never" in world.run("lessons").stdout
