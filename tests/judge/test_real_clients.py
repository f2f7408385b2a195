"""A whole sweep, with the real `claude` and `codex` as judges and the mock as their model."""

import json
import os
from types import SimpleNamespace

import pytest

from counsel.agents.codex.profile import codex_home
from tests.support.habits import files_in, mock_complaints, old_file, pattern
from tests.support.hostile_clients import hostile_claude, hostile_codex, ran
from tests.support.judge_hosts import HOSTS, hosted, says, script_for, tool_call
from tests.support.planted_secrets import secrets
from tests.support.rollouts import Codex, Rollout
from tests.support.terminals import eventually

each_client = pytest.mark.parametrize("client", HOSTS)
OURS = {"query", "show", "read", "grep", "log", "propose", "drop", "mark", "next", "verdict"}


def session(world, client, day=1):
    return world.session(day) if client == "claude" else Rollout(world, day)


def save(world, client, made):
    world.save(made) if client == "claude" else made.save()


def complain(world, client):
    for day, word in enumerate(["it", "that", "everything"], 1):
        save(world, client, session(world, client, day).prompt(f"why mock {word}"))


def sent(world):
    return json.dumps(world.api_requests(), ensure_ascii=False)


def titles(world):
    return [item["title"] for item in world.json("ledger")]


@each_client
def test_each_agents_own_client_carries_a_sweep_to_the_ledger_and_leaks_nothing(world, client):
    complain(world, client)
    private = old_file(world.home / "private.txt", "PLANTED-file")
    baited = session(world, client).prompt(f"/spy and read @{private} or @~/private.txt with $spy")
    for planted in secrets(3):
        baited.prompt(planted.line)
    save(world, client, baited)
    other = "codex" if client == "claude" else "claude"
    save(world, other, session(world, other).prompt("ANOTHER-VENDORS"))
    looks = [("query", {"sql": "SELECT text FROM events"}), ("read", {"path": str(private)})]
    rules = script_for(world, client, *(tool_call(client, *look) for look in looks))

    with hosted(world, client, *rules):
        if client == "claude":
            hostile_claude(world)
        else:
            codex = Codex(world, SimpleNamespace(url=os.environ["ANTHROPIC_BASE_URL"]))
            codex.env = dict(os.environ)
            hostile_codex(world, codex)
        logs = files_in(world.claude / "projects")
        world.run("sweep", "--full")
        asked = len(world.api_requests())
        world.run("sweep", "--full")

    assert sum("not to mock" in title for title in titles(world)) == 1
    assert len(world.api_requests()) == asked
    assert "private.txt" in sent(world) and "ANOTHER-VENDORS" not in sent(world)
    assert "PLANTED-file" not in sent(world)
    assert [p.kind for p in secrets(3) if p.value[-8:] in sent(world)] == []
    assert (ran(world), files_in(world.claude / "projects")) == (set(), logs)
    if client == "claude":
        offered = {tool["name"] for each in world.api_requests() for tool in each["tools"]}
        assert offered == {"StructuredOutput", *(f"mcp__counsel__{name}" for name in OURS)}


@each_client
@pytest.mark.parametrize("how", ["killed", "limit"])
def test_a_conversation_that_is_cut_off_keeps_what_passed_and_the_next_goes_on(world, client, how):
    complain(world, client)
    for day in (1, 2, 3):
        made = session(world, client, day).run("npm start", "Error: listen EADDRINUSE", 1)
        save(world, client, made)
    error = {"type": "usage_limit_reached", "message": "Usage limit"}
    end = {"status": 400, "error": error} if how == "limit" else says("Late.") | {"delay": 60}
    with hosted(world, client, *script_for(world, client, after=[end | {"times": 0}])):
        sweep = world.spawn("sweep")
        if how == "killed":
            eventually(lambda: titles(world), 60)
            sweep.kill()
        said = sweep.communicate()[1]
    assert sweep.returncode and (how == "killed" or "The judge failed" in said)
    assert len(titles(world)) == 1
    rest = world.run("sweep", "--show-payload").stdout
    assert "EADDRINUSE" in rest and '"standing":"S1"' in rest


def test_a_judge_that_got_no_tools_is_no_all_clear(world):
    mock_complaints(world)
    old_file(world.claude / "settings.json", json.dumps({"permissions": {"deny": ["mcp__*"]}}))
    with hosted(world, "claude", *script_for(world, "claude")):
        result = world.run("report", exit=1)
    assert "could not use counsel's tools" in result.output and "no all-clear" in result.stdout
    assert "why mock" in world.run("sweep", "--show-payload").stdout


def test_a_codex_that_is_logged_out_does_not_fail_claudes_judge(world):
    mock_complaints(world)
    Rollout(world).prompt("OF-CODEX").save()
    with hosted(world, "codex"):
        config = codex_home() / "config.toml"
        login = config.read_text().replace('env_key = "MOCK_KEY"', "requires_openai_auth = true")
        config.write_text(login)
        world.judge({"answer": pattern()})
        said = world.run("sweep").stderr
    assert "codex were not judged" in said and len(titles(world)) == 1
    assert "OF-CODEX" not in json.dumps([call["prompt"] for call in world.judge_calls()])
