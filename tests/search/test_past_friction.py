"""Friction from before the window, in the digest."""

import json

from counsel.core import clock
from counsel.search.past_friction import MOST, PastFriction
from tests.support.habits import bare_pytest, pattern

OLD = "stop mocking the payments database in integration tests"
NEW = "you mocked the payments database again"


def complaint(world, days, words, project=None):
    world.save(world.session(days, project).prompt("add a test").edit("a.py").prompt(words))


def similar(world, *texts, visible=True):
    since, db = clock.last_days(30).since, world.store()
    sessions = [name for (name,) in db.execute("SELECT id FROM sessions") if visible]
    return PastFriction(db, str(world.project), since, sessions).similar(texts)


def test_only_alike_friction_of_this_project_from_before_the_window_comes_back(world):
    complaint(world, 90, OLD)
    complaint(world, 80, "make the header blue")
    complaint(world, 70, f"{OLD} elsewhere", world.root / "blog")
    complaint(world, 2, NEW)
    assert similar(world, NEW) == [f"{clock.day(clock.now() - 90 * clock.DAY + 18_000)}: {OLD}"]
    assert similar(world, NEW, visible=False) == []


def test_a_repeated_error_is_one_line_and_the_lines_are_few(world):
    world.habit(bare_pytest, days=(50, 60))
    for letter in "abcdefgh":
        complaint(world, 90, f"{letter * 4} {letter * 5} {letter * 6} again")
        complaint(world, 90, f"{OLD} {letter}")
    (line,) = similar(world, "bash: pytest: command not found")
    assert "in 2 sessions: pytest -x → bash: pytest: command not found" in line
    assert len(similar(world, OLD)) == 1
    assert len(similar(world, *(f"{letter * 4} {letter * 5}" for letter in "abcdefgh"))) == MOST


def test_the_judge_sees_it_and_cannot_cite_it(world):
    for days in (70, 80, 90):
        complaint(world, days, OLD)
    for days in (2, 3, 4):
        complaint(world, days, NEW)
    old = [f"e{event.id}" for event in world.events() if event.text == OLD]
    payload = world.run("sweep", "--show-payload").stdout
    (record,) = [
        json.loads(line) for line in payload.splitlines() if '{"before_the_window"' in line
    ]
    assert OLD in record["before_the_window"][0]

    world.judge(
        {"answer": pattern(leads=[], events=old) | {"topics": [{"title": "a", "events": old}]}}
    )
    assert world.json("sweep")["suggestions"] == []
    assert world.judge_calls("investigator")
    assert world.store().execute("SELECT * FROM tags").fetchall() == []
