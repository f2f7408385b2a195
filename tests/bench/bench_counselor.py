"""Reports, sweeps, the ledger and sync."""

import json
import time

from counsel.agents.claude.scripted import ScriptedSession


def run(bench):
    runs = 3 if bench.mb <= 600 else 1
    bench.row("first sync", bench.time("counsel sync", runs=runs, before=bench.forget))
    theirs, first = bench.race("vidura-report", "counsel-report", runs=runs, before=bench.forget)
    bench.row("first report", first, "vidura-report", theirs)
    bench.time("vidura-report", runs=1)
    bench.output("counsel-report --no-judge")
    theirs, again = bench.race("vidura-report", "counsel-report --no-judge", runs=runs)
    bench.row("repeat report --no-judge", again, "vidura-report", theirs)
    bench.row("repeat sync", bench.time("counsel sync"))

    ledger = json.loads(bench.output("counsel-ledger --json"))
    session = ScriptedSession(ledger[0]["project"] if ledger else "/bench", int(time.time() * 1000))
    log = session.save(bench.home / ".claude")

    def append():
        with log.open("ab") as file:
            file.write(session.prompt("one more thing").lines()[-1])

    bench.row(
        "report --no-judge, one new line", bench.time("counsel-report --no-judge", before=append)
    )
    log.unlink()
    bench.row("sweep --full", bench.time("counsel-sweep --full", runs=1))
    commands = ["--help", "report --demo", "sweep", "ledger", "lessons", "hook status"]
    if ledger:
        commands += ["ledger show 1", "ledger accept 1", "do 1 --dry-run", "ledger reopen 1"]
        commands.append(f"rules --project '{ledger[0]['project']}'")
        bench.row("first rules", bench.time(f"counsel {commands[-1]}", runs=1))
    for command in commands:
        bench.row(command.partition(" --project")[0], bench.time(f"counsel {command}"))
    size = sum(path.stat().st_size for path in bench.state.glob("counsel.db*"))
    print(f"| store | {bench.label} | {size / 1e6:.1f} MB | | | |")
