"""Generic traces as other people's agents write them."""

import json

from counsel.core import clock


def imported(world, *lines, end="\n"):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    (path := world.root / "trace.jsonl").write_text(text + end)
    return world.run("import", path)


def test_an_error_is_kept_beside_the_output(world):
    imported(world, {"command": "make", "output": "building", "error": "no room"})
    (call,) = world.events()
    assert (call.outcome, call.error, call.output) == ("failed", "no room", "no room\nbuilding")


def test_a_negative_exit_code_is_a_failure(world):
    imported(world, {"command": "make", "exitCode": -9})
    assert [(call.outcome, call.exit_code) for call in world.events()] == [("failed", -9)]


def test_each_run_line_starts_a_session_unless_it_only_ends_one(world):
    call, done = {"command": "make"}, {"run": {"status": "completed"}}
    imported(
        world, {"run": {"title": "One"}}, call, done, {"run": {"title": "One"}}, call, {"run": {}}
    )
    assert sorted(s["totals"]["calls"] for s in world.json("sessions")) == [0, 1, 1]


def test_broken_lines_are_named(world):
    said = imported(world, {"command": "make"}, "{oops", "", {"colour": 1}, '{"comm', end="").stderr
    assert "3 lines could not be read: line 2, 4, 5." in said


def test_no_token_data_means_no_cost(world):
    imported(world, {"command": "make"})
    assert world.json("usage")["totals"]["cost_usd"] is None
    assert "$" not in "".join(world.run(view).stdout for view in ("usage", "sessions"))


def test_a_time_in_the_far_future_stays_with_its_neighbours(world):
    now = clock.now()
    imported(world, {"command": "a", "timestamp": now}, {"command": "b", "timestamp": "2999-01-01"})
    assert [event.at for event in world.events()] == [now, now]
