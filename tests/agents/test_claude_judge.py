import json

import pytest

from counsel.agents.claude.judge import ClaudeJudge
from counsel.core.settings import Settings
from counsel.llm.judge import JudgeError, Question

NOTHING = {"topics": []}
GOOD = {"type": "result", "is_error": False, "structured_output": {"patterns": []}}


@pytest.fixture
def ask(world, monkeypatch):
    monkeypatch.setattr(ClaudeJudge, "_pause", lambda self, seconds: None)

    def ask(*rules, timeout=60):
        world.judge(*rules)
        judge = ClaudeJudge(
            str(world.bin / "claude"), Settings(judge_timeout=timeout), world.root / "j"
        )
        return judge.ask(Question("system", "hello", {})).answer

    return ask


def failure(**fields):
    return {"result": {"is_error": True} | fields, "exit": 1}


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (failure(api_error="usage_limit_reached", api_error_status=429, result="5pm"), "5pm"),
        (failure(api_error="no_credential", result="Not logged in"), "Not logged in"),
        (failure(result="Credit balance is too low") | {"exit": 0}, "Credit balance"),
        (failure(subtype="error_max_turns", errors=["too many turns"]), "too many turns"),
        ({"result": {"result": "I would rather chat"}}, "no answer"),
        ({"stderr": "unknown option --tools", "exit": 1}, "unknown option"),
        ({"stdout": "<html>"}, "<html>"),
    ],
)
def test_a_lasting_failure_gives_its_reason_and_is_not_retried(world, ask, rule, reason):
    with pytest.raises(JudgeError, match=reason):
        ask(rule)
    assert len(world.judge_calls()) == 1


def test_a_judge_that_hangs_is_stopped(ask):
    with pytest.raises(JudgeError, match="timed out"):
        ask({"sleep": 60}, timeout=1)


def test_an_overloaded_server_is_tried_again(world, ask):
    assert ask(failure(api_error_status=529) | {"times": 2}) == NOTHING
    assert len(world.judge_calls()) == 3


def test_the_answer_is_found_in_verbose_output(ask):
    assert ask({"stdout": json.dumps([{"type": "system"}, GOOD])}) == GOOD["structured_output"]


def test_an_older_client_is_asked_without_the_flag_that_it_lacks(world, ask, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    old = {"when": "--safe-mode", "stderr": "error: unknown option '--safe-mode'", "exit": 1}
    assert ask(old) == NOTHING
    assert "CLAUDECODE" not in world.judge_calls()[-1]["env"]
