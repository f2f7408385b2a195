"""`counsel mcp`, through the SDK's own client and through the real agents."""

import asyncio
import json
import os
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from counsel.core.settings import Settings
from counsel.mcp.access import MOST_ROWS, Access
from counsel.mcp.server import build_server
from tests.support.habits import accepted, bare_pytest
from tests.support.rollouts import Codex
from tests.support.terminals import ran, record

TOKEN = "ghp_" + "Zq3kX9vB7mN2pL5wR8tY1uC4eH6jA0sD9fGx"


def converse(server, *calls):
    """The server's tools, and each call's answer: its JSON, or the text of its error."""

    async def talk():
        async with Client(server) as client:
            results = [await client.call_tool(*call) for call in calls]
            return (await client.list_tools()).tools, results

    tools, results = asyncio.run(talk())
    return tools, [
        r.content[0].text if r.is_error else json.loads(r.content[0].text) for r in results
    ]


def ask(world, tool, **arguments):
    return converse(build_server(Access(Settings(), str(world.project))), (tool, arguments))[1][0]


def stdio(*options, cwd):
    return StdioServerParameters(
        command="counsel", args=["mcp", *options], env=dict(os.environ), cwd=cwd
    )


@pytest.fixture
def calls(world):
    """A call to each tool, all about the project, and a word that its answer must have."""
    lesson = accepted(world)
    world.habit(lambda s: s.run("rspec", "rspec: command not found", 127).run("bin/rspec", "ok"))
    world.save(world.session(name="walrus-session").prompt("feed the walrus").edit("walrus.py"))
    (pending,) = world.advice()
    ((command, _),) = record(ran("make tusks", "tusks built", 0, cwd=world.project))
    (prompt,) = (event.id for event in world.events() if "walrus" in event.text)
    return {
        "status": ({}, '"lessons": 1'),
        "search": ({"query": "walrus"}, "feed the walrus"),
        "recall": ({"error": "pytest: command not found"}, "uv run pytest"),
        "sessions": ({}, "feed the walrus"),
        "events": ({"session": "walrus-"}, "feed the walrus"),
        "event": ({"id": prompt}, "feed the walrus"),
        "lessons": ({}, "uv run pytest"),
        "suggestions": ({}, pending["title"][:20]),
        "suggestion": ({"id": lesson}, "command not found"),
        "add_note": ({"session": "walrus-session", "text": "it bites"}, "walrus-session"),
        "terminal_status": ({}, "make tusks"),
        "recent_commands": ({}, "make tusks"),
        "command_output": ({"id": command.id}, "tusks built"),
        "blame": ({"target": str(world.project / "walrus.py")}, "feed the walrus"),
        "standup": ({"days": 5}, "feed the walrus"),
        "limits": ({}, str(world.project)),
        "compare": ({}, "claude-sonnet"),
        "session_markdown": ({"session": "walrus-session"}, "feed the walrus"),
    }


def answered(server, calls):
    """The tools, and the names of those whose answers had their word."""
    tools, answers = converse(server, *((name, given) for name, (given, _) in calls.items()))
    pairs = zip(calls.items(), answers, strict=True)
    return tools, {name for (name, (_, word)), answer in pairs if word in json.dumps(answer)}


def test_the_sdks_client_calls_every_tool_over_stdio(world, calls):
    (inside := world.project / "src").mkdir()
    tools, right = answered(stdio(cwd=inside), calls)
    assert right == {tool.name for tool in tools}
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["add_note"]


def test_from_another_project_no_tool_shows_anything_unless_all_are_served(world, calls):
    (other := world.root / "shop-two").mkdir()
    assert answered(build_server(Access(Settings(), str(other))), calls)[1] == set()
    assert not [event for event in world.events() if event.kind == "note"]
    assert answered(stdio("--all-projects", cwd=other), calls)[1] == set(calls)


def test_an_id_out_of_sight_looks_like_one_that_does_not_exist(world):
    world.save(world.session(name="same-1").prompt("ours"))
    world.save(world.session(project=world.root / "blog", name="same-2").prompt("theirs"))
    assert ask(world, "events", session="same-2") == ask(world, "events", session="absent")
    assert ask(world, "events", session="same")["events"][0]["text"] == "ours"
    assert "No session" in ask(world, "search", query="theirs", session="same-2")


def test_lists_are_short_and_capped_and_their_pages_cover_everything(world):
    session = world.session(name="long")
    for number in range(70):
        session.prompt(f"walrus {number} " + "and so on " * 1100)
    world.save(session)

    for tool, name, given in [("events", "events", {}), ("search", "results", {"query": "walrus"})]:
        first = ask(world, tool, session="long", limit=1000, **given)
        rest = ask(world, tool, session="long", limit=50, offset=first["next_offset"], **given)
        assert len(first[name]) == MOST_ROWS and "next_offset" not in rest
        assert len({row["event"] for row in first[name] + rest[name]}) == 70
        assert max(len(json.dumps(row)) for row in first[name]) < 400

    event = world.events()[0]
    start = ask(world, "event", id=event.id)
    end = ask(world, "event", id=event.id, offset=start["next_offset"])
    assert start["text"] + end["text"] == event.text


def test_a_note_is_redacted_searchable_and_stored_once(world):
    world.save(world.session(name="abc").prompt("hello"))
    note = {"session": "abc", "text": f"the narwhal key is {TOKEN}"}
    assert ask(world, "add_note", **note) == ask(world, "add_note", **note)
    (hit,) = world.json("search", "narwhal")
    assert (hit["kind"], hit["matches"]) == ("note", 1)
    assert hit["text"] == "the narwhal key is [redacted:github-token]"
    assert "4,000" in ask(world, "add_note", session="abc", text="x" * 5000)
    assert "4,000" in ask(world, "add_note", session="abc", text=" ")


def test_bad_arguments_get_an_error_that_the_agent_can_read(world):
    world.save(world.session(name="abc").prompt("hello"))
    assert "offset" in ask(world, "sessions", offset=-1)
    assert "id" in ask(world, "event", id=2**70)
    assert "nonsense" in ask(world, "events", session="abc", only="nonsense")


def test_the_real_claude_is_registered_as_documented_and_recalls_a_fix(world):
    world.needs("node")
    claude = world.needs("claude")
    world.habit(bare_pytest)
    call = {"tool": "mcp__counsel__recall", "input": {"error": "pytest: command not found"}}
    run = {"stdin": subprocess.DEVNULL, "capture_output": True, "check": True, "timeout": 120}
    with world.model_api({"when": "remember", "tools": True, "reply": [call]}):
        subprocess.run(world.run("mcp", "--setup").stdout.splitlines()[0], shell=True, **run)
        subprocess.run([claude, "-p", "remember", "--allowedTools", call["tool"]], **run)
    assert "uv run pytest -x" in json.dumps(world.api_requests()[-1]["messages"])


def test_the_real_codex_is_registered_as_documented_and_recalls_a_fix(world):
    world.habit(bare_pytest)
    source = 'text(await tools.mcp__counsel__recall({error: "pytest: command not found"}));'
    with world.model_api({"reply": [{"tool": "exec", "input": source}]}) as api:
        codex = Codex(world, api)
        register = world.run("mcp", "--setup").stdout.splitlines()[1]
        subprocess.run(register, shell=True, check=True, capture_output=True, timeout=60)
        codex.exec("remember")
    assert "mcp__counsel" in json.dumps(world.api_requests()[0])
    assert "uv run pytest -x" in json.dumps(world.api_requests()[-1]["input"])
    assert not (world.home / ".local/share/counsel").exists()
