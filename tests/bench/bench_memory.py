"""Search, recall, and each MCP tool."""

import asyncio
import json
import statistics
import time

from mcp import Client, StdioServerParameters

from counsel.agents.claude.scripted import ScriptedSession
from tests.bench.harness import Timing

QUERIES = ["'syntax error'", "test", "'why did the lint script fail before the commit?'"]
RARE = "deadlock"
FILTERS = ["--agent claude-code", "--days 7", "--in error"]


def run(bench):
    runs = 3 if bench.mb <= 600 else 1
    search = f"counsel search {QUERIES[0]}"
    first, theirs = bench.race(search, "agentsview sync", runs=runs, before=bench.forget)
    bench.row("first search", first, "agentsview sync", theirs)
    again = bench.time("agentsview usage daily --offline")
    bench.output(search)
    searches = [*QUERIES, RARE, *(f"{query} {only}" for query in QUERIES[1:] for only in FILTERS)]
    for job in [*(f"search {query}" for query in searches), "recall 'command not found'"]:
        bench.row(job, bench.time(f"counsel {job}"), "agentsview usage daily", again)

    session = ScriptedSession("/bench", int(time.time() * 1000))
    log = session.save(bench.home / ".claude")

    def append():
        with log.open("ab") as file:
            file.write(session.prompt("one more thing").lines()[-1])

    bench.row("search, one new line", bench.time("counsel search thing", before=append))
    bench.output("counsel-sweep --no-judge")
    asyncio.run(_time_tools(bench, session.id))
    log.unlink()


async def _time_tools(bench, own_session):
    hit = json.loads(bench.output("counsel search test --json"))[0]
    calls = {
        "status": {},
        **{f"search {query}": {"query": query.strip("'")} for query in [*QUERIES, RARE]},
        "search test, 7 days": {"query": "test", "days": 7},
        "recall": {"error": "command not found"},
        "sessions": {},
        "events": {"session": hit["session"]},
        "event": {"id": hit["event"]},
        "session_markdown": {"session": hit["session"]},
        "blame": {"target": "1a2b3c4"},
        "standup": {},
        "limits": {},
        "compare": {},
        "lessons": {},
        "terminal_status": {},
        "recent_commands": {},
        "suggestions": {},
        "add_note": {"session": own_session, "text": "timed"},
    }
    if ledger := json.loads(bench.output("counsel-ledger --json")):
        calls["suggestion"] = {"id": ledger[0]["id"]}
    pid = bench.folder / "mcp.pid"
    script = f"echo $$ > '{pid}'; exec counsel mcp --all-projects"
    server = StdioServerParameters(command="sh", args=["-c", script], env=bench.env)
    start = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        bench.row("mcp: start and list tools", Timing(time.perf_counter() - start))
        for name, arguments in calls.items():
            seconds = []
            for _ in range(5):
                start = time.perf_counter()
                result = await client.call_tool(name.split()[0], arguments)
                seconds.append(time.perf_counter() - start)
                assert not result.is_error, result
            bench.row(f"mcp: {name}, first call", Timing(seconds[0]))
            bench.row(f"mcp: {name}", Timing(statistics.median(seconds)))
        bench.peak("mcp: after all of that", int(pid.read_text()))
