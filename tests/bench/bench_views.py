"""Usage, the list of sessions, and one session."""

import json
import time

from counsel.agents.claude.scripted import ScriptedSession

PEERS = ("ccusage claude daily --offline", "agentsview usage daily --offline")


def run(bench):
    bench.forget()
    bench.output("counsel sync")
    bench.row("first usage after a sync", bench.time("counsel usage", runs=1))
    for when, runs in (("first", 1), ("repeat", 5)):
        timing = bench.time("counsel sessions --sort friction", runs=runs)
        bench.row(f"{when} sessions --sort friction", timing)
    bench.time("agentsview sync", runs=1)
    peers = {peer: bench.time(peer) for peer in PEERS}
    dearest = json.loads(bench.output("counsel sessions --sort cost --limit 1 --json"))[0]["id"]
    for name, command in [("usage", ""), ("sessions", ""), ("show", dearest)]:
        bench.output(f"counsel {name} {command}")
        ours = bench.time(f"counsel {name} {command}", runs=9)
        for peer, theirs in peers.items():
            bench.row(f"repeat {name}", ours, peer, theirs)
    for by in ("tool", "session"):
        bench.row(f"usage --by {by}", bench.time(f"counsel usage --by {by}"))
    _long_session(bench)


def _long_session(bench):
    session = ScriptedSession("/bench", int(time.time() * 1000) - 10**9)
    log = session.prompt("start").save(bench.home / ".claude")

    def append():
        with log.open("ab") as file:
            file.write(session.prompt("one more thing").lines()[-1])

    bench.row("usage, one new line", bench.time("counsel usage", before=append))
    for number in range(10_000):
        session.read(f"file{number % 300}.py").reply("Read it.")
    session.save(bench.home / ".claude")
    page = f"--events --offset 15000 --limit 200 {session.id}"
    for job, options in [("show", session.id), ("a page", page)]:
        bench.output(f"counsel show {options}")
        bench.row(f"{job} of 20,000 events", bench.time(f"counsel show {options}"))
    log.unlink()
