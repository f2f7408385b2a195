import pytest


def on(model, script):
    def scripted(session):
        session.model = model
        return script(session.prompt("rename the button"))

    return scripted


def small(session):
    for _ in range(8):
        session.read("a.py")
    return session.edit("a.py").reply("Renamed.")


def findings(world):
    return world.json("usage")["findings"]


def test_small_clean_sessions_on_a_top_model_show_the_saving(world):
    world.habit(on("claude-opus-4-1", small))
    [finding] = findings(world)
    paid = world.json("usage")["totals"]["cost_usd"]
    # Sonnet's every price is a fifth of this model's.
    assert finding["saving_usd"] == pytest.approx(paid * 0.8)
    assert (finding["cheaper_model"], finding["sessions"]) == ("claude-sonnet-4-6", 3)
    assert finding["text"] in world.run("usage").stdout
    assert world.json("show")["findings"][0]["saving_usd"] == pytest.approx(paid * 0.8 / 3)


@pytest.mark.parametrize(
    ("model", "script", "days"),
    [
        ("claude-opus-4-1", small, (1, 2)),
        ("claude-sonnet-4-5", small, (1, 2, 3)),
        ("claude-opus-4-1", lambda s: s.reply("Only cents."), (1, 2, 3)),
        ("claude-opus-4-1", lambda s: small(small(s)), (1, 2, 3)),
        ("claude-opus-4-1", lambda s: small(s.run("pytest", "failed", 1)), (1, 2, 3)),
        ("claude-opus-4-1", lambda s: small(s.call("ExitPlanMode", {})), (1, 2, 3)),
    ],
)
def test_rare_cheap_large_or_hard_sessions_raise_nothing(world, model, script, days):
    world.habit(on(model, script), days)
    assert findings(world) == []


def test_a_saving_under_a_twentieth_of_the_spend_is_not_mentioned(world):
    world.habit(on("claude-opus-4-1", small))
    (finding,) = findings(world)
    world.habit(on("claude-opus-4-1", lambda s: small(small(small(s)))), days=range(4, 25))
    assert finding["saving_usd"] < 0.05 * world.json("usage")["totals"]["cost_usd"]
    assert findings(world) == []


def failing(*tools):
    def script(session):
        for tool in tools * 2:
            session.call(tool, {}, "timed out", failed=True)
        return session.call(tools[0], {})

    return on("claude-haiku-4-5", script)


def test_a_tool_that_keeps_failing_is_named_and_its_model_is_not(world):
    world.habit(failing("mcp__db__query", "mcp__db__query"))
    [finding] = findings(world)
    assert (finding["subject"], finding["error_rate"]) == ("mcp__db__query", 0.8)


def test_a_model_that_fails_with_many_tools_is_named(world):
    world.habit(failing("Edit", "Read"))
    assert [finding["subject"] for finding in findings(world)] == ["claude-haiku-4-5"]


def test_a_few_bad_sessions_among_many_good_calls_raise_nothing(world):
    world.habit(failing("Read", "Read"))
    world.habit(on("claude-haiku-4-5", small), days=range(1, 9))
    assert findings(world) == []


def test_failing_tests_are_not_an_error_rate(world):
    def red(session):
        return session.run("pytest", "x", 1).run("pytest", "x", 1).run("pytest", "x", 1)

    world.habit(on("claude-haiku-4-5", red))
    assert findings(world) == []


def test_right_sizing_stays_out_of_the_ledger(world):
    world.habit(on("claude-opus-4-1", small))
    assert findings(world)[0]["saving_usd"] >= 1
    assert world.advice() == []


def test_an_error_rate_is_found_though_no_error_recurs_and_stays_out_of_the_ledger(world):
    for day, word in enumerate(["north", "south", "east"], 1):
        session = world.session(day).prompt("go")
        for side in ("left", "right", "top"):
            session.call("mcp__db__query", {"q": side}, f"no {word} {side} table", failed=True)
        world.save(session)
    assert any(finding["error_rate"] == 1 for finding in findings(world))
    assert world.advice() == []
