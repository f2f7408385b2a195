"""A sweep that nobody watches spends no metered money unasked."""

import json

import pytest

from counsel.core.settings import Settings
from counsel.judge.choice import seats, unagreed_billing
from tests.support.habits import mock_complaints, pattern


def objection(world):
    return unagreed_billing(Settings(), seats(Settings(), world.state)[0])


@pytest.mark.parametrize("agreed", [False, True])
def test_a_background_sweep_uses_an_api_key_only_by_agreement(world, monkeypatch, agreed):
    mock_complaints(world)
    world.judge(pattern())
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    world.settings(f"background_turns = 1\nbackground_api_key = {json.dumps(agreed)}")
    world.run("sweep", "--background")
    assert bool(world.judge_calls()) == agreed


@pytest.mark.parametrize(
    ("settings", "is_metered"),
    [
        ({"apiKeyHelper": "pass show key"}, True),
        ({"env": {"ANTHROPIC_AUTH_TOKEN": "dummy"}}, True),
        ({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, True),
        ({"env": {"CLAUDE_CODE_USE_BEDROCK": "0", "ANTHROPIC_API_KEY": ""}}, False),
    ],
)
def test_a_key_in_claudes_own_settings_counts(world, settings, is_metered):
    world.judge()
    world.claude.mkdir()
    (world.claude / "settings.json").write_text(json.dumps(settings))
    assert bool(objection(world)) == is_metered


def test_the_real_claude_tells_a_console_login_from_a_subscription(world, monkeypatch):
    world.needs("node"), world.needs("claude")
    with world.model_api():
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
        assert objection(world) == ""
        monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
        (world.home / ".claude.json").write_text('{"primaryApiKey": "dummy"}')
        assert "background_api_key" in objection(world)
