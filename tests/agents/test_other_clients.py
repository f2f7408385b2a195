"""The real Copilot CLI, OpenCode and Gemini CLI, against the mock API."""

import pytest

from counsel.detect import leads
from tests.support.other_agents import story, tokens
from tests.support.real_clients import Copilot, Gemini, OpenCode, says


@pytest.mark.parametrize("kind", [Copilot, OpenCode, Gemini])
def test_its_sessions_give_the_true_tokens_and_a_planted_failure_is_found(world, monkeypatch, kind):
    monkeypatch.setattr(leads, "LEAST_DAYS", 1)  # The clients keep the real time.
    world.git(world.project, "init", "-qb", "main")
    (price := world.project / "price.py").write_text("total = a - b\n")
    world.program("pytest", "echo 'bash: pytest: command not found'; exit 127")
    world.program("uv", "echo 4 passed")
    work = [kind.shell("pytest -x"), kind.shell("uv run pytest -x"), says("It passes.")]
    with world.model_api(kind.edit(price, "a - b", "a + b"), *work * 3) as api:
        client = kind(world, api)
        for _ in range(3):
            client.prompt('Fix "price.py".')
            world.store()

    prompt = 'prompt Fix "price.py". headless'
    calls = ["Bash pytest -x failed 127", "Bash uv run pytest -x ok"]
    assert story(world) == [prompt, "Edit price.py ok", *calls, *[prompt, *calls] * 2]
    assert tokens(world) == client.served()
    sessions = world.json("sessions")
    assert [(s["agent"], s["project"]) for s in sessions] == [(kind.agent, str(world.project))] * 3
    assert all(session["totals"]["cost_usd"] for session in sessions)
    (found,) = world.advice()
    assert "uv run pytest" in found["remedy"]["text"]
    assert {each["session"] for each in found["evidence"]} == {s["id"] for s in sessions}
