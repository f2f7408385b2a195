"""A local model as the judge and as the writer of summaries, against a stand-in server."""

import hashlib
import json
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.llm.chat import Chat
from counsel.llm.judge import Conversation, JudgeError, Question, Tool
from counsel.llm.local import LocalJudge
from tests.support.chat_server import completion, serving
from tests.support.terminals import eventually, ran, record, recorded

QUESTION = Question("judge", "the digest " * 2000, {"type": "object"})
TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*_, **__):
        pytest.fail("a connection was attempted")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def judge_at(url, **more):
    return LocalJudge(Settings(**{"llm_url": url, "llm_model": "small"} | more))


@pytest.mark.parametrize("url", ["localhost:1", " http://LOCALHOST:1/v1/ ", "http://[::1]:1"])
def test_loopback_is_local(no_network, url):
    assert judge_at(url).is_local


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://models.example/v1", "small"),
        ("http://192.0.2.7:1", "small"),
        ("http://localhost.example", "small"),
        ("http://localhost:1@models.example", "small"),
        ("http://127.0.0.1.example", "small"),
        ("http://localhost:1", "huge:120b-cloud"),
    ],
)
def test_anything_else_needs_an_opt_in_and_is_never_local(no_network, url, model):
    with pytest.raises(CounselError, match="not on this machine"):
        judge_at(url, llm_model=model)
    assert not judge_at(url, llm_model=model, llm_remote=True).is_local


@pytest.mark.parametrize(
    "url", ["ftp://localhost", "http://:1", "http://[", "http://a\\@localhost"]
)
def test_a_malformed_address_is_refused(no_network, url):
    with pytest.raises(CounselError, match="not an HTTP address"):
        judge_at(url)


def test_a_sweep_refuses_a_remote_server(world, no_network):
    world.settings("judge = 'local'\nllm_url = 'https://models.example'")
    world.habit(lambda session: session.prompt("use pnpm"))
    assert "llm_remote" in world.run("sweep", exit=1).stderr
    assert not world.json("llm", "status")["ready"]


def test_the_local_judge_reads_the_digest_without_any_proxy(world):
    def answer(path, body):
        if path == "/v1/models":
            return {"data": [{"id": "only-one"}]}
        if "stop_here" in body["messages"][0]["content"]:
            return completion('{"tool": "stop_here", "arguments": {}}')
        return completion('<think>hm</think>{"topics": []}')

    world.habit(lambda session: session.prompt("no, use pnpm"))
    with serving(answer) as server, serving(answer) as proxy:
        os.environ.update(HTTP_PROXY=proxy.url, ALL_PROXY=proxy.url)
        world.settings(f"judge = 'local'\njudge_agents = []\nllm_url = '{server.url}'")
        assert world.json("sweep")["coverage"]["judged_prompts"] == 3
        assert world.json("llm", "status")["ready"]
    path, body = next(r for r in server.requests[1:] if "sort the turns" in str(r))
    assert (path, body["model"], proxy.requests) == ("/v1/chat/completions", "only-one", [])
    assert "no, use pnpm" in body["messages"][1]["content"]
    assert body["response_format"]["json_schema"]["schema"]["properties"]["topics"]["maxItems"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (completion("Sure! Here you go."), "was not JSON"),
        (completion('{"patterns": [', finish="length"), "ran out of room"),
        (completion("{}", prompt_tokens=4096), "read only 4,096 tokens"),
        ({"choices": []}, "did not answer as a chat server"),
        (b"<html>", "did not answer as a chat server"),
        ((400, {"error": "exceeds the context size"}, {}), "400.*context size"),
        ((307, {}, {"Location": "/elsewhere"}), "answered 307"),
    ],
)
def test_a_bad_answer_is_a_failure_with_a_reason(reply, told):
    with serving(lambda *_: reply) as server, pytest.raises(JudgeError, match=told):
        judge_at(server.url).ask(QUESTION)
    assert len(server.requests) == 1


def test_a_judge_that_is_cancelled_stops_waiting():
    release = threading.Event()
    with serving(lambda *_: release.wait()) as server, ThreadPoolExecutor() as pool:
        judge = judge_at(server.url)
        asked = pool.submit(judge.ask, QUESTION)
        eventually(lambda: server.requests)
        judge.cancel()
        error = asked.exception(30)
        release.set()
    assert "stopped" in error.message


def test_a_local_judge_with_no_model_is_a_failure_that_says_what_to_do(world):
    world.settings("judge = 'local'")
    world.habit(lambda session: session.prompt("use pnpm"))
    said = world.run("sweep", exit=1).stderr
    assert "counsel llm download" in said or "counsel-cli[llm]" in said


def test_summaries_are_written_in_the_background_from_redacted_output(world):
    release = threading.Event()
    with serving(lambda *_: release.wait() and completion(f"It broke.\n{TOKEN}")) as server:
        world.settings(f"llm_url = '{server.url}'\nllm_model = 'small'")
        _, (long, _) = record(ran("ls", "a"), ran("make", "compiling\n" * 200 + TOKEN, 2))
        release.set()
        assert long.summary and not long.model_summary
        summary = eventually(lambda: recorded()[1][0].model_summary)
    assert summary == "It broke. [redacted:github-token]"
    assert len(server.requests) == 1 and TOKEN not in json.dumps(server.requests)


def test_a_model_is_downloaded_once_and_cleaned_away(world):
    pytest.importorskip("huggingface_hub")
    pytest.importorskip("xllamacpp")
    weights = b"GGUF" * 500_000
    headers = {"ETag": hashlib.sha256(weights).hexdigest(), "X-Repo-Commit": "a" * 40}

    def hub(path, _):
        return (200, weights, headers) if path.endswith("/small.gguf") else (404, {}, {})

    def download(model):
        env = os.environ | {"HF_ENDPOINT": server.url, "COUNSEL_LLM_MODEL": model}
        process = world.spawn("llm", "download", env=env)
        return process.communicate()[1], process.returncode

    world.settings("llm_model = 'maker/models/small.gguf'")
    assert "counsel llm download" in world.run("llm", "status").stdout
    with serving(hub) as server:
        said, code = download("maker/models/absent.gguf")
        assert code == 1 and "Cannot download" in said
        assert download("maker/models/small.gguf")[1] == 0
    assert "2 MB" in world.run("llm", "download").stdout
    assert "Would delete" in world.run("llm", "clean", "--dry-run").stdout
    assert world.json("llm", "status")["ready"]
    world.run("llm", "clean")
    assert world.json("llm", "status")["downloaded_bytes"] == 0


def test_clean_leaves_the_users_own_file_and_a_name_cannot_leave_the_folder(world):
    (own := world.home / "own.gguf").write_bytes(b"GGUF")
    world.settings("llm_model = '~/own.gguf'")
    world.run("llm", "clean")
    assert own.exists()
    world.settings("llm_model = 'a/../../../b.gguf'")
    assert "not a GGUF model" in world.run("llm", "download", exit=1).stderr


@pytest.mark.parametrize("first", ["", "<think>Let me see. First"])
@pytest.mark.parametrize("knows_the_option", [True, False])
def test_a_model_that_only_thinks_is_asked_again(first, knows_the_option):
    def answer(_, body):
        if "reasoning_effort" in body and not knows_the_option:
            return 400, {"error": "unknown field"}, {}
        return completion("Hm.</think>It broke." if body["max_tokens"] > 120 else first, "length")

    with serving(answer) as server:
        chat = Chat(Settings(llm_url=server.url, llm_model="small"))
        assert chat.complete("Summarise.", "make", 120).text == "It broke."


def test_a_model_that_never_answers_is_an_error():
    with serving(lambda *_: completion("")) as server, pytest.raises(JudgeError, match="empty"):
        Chat(Settings(llm_url=server.url, llm_model="small")).complete("Summarise.", "make", 120)


def step(tool, **arguments):
    return json.dumps({"tool": tool, "arguments": arguments})


def talk(call, reminders=(), most_turns=30):
    field = {"type": "object", "properties": {"q": {"$ref": "#/$defs/Q"}}}
    tools = [
        Tool(name, f"About {name}.", field | {"$defs": {"Q": {"type": kind}}})
        for name, kind in (("look", "string"), ("count", "integer"))
    ]
    left = iter(reminders)
    return Conversation("judge", "Go.", tools, call, lambda: next(left, ""), most_turns)


def test_a_conversation_calls_tools_is_reminded_and_only_grows():
    fenced = f"Sure:\n```json\n{step('count', q=2)}\n```"
    said = iter([step("look", q="a"), "{}", "Hm.", step("stop_here"), fenced, step("stop_here")])
    with serving(lambda *_: completion(next(said))) as server:
        judge = judge_at(server.url)

        def call(name, given):
            return f"{given} {judge.ask(QUESTION).answer}" if name == "look" else f"{name} {given}"

        assert judge.converse(talk(call, ["Go on."])).tokens == 5 * 909
    first, _, *rest = (body for _, body in server.requests)
    last = rest[-1]["messages"]
    assert all(body["messages"] == last[: len(body["messages"])] for body in (first, *rest))
    told = [message["content"] for message in last if message["role"] == "user"]
    assert told[:2] + told[3:] == ["Go.", "{'q': 'a'} {}", "Go on.", "count {'q': 2}"]
    assert "About count." in last[0]["content"]
    definitions = first["response_format"]["json_schema"]["schema"]["$defs"]
    assert (definitions["look_Q"]["type"], definitions["count_Q"]["type"]) == ("string", "integer")


@pytest.mark.parametrize(
    ("said", "result", "reason"),
    [
        (step("look"), "short", "ran out of turns"),
        (step("look"), "long " * 12_000, "outgrew"),
        (step("look"), "漢字" * 30_000, "outgrew"),
        ("I would rather chat.", "", "could not call a tool"),
    ],
    ids=["turns", "room", "room for wide letters", "no call"],
)
def test_a_conversation_that_gets_nowhere_fails_within_its_window(said, result, reason):
    with serving(lambda *_: completion(said)) as server, pytest.raises(JudgeError, match=reason):
        judge_at(server.url).converse(talk(lambda *_: result))
    assert 2 <= len(server.requests) <= 30
    assert sum(len(m["content"].encode()) for m in server.requests[-1][1]["messages"]) < 3 * 15_000
