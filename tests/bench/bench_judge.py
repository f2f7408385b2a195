"""How soon a cold report, typed inside one project, sends its first request."""

import json
import shutil
import statistics
import subprocess
import time

from tests.bench.harness import Timing
from tests.bench.projects import one_more_project


def run(bench):
    seconds = {"counsel-report": [], "vidura-report": []}
    with one_more_project(bench) as project:
        for _ in range(3):
            for command, own in seconds.items():
                if shutil.which(command, path=bench.env["PATH"]):
                    own.append(_to_the_first_request(bench, command, project))
    ours, theirs = (Timing(statistics.median(own)) if own else None for own in seconds.values())
    bench.row("first request, inside a project", ours, "vidura-report", theirs)


def _to_the_first_request(bench, command, project):
    bench.forget()
    log = bench.home / "judge.jsonl"
    env, start = bench.env | {"JUDGE_LOG": str(log)}, time.time()
    subprocess.run(command, env=env, cwd=project, capture_output=True, check=True)
    return min(json.loads(line)["at"] for line in log.read_text().splitlines()) - start
