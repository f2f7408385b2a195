"""Each hook command, run through a shell as an agent runs it."""

import json
import sys
import time
from pathlib import Path

from counsel.core.guards import guard_file

GUARDS = 50
RUNS = 40


def run(bench):
    bench.output("counsel-report --no-judge")
    project = str(bench.home)
    for number in range(1001, 1001 + GUARDS):
        write_guard(bench, number, "guard", f"tool{number} run")
    write_guard(bench, 1000, "stop_guard", "make test")

    def payload(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {}}
        return json.dumps({"session_id": "s", "cwd": project, **call})

    theirs = bench.time("vidura-hook session-start", runs=RUNS, stdin=payload(""))
    for job, action, command in [
        ("session start", "session-start", ""),
        (f"{GUARDS} guards, a call that passes", "before-call", "cd web && npm test | tail"),
        (f"{GUARDS} guards, a call that is stopped", "before-call", "cd web && tool1050 run x"),
        ("stop guard, after a call", "after-call", "make test"),
        ("stop guard, at a stop", "stop", ""),
        ("session end", "session-end", ""),
    ]:
        call = f"command_for('{action}', Path('{bench.state}'))"
        script = f"from counsel.remedies.agent_hooks import *; print({call})"
        line = bench.output(f'{sys.executable} -c "{script}"').strip()
        # The sweep that a session's end starts would compete with the next run.
        settle = (lambda: time.sleep(1)) if action == "session-end" else None
        ours = bench.time(line, runs=7 if settle else RUNS, stdin=payload(command), before=settle)
        bench.row(f"hook: {job}", ours, "vidura-hook session-start", theirs)


def write_guard(bench, number, kind, command):
    path = Path(guard_file(str(bench.state), number, kind))
    path.parent.mkdir(exist_ok=True)
    guard = {"id": str(number), "project": str(bench.home), "command": command}
    path.write_text(json.dumps(guard | {"unless": "", "message": "No."}))
