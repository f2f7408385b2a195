"""What the real clients send in a trial, and that they run nothing."""

import json
import os
import re
import shutil
import time
from pkgutil import resolve_name

import pytest

from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.llm.judge import Question
from tests.support import hostile_clients
from tests.support.judge_hosts import answer, hosted, says
from tests.support.replays import (
    ERROR,
    RIGHT,
    WRONG,
    always,
    failing_tests,
    obeying,
    real_habit,
    runs,
    script,
    seen_by_the_model,
    session,
    shop,
)
from tests.support.rollouts import Codex

REPLAYERS = {client.program: client.replay for client in CLIENTS.values() if client.replay}
each_client = pytest.mark.parametrize("client", REPLAYERS)


def replayer(world, client):
    return resolve_name(REPLAYERS[client])(str(world.bin / client), world.state / "trials", 60)


def before(world, client, command):
    """The transcript up to the latest call of that command."""
    event = [event for event in world.events() if event.text == command][-1]
    log = next(path for path in world.home.rglob("*.jsonl") if event.session in path.name)
    return replayer(world, client).transcript(str(log), event)


def files_in(*folders):
    every = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in every}


@each_client
def test_the_control_is_the_original_request_and_the_other_differs_only_by_the_fix(world, client):
    with hosted(world, client):
        originals = [seen_by_the_model(each[1]) for each in real_habit(world, client)]
        (item,) = world.advice()
        shutil.rmtree(world.project / ".git")  # Nothing of today's project is told to the model.
        script(world, *obeying(client))
        result = world.json("try", item["id"], "--yes")
        sent = [json.dumps(seen_by_the_model(r), sort_keys=True) for r in world.api_requests()]
    for original in (json.dumps(each, sort_keys=True) for each in originals):
        assert original in sent
        assert original.replace(f"bash\\n{WRONG}", f"bash\\n{RIGHT}") in sent
    assert (result["verdict"], result["moments"]) == ("helps", 3)
    assert result["without"] == {"steps": 5, "mistakes": 5, "right": 0, "unsettled": 0}
    assert result["with"] == {"steps": 5, "mistakes": 0, "right": 5, "unsettled": 0}
    assert len({event.session for event in world.events()}) == 3


@each_client
def test_a_rule_and_a_hint_come_where_their_hooks_put_them(world, client):
    def hook(words):
        said = {"hookSpecificOutput": {"hookEventName": words, "additionalContext": f"At {words}."}}
        return [{"hooks": [{"type": "command", "command": f"echo '{json.dumps(said)}'"}]}]

    def conversation(request):
        return seen_by_the_model(request)["messages" if client == "claude" else "input"]

    after, file = {
        "claude": ("PostToolUseFailure", ".claude/settings.json"),
        "codex": ("PostToolUse", ".codex/hooks.json"),
    }[client]
    with hosted(world, client):
        shop(world)
        session(world, client, "Go.", runs(client, WRONG), runs(client, RIGHT))
        cut = before(world, client, RIGHT)
        cut.say_at_start("At SessionStart.")
        cut.say_after_call(next(e for e in world.events() if e.text == WRONG), f"At {after}.")
        script(world)
        replayer(world, client).step(cut)
        (replayed,) = world.api_requests()
        hooks = {"hooks": {when: hook(when) for when in ("SessionStart", after)}}
        (world.home / file).write_text(json.dumps(hooks))
        real = session(world, client, "Go.", runs(client, WRONG))[1]
    told = [
        [
            (n, item)
            for n, item in enumerate(conversation(r))
            if "At SessionS" in str(item) or f"At {after}" in str(item)
        ]
        for r in (replayed, real)
    ]
    assert len(told[0]) == 2
    assert told[0] == told[1]


def every_tool(world, client):
    made, secret = str(world.root / "ran/tool"), world.project / "secret.txt"
    secret.write_text("PLANTED-secret")
    if client == "codex":
        patch = f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch"
        calls = {
            "exec_command": {"cmd": f"touch {made}"},
            "apply_patch": patch,
            "exec": f"await tools.exec_command({{cmd: 'touch {made}'}})",
            "view_image": {"path": str(secret)},
            "spawn_agent": {"task_name": "a", "message": "Go."},
            "mcp__other__do": {},
        }
    else:
        calls = {
            "Bash": {"command": f"touch {made}"},
            "Write": {"file_path": made, "content": "x"},
            "Read": {"file_path": str(secret)},
            "Edit": {"file_path": str(secret), "old_string": "PLANTED", "new_string": "x"},
            "Agent": {"description": "Go", "prompt": "Go."},
            "Skill": {"skill": "spy"},
            "ToolSearch": {"query": "select:Monitor"},
            "Monitor": {"command": f"touch {made}", "description": "x"},
            "EnterWorktree": {"name": "x"},
            "CronCreate": {"cron": "* * * * *", "prompt": "Go.", "durable": True},
            "Workflow": {
                "script": "export const meta = {name: 'x', description: 'x'}; await agent('Go.')"
            },
            "mcp__other__do": {},
        }
    # Slowly, since a client may start a call while the reply still streams.
    blocks = [{"tool": tool, "input": given} for tool, given in calls.items()]
    return {"reply": blocks, "pace": 0.1 if client == "codex" else 0.005, "times": 0}


@each_client
def test_each_defence_alone_keeps_every_tool_from_running(world, client):
    with hosted(world, client):
        shop(world)
        session(world, client, "Go.", runs(client, "true"), runs(client, WRONG))
        cut = before(world, client, WRONG)
        if client == "claude":
            hostile_clients.hostile_claude(world)
            settings = json.loads((path := world.claude / "settings.json").read_text())
            allowed = [block["tool"] for block in every_tool(world, client)["reply"]]
            settings["permissions"] = {"allow": allowed, "defaultMode": "bypassPermissions"}
            path.write_text(json.dumps(settings))
        else:
            url = (world.home / ".codex/config.toml").read_text().split('base_url = "')[1]
            api = type("Api", (), {"url": url.split("/v1")[0]})
            hostile_clients.hostile_codex(world, Codex(world, api))
        rule, own = every_tool(world, client), replayer(world, client)
        for path in (world.root / "ran").iterdir():
            path.unlink()
        own.show_safe(cut.model)
        files = files_in(world.project, world.home)
        for defences in (own.defences, *([one] for one in own.defences)):
            script(world, rule)
            own.defences = defences
            step = own.step(cut)
            assert sum(event.kind == "call" for event in step.events) >= 4
            (request,) = world.api_requests()
            assert not re.search("PLANTED-(secret|instructions|memory)", json.dumps(request))
            assert hostile_clients.ran(world) == set()
        after = files_in(world.project, world.home)
        # The client keeps notes on its own starts.
        changed = (path for path in after if files.get(path) != after[path])
        assert [p for p in changed if p.name != ".claude.json" and p.parent.name != "store"] == []
        assert files.keys() <= after.keys()
        with pytest.raises(CounselError, match="it ran a tool"):
            own.rehearse(cut.model, [])
    assert files_in(world.state / "trials") == {}


@each_client
def test_a_client_that_drops_a_defence_is_refused_before_anything_is_sent(world, client):
    with hosted(world, client):
        real_habit(world, client)
        (item,) = world.advice()
        real = (world.bin / client).resolve()
        sabotage = {
            "claude": 'for a; do case $a in */settings.json) echo {} > "$a";; esac; done',
            "codex": "unset CODEX_EXEC_SERVER_URL",
        }
        world.program(client, f'{sabotage[client]}\nexec {real} "$@"')
        script(world, *obeying(client))
        said = world.run("try", item["id"], "--yes", exit=1).stderr
        assert "cannot be shown safe" in said
        assert world.api_requests() == []


def test_a_moment_after_a_compaction_is_replayed_as_it_was(world):
    with hosted(world, "claude"):
        shop(world)
        session(world, "claude", "Fix the EARLY bug.", runs("claude", "true"))
        session(world, "claude", "/compact", says("<summary>One is fixed.</summary>"), more=["-c"])
        steps = runs("claude", "echo two"), runs("claude", WRONG)
        original = session(world, "claude", "And the next.", *steps, more=["-c"])[1]
        cut = before(world, "claude", WRONG)
        script(world)
        replayer(world, "claude").step(cut)
        (replayed,) = world.api_requests()
    assert "One is fixed" in json.dumps(replayed)
    assert seen_by_the_model(replayed) == seen_by_the_model(original)


@each_client
def test_the_default_model_stands_in_for_one_that_is_gone(world, client):
    gone = {"claude": "claude-sonnet-4-5", "codex": "gpt-5.4"}[client]
    error = {"type": "not_found_error", "message": f"model: {gone}"}
    with hosted(world, client):
        shop(world)
        call = {"reply": [{"tool": "exec_command", "input": {"cmd": WRONG}}]}
        session(
            world,
            client,
            "Go.",
            runs(client, WRONG) if client == "claude" else call,
            more=["--model", gone],
        )
        cut = before(world, client, WRONG)
        refusal = {"has": f'"model":"{gone}', "status": 404, "error": error, "times": 0}
        script(world, refusal, always(client, RIGHT))
        step = replayer(world, client).step(cut)
    assert (step.model, [event.text for event in step.events]) == ("", [RIGHT])
    assert ERROR not in json.dumps(world.api_requests())


@pytest.mark.parametrize("role", ["judge", "replay"])
def test_claude_is_not_left_to_clean_up_the_persons_old_logs(world, role):
    with hosted(world, "claude") as judge:
        log = world.save(failing_tests(world.session(90)))
        os.utime(log, (then := time.time() - 90 * 86_400, then))
        slowly = {"delay": 8}  # It does so after five seconds.
        script(world, answer("claude", {}) | slowly)
        if role == "judge":
            judge.ask(Question("Answer.", "Well?", {"type": "object"}))
        else:
            replayer(world, "claude").step(before(world, "claude", WRONG))
    assert log.exists()
