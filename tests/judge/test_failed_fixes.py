"""A fix that did not work goes back to the judge, and returns with another remedy."""

import json
import shutil

import pytest
from freezegun import freeze_time

from counsel.advice.next_remedies import send_back
from counsel.store import ledger
from tests.support.fixes import do, is_denied
from tests.support.habits import (
    bare_pytest,
    diagnosis,
    mock_complaints,
    old_file,
    pattern,
    proper_pytest,
)
from tests.support.outcomes import row, ruled, without_its_guard

FAILED = "did not work"
HINT = {"kind": "hint", "error": "pytest: command not found", "text": "Run `uv run pytest`."}
WHY = "The rule is read long before the tests are run."


@pytest.fixture
def clock(world):
    with freeze_time("2027-03-01") as frozen:
        ruled(world)
        frozen.move_to("2027-03-22")
        yield frozen


@pytest.fixture
def lapsed(world, clock):
    world.habit(bare_pytest, range(1, 11))
    world.habit(proper_pytest, range(11, 21))


def answers(world, remedy=HINT, **more):
    world.judge({"answer": diagnosis(FAILED, remedy, why=WHY) | more})


def asked(world):
    given = (line for said in world.tool_results("next") for line in said.split("\n"))
    return [json.loads(line) for line in given if line.startswith('{"lead":"F')]


def kinds(world):
    return [offer.kind for offer in ledger.existing(world.store(), 1).remedies]


@pytest.mark.parametrize("command", ["report", "sweep"])
def test_a_lapse_returns_under_the_same_id_with_a_remedy_that_do_applies(world, lapsed, command):
    answers(world)
    said = world.run(command).stdout
    (case,) = asked(world)
    assert "uv run pytest" in case["remedy_that_failed"]["text"]
    assert "in force since" in case["what_happened"]
    assert case["times_since"] == 10
    assert all(example["at"] > "2027-03-01" for example in case["examples"])
    assert "remedy_that_failed" in world.judge_calls("doubter")[0]["prompt"]
    assert "Run `uv run pytest`." in world.judge_calls("safety")[0]["prompt"]
    assert WHY in said
    assert "counsel do 1 --stronger" in said
    assert (len(world.json("ledger")), kinds(world)) == (1, ["rule", "hint", "guard"])
    do(world, 1, "--stronger")
    assert (row(world)["kind"], row(world)["verdict"]) == ("hint", "too early")
    assert row(world)["notes"] == []


def test_it_is_asked_once_for_each_lapse_and_its_reason_is_told(world, clock, lapsed):
    world.judge({"answer": {"topics": []}})
    said = world.run("report").stdout
    assert "nothing better than the stronger remedy that is waiting. No." in said
    assert "with no remedy" not in said
    clock.move_to("2027-03-30")
    world.habit(bare_pytest, range(1, 8))
    world.run("rebuild")
    assert "nothing better" in world.run("sweep").stdout
    assert len(asked(world)) == 1
    do(world, 1, "--stronger")
    clock.move_to("2027-04-25")
    world.habit(bare_pytest, range(1, 21))
    world.run("report")
    assert [case["remedy_that_failed"]["kind"] for case in asked(world)] == ["rule", "guard"]


def test_a_relapse_goes_back_too_and_wakes_the_pet(world, clock):
    world.habit(proper_pytest, range(1, 21))
    world.advice()
    clock.move_to("2027-04-10")
    world.habit(bare_pytest, range(1, 6))
    answers(world)
    world.run("report")
    world.run("ledger")
    assert "come back" in asked(world)[0]["what_happened"]
    assert (kinds(world)[1], world.json("state")["mood"]) == ("hint", "concerned")


def test_the_mood_is_concerned_until_the_person_acts(world, lapsed):
    world.advice()
    world.run("ledger")
    assert "1 fix is not working" in world.json("state")["reason"]
    do(world, 1, "--stronger")
    assert "not working" not in world.json("state")["reason"]


@pytest.mark.parametrize(
    ("remedy", "reason"),
    [
        ({"kind": "rule", "text": "ALWAYS put uv first."}, "another rule is no remedy"),
        (
            {"kind": "edit", "edits": [{"file": "CLAUDE.md", "old": "", "new": "Put uv first."}]},
            "another rule is no remedy",
        ),
        (HINT | {"text": "Run `make magic --now`."}, "never ran well"),
    ],
)
def test_what_code_refuses_is_not_offered(world, lapsed, remedy, reason):
    old_file(world.project / "CLAUDE.md", "# Shop\n")
    answers(world, remedy)
    assert "nothing better" in world.run("report").stdout
    assert reason in world.tool_results("propose")[0]
    assert kinds(world) == ["rule", "guard"]


@pytest.mark.parametrize(
    ("objection", "reason"),
    [({"verdict": {"refuted": "It comes too late."}}, "too late"), ({"danger": "weakens"}, "safe")],
)
def test_what_the_doubter_or_the_safety_check_refuses_is_not_offered(
    world, lapsed, objection, reason
):
    answers(world, **objection)
    assert reason in world.run("report").stdout.partition("found nothing better")[2]
    assert kinds(world) == ["rule", "guard"]


def test_the_judge_is_told_when_the_fix_was_not_in_force(world, lapsed):
    shutil.rmtree(world.state / "guards")
    answers(world)
    world.run("report")
    assert "missing from disk" in asked(world)[0]["what_happened"]


def test_a_judge_that_failed_is_asked_again(world, lapsed):
    world.judge({"stderr": "overloaded", "exit": 1})
    assert "No judge has looked" in world.run("report", exit=1).stdout
    answers(world)
    assert WHY in world.run("report").stdout


def on_a_local_model(session):
    session.model = "qwen3"
    return bare_pytest(session.prompt("PRIVATE"))


def test_instances_that_the_judge_may_not_see_are_neither_shown_nor_counted(world, lapsed):
    world.habit(on_a_local_model, range(1, 6))
    answers(world)
    world.run("report")
    assert asked(world)[0]["times_since"] == 10
    assert "code_suggests" not in asked(world)[0]
    assert "PRIVATE" not in (world.root / "judge.jsonl").read_text()


def test_advice_from_sessions_that_the_judge_may_not_see_is_not_sent_back(world):
    with freeze_time("2027-03-01") as clock:
        ruled(world, on_a_local_model)
        clock.move_to("2027-03-22")
        world.habit(bare_pytest, range(1, 21))
        answers(world)
        assert "No judge has looked" in world.run("report").stdout
    assert asked(world) == []


def test_with_no_judge_the_guard_that_the_logs_prove_is_offered(world, lapsed):
    without_its_guard(world)
    assert "counsel do 1 --stronger" in world.run("report").stdout
    do(world, 1, "--stronger")
    assert is_denied(world, "pytest -x")


def test_a_pending_suggestion_can_be_sent_back_with_any_account(world):
    world.habit(bare_pytest, range(1, 8))
    world.advice()
    answers(world)
    for _ in range(2):
        send_back(db := world.store(), ledger.existing(db, 1), "A trial had no effect.", "trial")
        world.habit(bare_pytest, [1])
        world.run("report")
    assert [case["what_happened"] for case in asked(world)] == ["A trial had no effect."]
    assert world.json("ledger", "show", 1)["stronger"]["kind"] == "hint"


@pytest.mark.parametrize("is_for_all", [False, True], ids=["one project", "every project"])
def test_a_lapse_that_the_reading_shows_is_answered_in_the_same_report(
    world, monkeypatch, is_for_all
):
    projects = [world.project, world.repository("other")][: 1 + is_for_all]
    first = pattern()
    first["topics"][0] |= {"personal": True, "known": "~mock"}
    command = {"kind": "command", "name": "unmock", "description": "No mocks.", "steps": "Unmock."}
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01T00:00:00+00:00")
    for project in projects:
        mock_complaints(world, range(1, 10), project)
    world.judge({"answer": first})
    (found,) = world.json("sweep")["suggestions"]
    world.run("accept", found["id"])
    do(world, found["id"])
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-22T00:00:00+00:00")
    mock_complaints(world, range(1, 20))
    world.judge({"answer": diagnosis(FAILED, command, why=WHY) | {"topics": first["topics"]}})
    said = world.run("report").stdout
    assert (found["project"] == "") == is_for_all
    assert all(part in said for part in ("New verdict", WHY, f"do {found['id']} --stronger"))
