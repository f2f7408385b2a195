"""A preference that shows in several projects is one suggestion for them all."""

import pytest

from tests.support.habits import mock_complaints, pattern


@pytest.fixture
def other(world):
    folder = world.repository("other")
    mock_complaints(world, (1, 2, 3))
    mock_complaints(world, (4, 5, 6), folder)
    return folder


def judge(world, *, personal=True):
    answer = pattern()
    answer["topics"][0] |= {"personal": personal, "known": "~mock"}
    world.judge({"answer": answer})


def pending(world):
    return [item["project"] for item in world.json("ledger") if item["status"] == "pending"]


def test_a_sweep_leaves_one_suggestion_and_no_duplicate_or_open_lead(world, other):
    judge(world)
    found = world.json("sweep")
    assert [(item["project"], item["sessions"]) for item in found["suggestions"]] == [("", 6)]
    assert (pending(world), found["leads"]) == ([""], [])
    calls = len(world.judge_calls())
    world.run("sweep")
    assert len(world.judge_calls()) == calls


def test_a_report_in_the_second_project_joins_them(world, other, monkeypatch):
    judge(world)
    world.run("report")
    assert pending(world) == [str(world.project)]
    monkeypatch.chdir(other)
    assert [item["project"] for item in world.json("report")["suggestions"]] == [""]
    assert pending(world) == [""]
    assert "for every project" in world.json("ledger", "show", 1)["reason"]


def test_a_report_on_one_named_project_shows_the_judge_no_other(world, other):
    judge(world)
    for project in (world.project, other):
        world.run("report", "--project", project)
    assert pending(world) == [str(world.project), str(other)]


def test_advice_for_all_cannot_rest_on_one_project(world, other):
    topics = [{"title": "No mocks.", "events": ["~mock"], "personal": True}]
    one_sided = pattern("mock aab")["suggestions"]
    world.judge(
        {"when": "every project", "answer": {"suggestions": one_sided}},
        {"asks": "reader", "answer": {"topics": topics}},
    )
    world.run("sweep")
    assert "all in one project" in world.tool_results("propose")[0]
    assert pending(world) == []


def test_what_names_one_project_stays_in_each(world, other):
    judge(world, personal=False)
    world.run("sweep")
    assert sorted(pending(world)) == sorted([str(world.project), str(other)])


def test_what_was_dismissed_in_one_project_is_no_evidence_for_all(world, other):
    judge(world)
    world.run("report")
    world.run("dismiss", 1)
    world.run("sweep")
    assert pending(world) == [str(other)]


def test_the_judge_does_not_learn_of_a_project_that_it_may_not_see(world):
    other = world.repository("other")
    mock_complaints(world, (1, 2, 3))
    for day in (4, 5, 6):
        session = world.session(day, other)
        session.model = "qwen3"
        world.save(session.prompt(f"why mock PRIVATE {'x' * day}").reply("Sorry."))
    judge(world)
    world.settings('judge_also = ["qwen*"]')
    world.run("report", "--project", other)
    world.run("report", "--project", world.project)
    world.settings("")
    (world.root / "judge.jsonl").write_text("")
    world.run("sweep")
    shown = (world.root / "judge.jsonl").read_text()
    assert "PRIVATE" not in shown
    assert "every project" not in shown
    assert "" not in pending(world)
