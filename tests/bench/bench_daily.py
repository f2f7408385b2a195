"""The commands for every day, and the status line beside a Python that does nothing."""

import json
import shlex
import sys
import time


def run(bench):
    bench.output("counsel compare")
    (latest,) = json.loads(bench.output("counsel sessions --json --limit 1"))
    project = shlex.quote(latest["project"])
    for job, more in (
        ("limits", ""),
        ("standup", ""),
        ("standup --days 30", ""),
        ("compare", ""),
        ("blame README.md", f"--project {project}"),
        ("blame 1a2b3c4", ""),
        ("recall", ""),
    ):
        bench.row(job, bench.time(f"counsel {job} {more}"))
    bench.row("counsel, with no command", bench.time("counsel"))
    line = json.loads(bench.output("counsel statusline --setup"))["statusLine"]["command"]
    limit = {"used_percentage": 40, "resets_at": int(time.time()) + 3600}
    payload = json.dumps({"session_id": latest["id"], "rate_limits": {"five_hour": limit}})
    bare = bench.time(f"{sys.executable} -c pass", runs=21)
    bench.row("status line", bench.time(line, runs=21, stdin=payload), "bare Python", bare)
