"""Requests that are easy to miscount or misprice. Prices are the vendors' published ones."""

import os

import pytest

from counsel.core import clock
from counsel.core.events import Request
from counsel.usage.prices import cost_of, rates_for
from tests.support.rollouts import Rollout

USAGE = {"input_tokens": 100_000, "output_tokens": 10_000}


def respond(session, name, usage, model="claude-opus-4-8", **fields):
    message = {"id": name, "model": model, "content": "Done.", "usage": usage}
    return session.record("assistant", message=message, **fields)


@pytest.mark.parametrize("name", ["relay", "msg_1", "msg_01AAAAAAAAAAAAAAAAAAAAAA"])
def test_a_gateway_that_reuses_one_id_has_every_request_counted(world, name):
    for day in (1, 2):
        session = world.session(day)
        for turn in range(3):
            for output in (1, 100):  # one response, on two lines
                respond(session, name, {"input_tokens": 1000 + turn, "output_tokens": output})
            session.prompt("more")
        world.save(session)
    totals = world.json("usage")["totals"]
    assert (totals["requests"], totals["output"]) == (6, 600)


def test_an_advisors_tokens_are_counted_under_its_own_model(world):
    advisor = {"type": "advisor_message", "model": "claude-opus-4-7"} | USAGE
    usage = USAGE | {"iterations": [{"type": "message"} | USAGE, advisor]}
    world.save(respond(world.session(), "msg_1", usage, "claude-sonnet-4-6"))
    rows = world.json("usage", "--by", "model")["rows"]
    assert {row["key"]: row["cost_usd"] for row in rows} == {
        "claude-opus-4-7": 0.75,
        "claude-sonnet-4-6": 0.45,
    }


def test_a_fork_leaves_its_origins_requests_though_the_origin_was_used_later(world):
    origin, fork = (
        world.session(2, name="origin").prompt("a").reply("b"),
        world.session(name="fork"),
    )
    mark = {"sessionId": "fork", "forkedFrom": {"sessionId": "origin"}}
    fork.records = [record | mark for record in origin.records]
    os.utime(world.save(fork.reply("c")), (1, 1))
    world.save(origin.reply("d"))
    assert {s["id"]: s["totals"]["requests"] for s in world.json("sessions")} == {
        "origin": 2,
        "fork": 1,
    }


def test_each_log_says_which_tier_a_request_had(world):
    world.save(respond(world.session(name="fast"), "msg_1", USAGE | {"speed": "fast"}))
    codex = Rollout(world, id="priority").reply("a", 10_000)
    codex.event("thread_settings_applied", thread_settings={"service_tier": "priority"})
    codex.reply("b", 10_000).save()
    Rollout(world, id="local", model_provider="ollama").reply("a", 10_000).save()
    costs = {s["id"]: s["totals"]["cost_usd"] for s in world.json("sessions")}
    assert costs == pytest.approx({"fast": 1.5, "priority": 0.1 + 0.2, "local": 0})


@pytest.mark.parametrize(
    ("model", "tier", "dollars"),
    [
        ("claude-opus-4-6", "fast", 4.5),
        ("anthropic/claude-opus-5-fast", "", 1.5),
        ("claude-opus-5-thinking", "", 0.75),
        ("gemini-claude-opus-4-5-thinking", "", 0.75),
        ("claude-4.5-sonnet-thinking", "", 0.45),
        ("gpt-5.5-xhigh", "", 0.8),
        ("gpt-5.5", "priority", 2.0),
        ("gpt-5.5", "flex", 0.4),
        ("deepseek-r1:14b", "", 0),
        ("deepseek-r1:671b-cloud", "local", None),
        ("claude-haiku-4-5", "fast", None),
    ],
)
@pytest.mark.parametrize("day", ["2026-08-01", "2026-12-01"])
def test_aliases_and_tiers_have_the_vendors_price(model, tier, dollars, day):
    request = Request(1, "s", clock.parse(day), model, 100_000, 10_000)
    nanos = cost_of(request, rates_for(model, {}, tier))
    assert (nanos and nanos / 1e9) == dollars
