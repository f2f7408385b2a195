"""Tokens, cost and time: each counted once, and the same in every view."""

import copy
import csv
import io
import json
import os
import time
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.agents.claude.scripted import ScriptedSession
from counsel.core import clock
from counsel.store import judging, upkeep
from counsel.usage import rollups as deriving
from counsel.usage.activity import packed, seconds_in, unpacked

TOKENS = ("input", "output", "cache_write", "cache_read")
NOON = clock.parse("2026-06-10T12:00:00Z")


@pytest.fixture
def zone(monkeypatch):
    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    move("UTC")
    yield move
    os.environ.pop("TZ", None)
    time.tzset()


def answer(session, model="claude-sonnet-4-5", id=None, fields=None, **usage):
    message = {"id": id or f"msg_{session.id}{len(session.records)}", "model": model}
    message |= {"content": [{"type": "text", "text": "ok"}], "usage": usage}
    return session.record("assistant", message=message, **(fields or {}))


def totals(world, *args):
    return world.json("usage", *args)["totals"]


def busy(world, at, minutes):
    session = ScriptedSession(world.project, at - 6000).prompt("go")
    for _ in range(minutes * 10):
        session.reply("working")
    return session


@pytest.mark.parametrize("fields", [{}, {"requestId": "req_1"}])
def test_a_response_on_several_lines_counts_once_at_its_largest(world, fields):
    session = world.session()
    for output in (1, 90, 40):
        world.save(answer(session, id="msg_1", fields=fields, input_tokens=7, output_tokens=output))
        found = totals(world)
    assert (found["input"], found["output"], found["requests"]) == (7, 90, 1)


def test_subagents_count_once_under_their_parent(world):
    parent = answer(world.session().prompt("go"), output_tokens=1)
    child = ScriptedSession(world.project, parent.at, parent.id, isSidechain=True, agentId="a1")
    answer(child, "claude-haiku-4-5", "msg_both", output_tokens=20)
    only_relayed = copy.deepcopy(child.records[0])
    only_relayed["message"] |= {"id": "msg_relayed", "usage": {"output_tokens": 300}}
    for relayed in (child.records[0], only_relayed):
        parent.record(
            "progress", data={"type": "agent_progress", "agentId": "a1", "message": relayed}
        )
    folder = world.save(parent).with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    (folder / "agent-a1.jsonl").write_bytes(b"".join(child.lines()))
    [row] = world.json("usage", "--by", "session")["rows"]
    assert (row["key"], row["output"], row["requests"]) == (parent.id, 321, 3)


def test_one_hour_cache_writes_are_priced_apart(world):
    split = {"ephemeral_5m_input_tokens": 60_000, "ephemeral_1h_input_tokens": 40_000}
    world.save(answer(world.session(), cache_creation_input_tokens=100_000, cache_creation=split))
    assert totals(world)["cost_usd"] == pytest.approx(0.06 * 3.75 + 0.04 * 6)


def test_long_context_is_priced_by_request_and_not_by_total(world):
    session = world.session()
    for tokens in (150_000, 150_000, 250_000):
        answer(session, input_tokens=tokens)
    world.save(session)
    assert totals(world)["cost_usd"] == pytest.approx(0.3 * 3 + 0.25 * 6)


def test_an_unknown_model_has_no_price_until_the_settings_give_one(world):
    world.save(answer(answer(world.session(), "homebrew", input_tokens=500), input_tokens=1000))
    found = world.json("usage", "--by", "model")
    assert [row["cost_usd"] for row in found["rows"]] == [0.003, None]
    assert found["totals"]["unpriced_models"] == ["homebrew"]
    text = world.run("usage").stdout
    assert "leaves out 500 tokens with no price: homebrew" in text
    world.settings("[prices.homebrew]\ninput = 2000\noutput = 1")
    assert (totals(world)["cost_usd"], totals(world)["unpriced_tokens"]) == (1.003, 0)
    world.settings("")
    assert world.json("show")["totals"]["cost_usd"] == 0.003


def test_time_is_merged_active_intervals(world, zone):
    idle = busy(world, NOON, 10)
    idle.at += 3 * clock.HOUR
    world.save(idle.prompt("back").reply("hello"), busy(world, NOON + 5 * clock.MINUTE, 10))
    assert [s["totals"]["active_seconds"] for s in world.json("sessions")] == [606, 600]
    assert totals(world)["active_seconds"] == 906


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 20)), max_size=8))
def test_overlapping_time_counts_once(pieces):
    text = " ".join(f"{start} {start + length}" for start, length in pieces)
    seconds = {second for start, length in pieces for second in range(start, start + length)}
    assert seconds_in(text) == seconds_in(packed(unpacked(text))) == len(seconds)


def test_days_are_the_users_own_and_follow_a_change_of_zone(world, zone):
    def days(*args):
        return {row["key"]: row["active_seconds"] for row in world.json("usage", *args)["rows"]}

    world.save(busy(world, clock.parse("2026-05-31T23:56:00Z"), 10))
    assert days() == {"2026-05-31": 240, "2026-06-01": 360}
    assert days("--until", "2026-05-31") == {"2026-05-31": 240}
    assert days("--by", "week") == {"2026-05-25": 240, "2026-06-01": 360}
    assert days("--by", "month", "--since", "2026-06-01") == {"2026-06": 360}
    assert totals(world)["sessions"] == 1
    zone("XXX-5:45")
    assert days() == {"2026-06-01": 600}


def varied(world):
    for days_ago, model in [(1, "claude-opus-4-6"), (9, "claude-haiku-4-5"), (40, "homebrew")]:
        session = world.session(days_ago, world.root / f"project{days_ago % 2}").prompt("go")
        session.read("a.py").call("Skill", {"skill": f"skill{days_ago}"})
        session.model = model
        session.run("pytest", "failed", 1).reply("done")
        calls = [{"type": "tool_use", "id": f"{session.id}{n}", "name": n} for n in "ABC"]
        session.reply("").records[-1]["message"]["content"] = calls
        world.save(session)


def test_every_view_gives_the_same_figures(world):
    varied(world)
    total = totals(world)
    views = [[session["totals"] for session in world.json("sessions")]]
    views.append(
        [m for s in world.json("sessions") for m in world.json("show", s["id"])["by_model"]]
    )
    for by in ("day", "week", "month", "project", "model", "agent", "user", "session", "tool"):
        views.append(world.json("usage", "--by", by)["rows"])
    views.append(list(csv.DictReader(io.StringIO(world.run("usage", "--csv").stdout))))
    for rows in views:
        for name in (*TOKENS, "cost_usd", "requests", "calls", "failures"):
            assert sum(float(row[name] or 0) for row in rows) == pytest.approx(total[name])


@pytest.mark.parametrize("by", ["project", "model", "agent", "user", "skill"])
def test_a_row_has_the_figures_of_its_filter(world, by):
    varied(world)
    rows = world.json("usage", "--by", by)["rows"]
    assert rows
    for row in rows:
        assert totals(world, f"--{by}", row["key"]).items() <= row.items()
        assert len(world.json("sessions", f"--{by}", row["key"])) == row["sessions"]


def test_the_same_data_twice_gives_the_same_figures(world):
    varied(world)
    before = world.json("usage")
    for log in list(world.claude.rglob("*.jsonl")):
        log.with_name(f"copy-{log.name}").write_bytes(log.read_bytes() * 2)
    assert world.json("usage") == before


def test_only_the_session_that_grew_is_read_again(world):
    varied(world)
    world.save(live := world.session(1).prompt("go").reply("one"))
    before = totals(world)
    world.save(live.reply("two"))
    with mock.patch.object(deriving, "tallied", wraps=deriving.tallied) as tallied:
        assert totals(world)["requests"] == before["requests"] + 1
        totals(world)
    assert tallied.call_count == 1


def test_many_sessions_are_tallied_in_several_transactions(world, monkeypatch):
    monkeypatch.setattr("counsel.usage.refresh.AT_ONCE", 2)
    monkeypatch.setattr("counsel.sessions.refresh.AT_ONCE", 2)
    monkeypatch.setattr("counsel.store.batches._EVENTS_A_TASK", 4)
    world.habit(lambda session: session.prompt("go").reply("ok"), days=[1] * 5)
    assert (totals(world)["sessions"], totals(world)["output"]) == (5, 900)
    assert all(session["recap"] for session in world.json("sessions"))


def test_a_pruned_session_leaves_the_totals_and_a_topic_joins_them(world):
    varied(world)
    gone, kept, _ = world.json("sessions")
    before, db = totals(world), world.store()
    upkeep.delete_sessions(db, [gone["id"]])
    assert totals(world)["tokens"] == before["tokens"] - gone["totals"]["tokens"]
    judging.save_recap(db, kept["id"], "Fixed the cart.", "Checkout")
    [row] = world.json("usage", "--by", "topic")["rows"]
    assert (row["key"], row["tokens"]) == ("checkout", kept["totals"]["tokens"])
    assert "Fixed the cart." in world.run("show", kept["id"]).stdout


def test_a_repeat_view_imports_nothing_heavy(world):
    varied(world)
    world.run("sessions")
    for view in ("usage", "sessions", "show"):
        process = world.spawn(view, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {
            line.rpartition("|")[2].strip() for line in process.communicate()[1].split("\n")
        }
        assert process.returncode == 0 and "click" in imported
        assert not imported & {
            "rich.console",
            "genai_prices",
            "pydantic",
            "counsel.detect.registry",
        }


# From ccusage 20.0.24, offline: input, output, cache write, cache read and dollars.
CCUSAGE = {
    ("context-evaluator", "claude-code"): (11_680, 213_554, 7_946_760, 203_595_372, 161.73),
    ("claude-code-log", "claude-code"): (60_832, 181_363, 2_465_217, 36_970_931, 33.42),
    ("sniffly", "claude-code"): (293, 19_313, 206_624, 4_302_385, 2.36),
    ("skills", "claude-code"): (6_117, 366_252, 3_646_613, 112_387_511, 97.95),
    ("skills", "codex"): (816_136, 113_536, 0, 38_246_912, 25.89),
    ("ai-sessions", "claude-code"): (265, 12_700, 55_442, 1_295_467, 0.79),
    ("ai-sessions", "codex"): (33_995, 14_976, 0, 181_760, 0.21),
}


@pytest.fixture
def replay(world, real_logs, monkeypatch):
    """Prices have dates, so the logs keep theirs, unlike with `world.lay_out`."""

    def read_from(source):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(real_logs / source / "claude"))
        monkeypatch.setenv("CODEX_HOME", str(real_logs / source / "codex"))

    return read_from


def assert_matches(found, expected):
    assert [found[name] for name in TOKENS] == pytest.approx(expected[:4], rel=0.001)
    assert round(found["cost_usd"], 2) == pytest.approx(expected[4], rel=0.02)


@pytest.mark.parametrize(("source", "agent"), CCUSAGE)
def test_real_logs_agree_with_ccusage(world, replay, source, agent):
    replay(source)
    assert_matches(totals(world, "--agent", agent), CCUSAGE[source, agent])


def test_ccusage_misses_a_log_that_has_spaces_after_its_colons(world, replay, real_logs):
    replay("session-share")
    [spaced] = [
        log
        for log in (real_logs / "session-share").rglob("*.jsonl")
        if b'"usage": {' in log.read_bytes()
    ]
    records = [json.loads(line) for line in spaced.read_bytes().splitlines() if b'"usage"' in line]
    missed, total = world.json("show", spaced.stem)["totals"], totals(world)
    assert missed["requests"] == len({record["message"]["id"] for record in records})
    rest = {name: total[name] - missed[name] for name in (*TOKENS, "cost_usd")}
    assert_matches(rest, (3_067, 210, 516_125, 3_437_827, 4.21))


def test_ccusage_prices_codex_at_an_offer_that_did_not_apply_and_guesses_a_model(world, replay):
    """Sol's reduced price ran from 21 August to 30 November 2026. These logs are older."""
    replay("deploy-bot")
    found = world.json("usage", "--model", "gpt-5.6-sol")
    assert max(row["key"] for row in found["rows"]) < "2026-08-21"
    assert totals(world)["unpriced_models"] == ["codex-auto-review"]
    world.settings("""[prices]
        "gpt-5.6-sol" = {input = 4, output = 20, cache_read = 0.4}  # the offer
        "gpt-5.6-terra" = {input = 2, output = 12, cache_read = 0.2}  # its price from 30 July
        "codex-auto-review" = {input = 0.2, output = 1.2, cache_read = 0.02}  # that of Luna
    """)
    assert_matches(totals(world), (9_303_087, 375_214, 0, 82_540_416, 66.63))
    assert round(totals(world)["cost_usd"], 2) == 66.63
