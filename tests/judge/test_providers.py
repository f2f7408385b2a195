"""Which sessions the judge of a client with many providers may see, and who pays for it."""

import json
import os
import re

import pytest

from counsel.core.settings import load_settings
from counsel.judge.choice import seats, unagreed_billing
from counsel.sweep.request import Sweep, work_for
from tests.support.habits import mock_complaints, old_file
from tests.support.other_agents import lay_out
from tests.support.rollouts import Rollout

OWN_PROVIDER = {
    "COPILOT_PROVIDER_BASE_URL": "http://127.0.0.1:1",
    "COPILOT_PROVIDER_TYPE": "anthropic",
    "COPILOT_MODEL": "claude-sonnet-4.5",
}
OF_GITHUB = {'"isByok":true,"byokKind":"local_user",': ""}
ALL_TIME = ("--days", 9999)


def install(world, *programs, version="1.19.5"):
    for program in programs:
        world.program(program, f"echo {version}")


def set_model(world, model):
    old_file(world.home / ".config/opencode/opencode.jsonc", f'// Mine\n{{"model": "{model}",}}')


def seen(world):
    """The agents whose sessions each judge may see."""
    db, settings = world.store(), load_settings()
    agents = {session["id"]: session["agent"] for session in world.json("sessions", *ALL_TIME)}
    works = (work_for(db, settings, Sweep(9999), seat) for seat in seats(settings, db.folder))
    return {w.seat.agent: {agents[each] for each in w.visible} for w in works if w.visible}


def follow(world):
    """Do as the report's line says. Returns the line."""
    (line,) = [x for x in world.run("report", *ALL_TIME).stdout.splitlines() if "not judged" in x]
    setting, file = re.search(r", set (.+) at the top of (.+)$", line).groups()
    assert os.path.expanduser(file) == str(world.state / "config.toml")
    world.settings(setting)
    return line


@pytest.mark.parametrize(
    ("log", "variables", "is_seen"),
    [
        ({}, OWN_PROVIDER, True),
        ({}, OWN_PROVIDER | {"COPILOT_MODEL": "another"}, False),
        ({}, OWN_PROVIDER | {"COPILOT_PROVIDER_BASE_URL": "https://models.example"}, False),
        ({}, {}, False),
        (OF_GITHUB, {}, True),
        (OF_GITHUB, OWN_PROVIDER, False),
        ({"session.usage_record": "session.other"}, {}, False),
    ],
)
def test_copilot_sees_what_went_where_it_sends_now(world, log, variables, is_seen):
    lay_out(world, "copilot", "shop", log)
    install(world, "copilot")
    os.environ.update(variables)
    assert seen(world) == ({"copilot": {"copilot"}} if is_seen else {})


def test_one_request_to_another_provider_keeps_a_session_from_the_judge(world):
    log = lay_out(world, "copilot", "shop")
    for other in log.parents[1].glob("*/events.jsonl"):
        other.write_text(
            other.read_text().replace(*next(iter(OF_GITHUB.items())), 1) * (other == log)
        )
    install(world, "copilot")
    assert seen(world) == {}


@pytest.mark.parametrize(
    ("model", "is_seen"), [("mock/other", True), ("x/claude-sonnet-4-5", False)]
)
def test_opencode_sees_what_its_provider_ran_whatever_the_model(world, model, is_seen):
    lay_out(world, "opencode", "shop")
    install(world, "opencode")
    set_model(world, model)
    assert bool(seen(world)) == is_seen


def test_opencode_without_a_setting_takes_the_model_that_was_last_picked(world):
    lay_out(world, "opencode", "shop")
    install(world, "opencode")
    assert seen(world) == {}
    recent = {"recent": [{"providerID": "mock", "modelID": "a/b"}]}
    old_file(world.home / ".local/state/opencode/model.json", json.dumps(recent))
    assert seen(world) == {"opencode": {"opencode"}}


@pytest.mark.parametrize(
    ("model", "login", "is_metered"),
    [
        ("openai/gpt-5", "oauth", False),
        ("openai/gpt-5", "api", True),
        ("github-copilot/gpt-5", "oauth", True),
        ("ollama/qwen3", "", False),
    ],
)
def test_background_sweeps_stay_off_metered_accounts(world, model, login, is_metered):
    install(world, "copilot", "opencode", "gemini")
    set_model(world, model)
    logins = {model.partition("/")[0]: {"type": login}}
    old_file(world.home / ".local/share/opencode/auth.json", json.dumps(logins))
    settings = load_settings()
    left_out = {s.agent: bool(unagreed_billing(settings, s)) for s in seats(settings, world.state)}
    assert left_out == {"copilot": True, "opencode": is_metered, "gemini": True}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", {"claude-code": "claude-code", "codex": "codex", "gemini": "gemini"}),
        ("judge = 'claude'", {"claude-code": "claude-code"}),
        ("judge = 'Gemini'", {"gemini": "gemini"}),
        ("judge_agents = ['claude', 'codex']", {"claude-code": "claude-code codex"}),
        ("judge = 'codex'\njudge_agents = 'claude'", {"codex": "claude-code"}),
        (
            "judge_agents = ['own', 'gemini:codex']",
            {"claude-code": "claude-code", "codex": "codex gemini"},
        ),
        ("judge_agents = ['claude:copilot']", {"claude-code": "claude-code"}),
    ],
)
def test_the_settings_say_whose_sessions_go_to_which_judge(world, settings, expected):
    mock_complaints(world)
    Rollout(world).prompt("Go.").save()
    lay_out(world, "gemini", "shop")
    install(world, "claude", "codex", "gemini")
    world.settings(settings)
    assert seen(world) == {judge: set(agents.split()) for judge, agents in expected.items()}


@pytest.mark.parametrize("setting", ["judge = 'cursor'", "judge_agents = ['cursor:nobody']"])
def test_a_judge_that_does_not_exist_is_refused(world, setting):
    mock_complaints(world)
    install(world, "claude")
    world.settings(setting)
    assert "claude, codex, copilot, opencode, gemini" in " ".join(
        world.run("report", exit=1).stderr.split()
    )


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        ("copilot", "copilot is now set to another provider"),
        ("opencode", "only version 1 of opencode can judge"),
        ("gemini", "gemini can judge only with an API key or Vertex AI"),
    ],
)
def test_a_report_says_how_to_let_another_judge_see_them_and_that_works(world, agent, reason):
    lay_out(world, agent, "shop")
    install(world, agent, version="2.2.5")
    set_model(world, "mock/claude-sonnet-4-5")
    login = {"security": {"auth": {"selectedType": "oauth-personal"}}}
    old_file(world.home / ".gemini/settings.json", json.dumps(login))
    world.judge({"answer": {"topics": []}})
    line = follow(world)
    assert reason in line
    assert seen(world) == {"claude-code": {agent}}
    assert "not judged" not in world.run("report", *ALL_TIME).output


def test_an_agent_whose_judge_is_absent_is_offered_the_one_that_is_installed(world):
    lay_out(world, "gemini", "shop")
    assert "not judged" not in world.run("report", *ALL_TIME).output
    install(world, "codex")
    assert "gemini is not installed. To send it to codex" in follow(world)
    assert seen(world) == {"codex": {"gemini"}}
