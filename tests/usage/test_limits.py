"""`counsel limits` and the status line."""

import json
import os
import subprocess
import time

import pytest

from counsel.core import clock
from counsel.core.settings import load_settings
from counsel.mcp import daily
from counsel.mcp.access import Access
from tests.support import mock_model_api
from tests.support.habits import bare_pytest
from tests.support.rollouts import Codex, Rollout
from tests.support.served import chromium, served
from tests.support.terminals import Terminal
from tests.web.driving import dashboard, open_at, tab

NOON = "2027-01-11T12:00:00Z"
HOUR = 1 / 24


@pytest.fixture
def noon(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", NOON)
    return clock.now() // 1000


def windows(world):
    return {(w["agent"], w["name"]): w for w in world.json("limits")["windows"]}


def line(world, **payload):
    return world.run("statusline", input=json.dumps(payload)).stdout.strip()


def codex(world, days_ago, tokens, **primary):
    rollout = Rollout(world, days_ago).prompt("go").reply("Done.", tokens)
    rollout.event("token_count", rate_limits={"primary": {"window_minutes": 300} | primary}).save()
    return rollout.id


def test_codex_gives_the_share_and_counsel_estimates_the_pace_and_who_used_it(world, noon):
    codex(world, 3 * HOUR, 9000, used_percent=99, resets_at=noon - 7300)
    small = codex(world, 1.5 * HOUR, 1000, used_percent=10, resets_at=noon + 3 * 3600)
    large = codex(world, HOUR, 3000, used_percent=50, resets_at=noon + 3 * 3600)
    (window,) = windows(world).values()
    assert (window["used_percent"], window["resets_at"]) == (50, "2027-01-11T15:00:00Z")
    assert window["estimated_full_at"] == "2027-01-11T14:00:00Z"
    shares = [(share["key"], share["estimated_share"]) for share in window["sessions"]]
    assert shares == [(large, 0.75), (small, 0.25)]
    assert "(estimate)" in world.run("limits").stdout


def test_an_older_codex_gives_the_time_left(world, noon):
    codex(world, HOUR, 10, used_percent=7, window_minutes=299, resets_in_seconds=7188)
    assert windows(world)["codex", "5-hour"]["resets_at"] == "2027-01-11T13:00:00Z"


def test_a_figure_for_a_window_that_has_reset_is_not_shown_or_replaced_by_a_guess(world, noon):
    codex(world, 1, 10, used_percent=80, resets_at=noon - 3600)
    world.save(world.session(HOUR).prompt("go").reply("Done."))
    assert {window["used_percent"] for window in windows(world).values()} == {None}
    assert "% used" not in world.run("limits").stdout


def test_retries_are_one_hit_and_other_errors_none(world, noon):
    session = world.session(1)
    session.model = "<synthetic>"
    session.reply("You've hit your limit · resets 7:30pm (Asia/Kolkata)").reply("API Error: 429")
    world.save(session.reply("You've hit your limit · resets 7:30pm (Asia/Kolkata)"))
    (hit,) = world.json("limits")["hits"]
    assert (hit["at"], hit["resets_at"]) == ("2027-01-10T12:00:06Z", "2027-01-10T14:00:00Z")


def test_the_status_line_shows_the_nearest_limit_and_passes_both_on(world, noon):
    world.habit(bare_pytest)
    world.advice()
    shares = {
        "five_hour": {"used_percentage": 20, "resets_at": noon + 3600},
        "seven_day": {"used_percentage": 91.5, "resets_at": noon + 200_000},
    }
    shown = line(world, context_window={"used_percentage": 42}, rate_limits=shares)
    assert shown.startswith("context 42% | weekly limit 91%, resets ")
    assert shown.endswith(" | counsel: 1 pending")
    assert line(world, cwd=str(world.repository("blog"))) == "counsel: 0 pending"
    shares["five_hour"]["used_percentage"] = 5  # from a session that has been idle
    line(world, rate_limits=shares)
    assert [window["used_percent"] for window in windows(world).values()] == [20, 91.5]


@pytest.mark.parametrize(
    "given",
    [b"", b"[1", b"\xff", b'{"cwd": "\\ud800", "rate_limits": {"five_hour": {"resets_at": NaN}}}'],
)
def test_the_fast_command_survives_any_input_and_makes_no_store(world, given):
    command = json.loads(world.run("statusline", "--setup").stdout)["statusLine"]["command"]
    done = subprocess.run(command, shell=True, input=given, capture_output=True, check=True)
    assert (done.stdout, world.state.exists()) == (b"counsel: 0 pending\n", False)


def test_an_agent_sees_only_its_own_projects_share(world, noon):
    world.save(world.session(HOUR, world.repository("blog"), name="theirs").reply("a"))
    world.save(world.session(HOUR, name="ours").reply("a"))
    access = Access(load_settings(), str(world.project))
    with access.store() as db:
        answer = json.dumps(daily.limits(db, access))
    assert "ours" in answer and "theirs" not in answer and "blog" not in answer


def talk_beside_open_pages(world, claude, use_more):
    """Two turns in the real client, while the dashboard shows Limits and then the session."""
    with chromium() as browser, served(world) as server, dashboard(browser, server) as limits:
        from playwright.sync_api import expect

        expect.set_options(timeout=30_000)
        open_at(limits, "/limits")
        (sessions := limits.context.new_page()).goto(f"{server.url}/sessions")
        expect(limits.locator(".empty")).to_contain_text("No request")
        expect(sessions.locator(".empty")).to_contain_text("No sessions yet")
        terminal = Terminal([claude, "hello"], cwd=world.project)
        try:
            terminal.expect(b"42%,")
            expect(limits.locator(".limit").first).to_contain_text("42% used")
            sessions.locator(".session-title").click()
            tab(sessions, "Events")
            expect(sessions.get_by_role("listbox")).to_contain_text("hello")
            use_more()
            terminal.type("onwards")
            terminal.expect(b"onwards")
            terminal.type("\r")
            terminal.expect(b"57")
            expect(sessions.get_by_role("listbox")).to_contain_text("onwards")
            expect(limits.locator(".limit").first).to_contain_text("57% used")
        finally:
            terminal.close()


def test_the_real_clients_figures_and_hits_arrive(world, monkeypatch):
    world.needs("node")
    claude, resets = world.needs("claude"), int(time.time()) + 7200
    unified = {"status": "allowed", "5h-utilization": 0.42, "5h-reset": resets}
    more = {"5h-utilization": 0.57}
    full = {"status": "rejected", "representative-claim": "five_hour", "reset": resets}

    def headers(claudes, percent):
        codexes = {"used-percent": percent, "window-minutes": 300, "reset-at": resets}
        return {f"anthropic-ratelimit-unified-{name}": v for name, v in claudes.items()} | {
            f"x-codex-primary-{name}": value for name, value in codexes.items()
        }

    send, usual = mock_model_api.Handler.send, headers(unified, 17)
    monkeypatch.setattr(
        mock_model_api.Handler,
        "send",
        lambda *args, headers=None, **more: send(*args, headers=headers or usual, **more),
    )
    world.claude.mkdir()
    world.run("setup", "--only", "statusline", "--agent", "claude-code", "--yes")
    trusted = {str(world.project): {"hasTrustDialogAccepted": True}}
    first_run = {"hasCompletedOnboarding": True, "theme": "dark", "projects": trusted}
    (world.home / ".claude.json").write_text(json.dumps(first_run))
    refusal = {"when": "too much", "times": 0, "status": 429, "headers": headers(full, 100)}
    with world.model_api(refusal | {"error": {"type": "usage_limit_reached"}}) as api:
        os.environ["CLAUDE_CODE_OAUTH_TOKEN"] = os.environ.pop("ANTHROPIC_API_KEY")
        talk_beside_open_pages(world, claude, lambda: usual.update(headers(unified | more, 17)))
        (client := Codex(world, api)).exec("hello")
        found = windows(world)
        assert [found[a, "5-hour"]["used_percent"] for a in ("claude-code", "codex")] == [57, 17]
        subprocess.run([claude, "-p"], input=b"too much", capture_output=True, timeout=60)
        with pytest.raises(AssertionError, match="usage limit"):
            client.exec("too much")
    hits = [(h["agent"], h["name"], h["resets_at"]) for h in world.json("limits")["hits"]]
    assert hits == [(a, "5-hour", clock.iso(resets * 1000)) for a in ("codex", "claude-code")]


@pytest.mark.parametrize(
    ("reports", "used"),
    [
        ([("idle", 30, 1), ("busy", 88, 1), ("idle", 30, 1)], 88),
        ([("busy", 88, 1), ("unseen", 30, 1)], 88),
        ([("busy", 88, 1), ("busy", 2, 2), ("busy", 3, 3)], 3),
        ([("idle", 30, 1), ("busy", 88, 1), ("busy", 2, 2), ("idle", 30, 1)], 2),
        ([("old", 88, 1), ("new", 2, 1), ("new", 2, 2)], 2),
    ],
)
def test_a_lower_figure_is_believed_from_a_session_that_has_had_a_reply(world, reports, used):
    resets = clock.now() // 1000 + 86_400
    for session, percent, replies in reports:
        payload = {
            "session_id": session,
            "cost": {"total_api_duration_ms": 4000 * replies},
            "rate_limits": {"seven_day": {"used_percentage": percent, "resets_at": resets}},
        }
        world.run("statusline", input=json.dumps(payload))
    assert [w["used_percent"] for w in world.json("limits")["windows"] if w["resets_at"]] == [used]
