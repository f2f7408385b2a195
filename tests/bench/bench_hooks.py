"""Each hook command, run through a shell as an agent runs it."""

import json
import sys
import time
from pathlib import Path

from counsel.core.guards import guard_file
from counsel.core.matching.matcher import clue_to

GUARDS = 50
RUNS = 40
PEER = "vidura-hook session-start"
NAMES = [f"widget{one}{other}" for one in "abcde" for other in "abcdefghij"]


def run(bench):
    bench.output("counsel-report --no-judge")
    for number in range(1001, 1001 + GUARDS):
        write(bench, number, "guard", matcher={"commands": [f"tool{number} run"]})
        error = f"{NAMES[number % GUARDS]} is out of order"
        write(bench, number, "hint", matcher={"error": error}, clue=clue_to(error))
        write(bench, number, "rule")
    write(bench, 1000, "check", matcher={"needs": "make test"}, run="true")

    def payload(command, output=""):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        common = {"session_id": "s", "cwd": str(bench.home), "hook_event_name": "PostToolUse"}
        return json.dumps(common | call | {"tool_response": {"stdout": output}})

    log = "The build of this module is done, in order and without a warning.\n" * 100
    for job, action, given in [
        ("session start", "session-start", payload("")),
        (f"{GUARDS} rules", "rules", payload("")),
        (
            f"{GUARDS} guards, a call that passes",
            "before-call",
            payload("cd web && npm test | tail"),
        ),
        (f"{GUARDS} guards, a call that is stopped", "before-call", payload("tool1050 run x")),
        (f"{GUARDS} hints, none due", "hint", payload("make", log)),
        (f"{GUARDS} hints, one due", "hint", payload("make", f"{log}{NAMES[0]} is out of order")),
        ("a check, after a call", "after-call", payload("make test")),
        ("a check that is not owed", "check", payload("git status")),
        ("session end", "session-end", payload("")),
    ]:
        call = f"command_for('{action}', Path('{bench.state}'))"
        script = f"from counsel.remedies.agent_hooks import *; print({call})"
        line = bench.output(f'{sys.executable} -c "{script}"').strip()
        # The sweep that a session's end starts would compete with the next run.
        settle = (lambda: time.sleep(1)) if action == "session-end" else None
        runs = 7 if settle else RUNS
        ours, theirs = bench.race(line, PEER, runs=runs, stdin=given, before=settle)
        bench.row(f"hook: {job}", ours, PEER, theirs)


def write(bench, number, kind, **fields):
    path = Path(guard_file(str(bench.state), number, kind))
    path.parent.mkdir(exist_ok=True)
    entry = {"id": str(number), "project": str(bench.home), "message": "No."}
    path.write_text(json.dumps(entry | fields))
