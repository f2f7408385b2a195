"""The real `codex`, against the mock API."""

import json

from counsel.remedies.kinds.hook import Hook
from counsel.upkeep.doctor import examine
from tests.support.fixes import CODEX, applied
from tests.support.rollouts import Codex, Rollout


def script(*calls):
    source = "".join(f"text(await tools.{tool}({json.dumps(given)}));" for tool, given in calls)
    return {"reply": [{"tool": "exec", "input": source}]}


def command(text):
    return "exec_command", {"cmd": text, "login": False}


def patch(body):
    return "apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n"


def calls(world, prompt):
    events = world.events()
    session = next(event.session for event in events if event.text == prompt)
    return [e for e in events if e.kind == "call" and e.session == session]


def failed_checks(world):
    world.settings('judge = "off"')
    return [check.name for check in examine() if not check.passed]


def accepted_advice(world):
    for day in (1, 2, 3):
        rollout = Rollout(world, day).run("pytest -x", "bash: pytest: command not found", 127)
        rollout.run("uv run pytest -x", "4 passed").save()
    (found,) = world.advice()
    world.run("ledger", "accept", found["id"])
    return found


def test_a_session_and_its_resumption_are_recorded(world):
    slow = ("exec_command", {"cmd": "sleep 1; echo late; exit 4", "yield_time_ms": 250})
    poll = f"""const r = await tools.exec_command({json.dumps(slow[1])});
        text(await tools.write_stdin({{session_id: r.session_id, yield_time_ms: 9000}}));"""
    loop = "for (const n of [1, 2]) await tools.exec_command({cmd: `echo ${n}`, login: false});"
    rules = [
        script(command("echo fine"), command("cat missing.py")),
        script(patch("*** Add File: a.py\n+a = 1\n*** Add File: b.py\n+b = 1")),
        script(patch("*** Update File: a.py\n@@\n-not there\n+a = 2")),
        *({"reply": [{"tool": "exec", "input": source}]} for source in (poll, loop)),
        {"reply": [{"text": "Fixed."}]},
    ]
    with world.model_api(*rules) as api:
        codex = Codex(world, api)
        codex.exec("Fix the cart.")
        world.store()
        codex.exec("resume", "--last", "Anything left?")

    made = calls(world, "Fix the cart.")
    assert [(c.command or c.path.rpartition("/")[2], c.outcome, c.exit_code) for c in made] == [
        ("echo fine", "ok", None),
        ("cat missing.py", "failed", 1),
        ("a.py", "ok", None),
        ("b.py", "ok", None),
        ("a.py", "failed", None),
        (slow[1]["cmd"], "failed", 4),
        ("echo 1", "ok", None),
        ("echo 2", "ok", None),
    ]
    prompts = [(e.text, e.marks) for e in world.events() if e.kind == "prompt"]
    assert prompts == [("Fix the cart.", "headless"), ("Anything left?", "headless")]
    log = (world.root / "api.jsonl").read_text().splitlines()
    served = [entry["usage"] for entry in map(json.loads, log) if entry.get("usage")]
    query = "SELECT count(*), sum(output), sum(cache_read) FROM requests"
    assert world.store().execute(query).fetchone() == (
        len(served),
        sum(usage["output"] for usage in served),
        sum(usage["cache_read"] for usage in served),
    )


def test_a_rule_reaches_the_model_and_a_guard_stops_a_call_once_it_is_trusted(world):
    found = accepted_advice(world)
    world.run("do", found["id"], input="y\n")
    world.run("do", found["id"], "--stronger", input="y\n")
    world.program("pytest", "echo 4 passed")
    rules = [script(command("pytest -x")) | {"when": word} for word in ("Before", "After")]
    with world.model_api(*rules) as api:
        codex = Codex(world, api)
        assert set(failed_checks(world)) == {"guards"}
        codex.exec("Before")
        codex.trust_hooks()
        assert failed_checks(world) == []
        codex.exec("After")

    assert json.dumps(found["remedy"]["text"])[1:-1] in json.dumps(world.api_requests()[-1])
    assert [call.outcome for call in calls(world, "Before")] == ["ok"]
    assert [call.outcome for call in calls(world, "After")] == ["blocked"]


def test_codex_finds_the_hooks_of_the_user_and_of_the_project(world):
    with world.model_api() as api:
        codex = Codex(world, api)
        world.run("hook", "install", "--agent", "codex")
        world.run("hook", "install", "--agent", "codex", "--project")
        assert failed_checks(world) == ["logs", "hooks: codex"]
        files = {hook["key"].partition(":")[0] for hook in codex.trust_hooks()}

    assert files == {str(root / ".codex/hooks.json") for root in (world.home, world.project)}
    assert failed_checks(world) == ["logs"]


def test_a_failed_check_goes_back_in_words_that_are_not_the_persons(world):
    applied(world, Hook("before_stop", "false"), agents=[CODEX])
    with world.model_api(script(patch("*** Add File: new.py\n+a = 1"))) as api:
        codex = Codex(world, api)
        codex.trust_hooks()
        codex.exec("Add it.")

    assert "counsel hook" in json.dumps(world.api_requests()[-1])
    assert [e.text for e in world.events() if e.kind == "prompt"] == ["Add it."]
