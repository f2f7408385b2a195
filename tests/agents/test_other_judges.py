"""The real Copilot CLI, OpenCode and Gemini CLI as judges, against the mock API."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from counsel.agents.registry import CLIENTS
from counsel.detect import leads
from counsel.llm.judge import JudgeError, Tool
from tests.agents.test_hosted_judges import (
    BAIT,
    LOOK,
    QUESTION,
    children,
    planted,
    scratch,
    sent,
    talk,
)
from tests.support.habits import files_in, old_file
from tests.support.hostile_clients import ran
from tests.support.judge_hosts import judge_of, says, script_for, tool_call
from tests.support.other_judges import KINDS, log_in_to_github, make_hostile, own_tools, set_up
from tests.support.terminals import eventually

each_client = pytest.mark.parametrize("client", KINDS)
# Each start of these clients takes seconds.
thorough = pytest.mark.skipif(
    not os.environ.get("THOROUGH"), reason="it is slow; set THOROUGH=1 to run it"
)


def look(client, q="a"):
    return tool_call(client, "look", {"q": q})


def offered(request):
    tools = request.get("tools", [])
    return [f["name"] for tool in tools for f in tool.get("functionDeclarations", [tool])]


@each_client
def test_nothing_of_the_users_runs_or_is_sent_and_nothing_is_left(world, client):
    first = tool_call(
        client,
        "look",
        {"q": "a"} | {"wait_for_previous": True} if client == "gemini" else {"q": "a"},
    )
    rules = [own_tools(world, client), first, says("Done."), look(client, "b"), says("So.")]
    calls, bait = [], f"{BAIT} @{world.home}/private.txt !`id` {{env:HOME}} MY-PROMPT"

    def call(*given):
        calls.append(given)
        return bait

    with set_up(world, client, *rules, says('Here:\n```json\n{"a": 1}\n```')) as real:
        make_hostile(world, client)
        if client == "copilot":
            log_in_to_github(world, real)
        before, judge = (
            files_in(world.home) | files_in(world.root / ".git"),
            judge_of(world, client),
        )
        reply = judge.converse(talk(call, [bait], prompt=bait))
        requests, (_, *served) = sent(world), real.served()
        assert judge.ask(QUESTION._replace(prompt=bait)).answer == {"a": 1}

    assert calls == [("look", {"q": "a"}), ("look", {"q": "b"})]
    assert (ran(world), planted(world)) == (set(), set())
    assert bait in json.dumps(requests[0]) and "Be brief." in json.dumps(requests[0])
    assert '"/mcp' not in (world.root / "api.jsonl").read_text()
    ours = [look(client)["reply"][0]["tool"]]
    assert list(map(offered, sent(world))) == [ours] * 5 + [[]]
    assert (reply.tokens, reply.cached) == (sum(served), served[2])

    after = files_in(world.home) | files_in(world.root / ".git")
    assert [
        path
        for path in after | before
        if before.get(path, False) != after.get(path) and after.get(path) != b""
    ] == []
    assert world.json("sessions") == []
    assert scratch(world) == [] and eventually(lambda: not children(world))


@thorough
@each_client
def test_the_same_configuration_fires_without_the_isolation(world, client):
    with set_up(world, client, own_tools(world, client) | {"tools": True}) as real:
        make_hostile(world, client)
        real.env = dict(os.environ)
        real.prompt("Go on.")
    assert planted(world) >= {"instructions", "skill", "file"}
    assert ran(world) >= {"plugin", "script", "server", "shell"}


@each_client
def test_kill_9_leaves_no_child_and_no_scratch_folder(world, client):
    script = f"""
from counsel.core.paths import state_dir
from counsel.core.settings import Settings
from counsel.llm.judge import Conversation, Tool
from pkgutil import resolve_name
judge = resolve_name({CLIENTS[client].judge!r})({client!r}, Settings(), state_dir() / "judge")
judge.converse(Conversation("Be brief.", "Go.", [{LOOK}], str, str, 9))"""
    with (
        set_up(world, client, says("Late.") | {"delay": 60}),
        subprocess.Popen([sys.executable, "-c", script]) as counsel,
    ):
        eventually(lambda: sent(world), 90)
        assert scratch(world) and "Be brief" not in str(children(world))
        counsel.kill()
        assert eventually(lambda: not children(world) and not scratch(world))


@thorough
@each_client
def test_long_prompts_results_and_descriptions_arrive_whole(world, client):
    fields = {f"f{n}": {"type": "string", "description": f"About {n}. " * 9} for n in range(90)}
    schema = {
        "type": "object",
        "properties": {"one": {"$ref": "#/$defs/One"}, "q": {"type": "string"}},
    }
    schema["$defs"] = {"One": {"type": "object", "properties": fields}}
    tool = Tool("look", "Look it up. " * 400 + "THE-END", schema)
    texts = {"a": "some text\n" * 6000, "b": "漢字" * 10_000, "c": "more text." * 6000}
    texts |= {"d": "last text." * 600, "e": "very last." * 600}
    prompt, system = "A long prompt. " * 2500 + "End", "Be ${brief} {env:HOME} `a`. " * 999 + "End"
    with set_up(world, client, *(look(client, q) for q in texts)):
        conversation = talk(lambda _, given: texts[given["q"]], tools=[tool])
        judge_of(world, client).converse(conversation._replace(prompt=prompt, system=system))
    request = json.dumps(sent(world)[-1])
    wanted = [*texts.values(), prompt, system, "THE-END", "About 89."]
    assert [json.dumps(text.strip())[1:-1] in request for text in wanted] == [True] * 9


@thorough
@each_client
def test_a_call_may_outlast_the_timeout(world, client):
    def call(*_):
        time.sleep(65)  # MCP's own limit is a minute.
        return "AT-LAST"

    with set_up(world, client, look(client)):
        judge_of(world, client, judge_timeout=60).converse(talk(call))
    assert "AT-LAST" in str(sent(world)[-1])


@thorough
@each_client
def test_turns_are_counted_across_reminders(world, client):
    calls, rules = [], [says("Done."), *(look(client, str(n)) | {"delay": 0.5} for n in range(9))]
    conversation = talk(lambda *given: str(calls.append(given)), ["Go on."], most_turns=3)
    with set_up(world, client, *rules), pytest.raises(JudgeError, match="ran out of turns"):
        judge_of(world, client).converse(conversation)
    assert len(calls) in (2, 3)  # A call can overtake the news that its turn has begun.


@thorough
@each_client
def test_an_error_in_a_tool_ends_the_conversation(world, client):
    def call(*_):
        raise JudgeError("over the budget")

    with set_up(world, client, look(client)), pytest.raises(JudgeError, match="over the budget"):
        judge_of(world, client).converse(talk(call))
    assert (len(sent(world)), scratch(world)) == (1, [])


@thorough
@each_client
def test_a_refused_login_says_how_to_log_in(world, client):
    with set_up(world, client, {"status": 401, "times": 0}), pytest.raises(JudgeError) as caught:
        judge_of(world, client).ask(QUESTION)
    assert client in caught.value.hint


@thorough
@pytest.mark.parametrize("client", ["opencode", "gemini"])
def test_a_client_that_could_not_start_the_tools_fails(world, client, monkeypatch):
    with set_up(world, client), pytest.raises(JudgeError, match="could not use counsel's tools"):
        monkeypatch.setattr(sys, "executable", "/bin/false")
        judge_of(world, client).converse(talk())


@thorough
@each_client
def test_cancel_ends_every_call_and_leaves_nothing(world, client):
    with (
        set_up(world, client, says("Late.") | {"delay": 90, "times": 0}),
        ThreadPoolExecutor() as pool,
    ):
        judge = judge_of(world, client)
        running = [pool.submit(judge.converse, talk()), pool.submit(judge.ask, QUESTION)]
        eventually(lambda: len(sent(world)) == 2, 80)
        judge.cancel()
        assert ["stopped" in str(each.exception()) for each in running] == [True, True]
    assert scratch(world) == [] and eventually(lambda: not children(world))


@thorough
def test_copilot_sends_nothing_when_it_is_logged_out(world):
    with set_up(world, "copilot") as real:
        log_in_to_github(world, real)
        assert not judge_of(world, "copilot").is_logged_out()
        (world.home / ".copilot/config.json").unlink()
        judge = judge_of(world, "copilot")
        assert judge.is_logged_out()
        with pytest.raises(JudgeError, match="not logged in"):
            judge.ask(QUESTION)
    assert sent(world) == []


@thorough
def test_opencode_without_a_login_for_its_provider_sends_nothing_to_another(world):
    with set_up(world, "opencode"):
        assert not judge_of(world, "opencode").is_logged_out()
        file = world.home / ".config/opencode/opencode.json"
        file.write_text(file.read_text().replace("mock/claude-sonnet-4-5", "openai/gpt-5"))
        judge = judge_of(world, "opencode")
        assert judge.is_logged_out()
        with pytest.raises(JudgeError, match="no login for openai"):
            judge.ask(QUESTION)
    assert sent(world) == []


@thorough
@pytest.mark.parametrize("where", ["login", "settings", "file"])
def test_opencode_finds_its_key_and_writes_it_nowhere(world, where):
    def call(*_):
        files = (path for path in world.state.rglob("*") if not path.is_symlink())
        return f"copies: {sum(p.is_file() and b'MY-KEY' in p.read_bytes() for p in files)}"

    with set_up(world, "opencode", look("opencode")):
        file = world.home / ".config/opencode/opencode.json"
        key = {"login": "", "settings": ', "apiKey": "MY-KEY"', "file": ', "apiKey": "{file:key}"'}
        file.write_text(file.read_text().replace(', "apiKey": "dummy"', key[where]))
        old_file(file.with_name("key"), "MY-KEY")
        if where == "login":
            login = json.dumps({"mock": {"type": "api", "key": "MY-KEY"}})
            old_file(world.home / ".local/share/opencode/auth.json", login)
        judge_of(world, "opencode").converse(talk(call))
    assert "copies: 0" in str(sent(world)[-1])
    assert '"x-api-key": "MY-KEY"' in (world.root / "api.jsonl").read_text()


@thorough
@pytest.mark.parametrize("login", ["gemini-api-key", "vertex-ai"])
def test_gemini_finds_its_key_in_the_users_file_or_says_that_it_has_none(world, login):
    with set_up(world, "gemini", says("{}")) as real:
        del os.environ["GEMINI_API_KEY"]
        assert judge_of(world, "gemini").is_logged_out()
        with pytest.raises(JudgeError, match="no API key"):
            judge_of(world, "gemini").ask(QUESTION)
        real.write(".gemini/settings.json", {"security": {"auth": {"selectedType": login}}})
        name = "GOOGLE_API_KEY" if login == "vertex-ai" else "GEMINI_API_KEY"
        old_file(world.home / ".gemini/.env", f"{name}=dummy")
        os.environ["GOOGLE_VERTEX_BASE_URL"] = real.api.url
        assert not judge_of(world, "gemini").is_logged_out()
        assert judge_of(world, "gemini").ask(QUESTION).answer == {}


@pytest.mark.parametrize(
    "client", ["copilot", *(pytest.param(name, marks=thorough) for name in ("opencode", "gemini"))]
)
def test_its_own_client_carries_a_sweep_of_its_sessions_to_the_ledger(world, client, monkeypatch):
    monkeypatch.setattr(leads, "LEAST_DAYS", 1)  # The clients keep the real time.
    world.git(world.project, "init", "-qb", "main")
    world.save(world.session(1).prompt("ANOTHER-VENDORS"))
    with set_up(world, client) as real:
        for word in ("it", "that", "everything"):
            real.prompt(f"why mock {word}")
        db = world.store()
        with db.writing():  # as if they were typed
            db.execute("UPDATE events SET marks = '' WHERE marks = 'headless'")
        (world.root / "api.jsonl").unlink()
        query = tool_call(client, "query", {"sql": "SELECT text FROM events"})
        (world.root / "api.json").write_text(json.dumps(script_for(world, client, query)))
        result = world.run("sweep", "--full")
    assert f"{client} (" in result.stderr and "paid by" in result.stderr
    assert sum("not to mock" in item["title"] for item in world.json("ledger")) == 1
    assert "ANOTHER-VENDORS" not in str(sent(world))
    assert len(world.json("sessions")) == 4
