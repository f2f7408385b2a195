"""Each page's requests, live updates, a long session's scrolling, and the SDK during a sync."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from counsel.agents.claude.scripted import ScriptedSession
from tests.bench.harness import Timing
from tests.support.served import Served, chromium, client, eventually

CLIENTS, EVENTS_EACH, LONG_SESSION = 8, 5000, 20_000
NEW_LINES = 32  # two seconds apart, which outlasts the rest of a long session's figures
WRITER = """
import sys
from counsel.sdk import Client
with Client() as client:
    session = client.start(id=sys.argv[1], project="/bench")
    print(flush=True)
    sys.stdin.readline()
    for n in range(int(sys.argv[2])):
        session.command(f"pytest -k case_{n}", output="4 passed in 0.21s", exit_code=0)
sys.exit(client.dropped > 0)
"""
# Three rows a frame, like a fast wheel, with a jump now and then, like a drag of the scroll bar.
SCROLL = """async (list) => {
    const gaps = [];
    for (let frame = 1, last = await new Promise(requestAnimationFrame); frame <= 600; frame++) {
        list.scrollTop += frame % 60 ? 96 : list.scrollHeight / 12;
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""


def run(bench):
    bench.forget()
    bench.output("counsel sync")
    key = bench.output("counsel keys create bench --scope admin --rate-limit 0").strip()
    with _served(bench) as server:
        api = client(server.url, key)
        _wait_until_idle(server.process.pid)
        _time_pages(bench, api)
        if shutil.which("chromium"):
            _time_browser(bench, server)
        bench.peak("server, after all of that", server.process.pid)
    # A server that starts on an empty store reads every log.
    bench.forget()
    key = bench.output("counsel keys create bench --scope admin --rate-limit 0").strip()
    with _served(bench) as server:
        _time_sdk(bench, server, key)
        _wait_until_idle(server.process.pid)
        bench.peak("server that started on an empty store", server.process.pid)
    bench.forget()


@contextmanager
def _served(bench):
    command = ["counsel", "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(command, env=bench.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process, bench.state)
        finally:
            process.terminate()


def _cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _wait_until_idle(pid):
    """A new server first builds its roll-ups and its search index, which would be timed too."""
    quiet = 0
    while quiet < 3:
        before = _cpu_seconds(pid)
        time.sleep(2)
        quiet = quiet + 1 if _cpu_seconds(pid) - before < 0.5 else 0


def _pulse(api):
    with api.stream("GET", "/v1/live") as stream:
        return json.loads(next(stream.iter_lines()).removeprefix("data:"))


def _time_pages(bench, api):
    eventually(lambda: _pulse(api)["reviewed"], seconds=1800)
    api.post("/v1/state/read")
    project = quote(api.get("/v1/state").json()["project"], safe="")
    session = api.get("/v1/sessions?sort=tokens&limit=1").json()["items"][0]["id"]
    events = api.get(f"/v1/sessions/{session}/events?limit=1000").json()["items"]
    pages = {
        "Counsel": ["suggestions?limit=1000", "state"],
        "Rules": ["state", "stats/choices", f"rules?project={project}&limit=1000"],
        "Results": ["results"],
        "Lessons": ["stats/choices", "lessons?limit=1000"],
        "Overview": ["stats/choices", "stats/overview?days=30&top=8"],
        "Overview of one project": [f"stats/overview?days=30&top=8&project={project}"],
        "Limits": ["stats/choices", "stats/limits"],
        "Compare": ["stats/choices", "stats/compare/models", "stats/compare"],
        "Sessions": ["stats/choices", "sessions?limit=50"],
        "search": ["search?q=lint+error"],
        "search for a rare word": ["search?q=deadlock"],
        "search for a common word": ["search?q=test"],
        "search in one project": [f"search?q=test&project={project}"],
        "search for a question": ["search?q=why+did+the+lint+script+fail+before+the+commit"],
        "a session's matches": [f"search/{session}?q=test"],
        "one session": [f"sessions/{session}", f"sessions/{session}/events?limit=200"],
        "a cut text, whole": [f"events/{e['id']}/whole" for e in events if e["cut"]][-1:],
        "Keys": ["keys"],
    }
    # The first pass waits for what a new server works out once, in the background.
    for name, paths in pages.items():
        bench.row(f"page data, first visit: {name}", Timing(_fetch(api, paths)))
    for name, paths in pages.items():
        seconds = statistics.median(_fetch(api, paths) for _ in range(11))
        bench.row(f"page data: {name}", Timing(seconds))


def _fetch(api, paths):
    start = time.perf_counter()
    for path in paths:
        api.get(f"/v1/{path}", timeout=1800).raise_for_status()
    return time.perf_counter() - start


def _time_browser(bench, server):
    now = int(time.time() * 1000)
    long, short = ScriptedSession("/bench", now - 86_400_000 * 3), ScriptedSession("/bench", now)
    for n in range(LONG_SESSION // 4):
        long.prompt(f"Step {n}").edit(f"src/{n % 9}/{n % 60}.py").run("pytest", "ok").reply("Done.")
    logs = [session.save(bench.home / ".claude") for session in (short.prompt("Hello"), long)]
    try:
        with chromium() as browser:
            page = browser.new_page()
            page.goto(server.new_link("/sessions"))
            page.locator(".session-title").nth(1).wait_for(timeout=120_000)
            for name, session, log in zip(("few", "20,000"), (short, long), logs, strict=True):
                page.goto(f"{server.url}/sessions/{session.id}?view=live")
                page.get_by_role("option").last.locator("time").wait_for()
                _wait_until_idle(server.process.pid)
                before = _cpu_seconds(server.process.pid)
                seconds = [_until_shown(page, session, log) for _ in range(NEW_LINES)]
                spent = (_cpu_seconds(server.process.pid) - before) / NEW_LINES
                bench.row(f"server CPU for a new line, {name} events", Timing(spent))
                bench.row(f"new line on screen, {name} events", Timing(statistics.median(seconds)))
            page.goto(f"{server.url}/sessions/{long.id}?view=events")
            page.get_by_text("Step 0", exact=True).first.wait_for()
            gaps = page.get_by_role("listbox").evaluate(SCROLL)
            slow = statistics.quantiles(gaps, n=20)[-1] / 1000
            bench.row("frame while scrolling 20,000 events, 95th percentile", Timing(slow))
    finally:
        for log in logs:
            log.unlink()


def _until_shown(page, session, log):
    time.sleep(2)
    words = uuid.uuid4().hex
    with log.open("ab") as file:
        file.write(session.prompt(words).lines()[-1])
        file.flush()
        start = time.perf_counter()
    page.wait_for_function("words => document.body.textContent.includes(words)", arg=words)
    return time.perf_counter() - start


def _time_sdk(bench, server, key):
    api = client(server.url, key)
    environment = bench.env | {"COUNSEL_API_KEY": key, "COUNSEL_URL": server.url}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment}
    names = [f"bench{n}" for n in range(CLIENTS)]
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, name, str(EVENTS_EACH)], **pipes)
        for name in names
    ]
    for writer in writers:
        writer.stdout.readline()
    during = "during a sync" if _pulse(api)["reading"] is not None else "after the sync had ended"
    start = time.perf_counter()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * CLIENTS, "events were dropped"
    rate = CLIENTS * EVENTS_EACH / (time.perf_counter() - start)
    totals = [api.get(f"/v1/sessions/{name}/events?limit=1").json()["total"] for name in names]
    assert totals == [EVENTS_EACH] * CLIENTS, totals
    print(f"| SDK, {CLIENTS} clients {during} | {bench.label} | {rate:,.0f} events/s | | | |")
