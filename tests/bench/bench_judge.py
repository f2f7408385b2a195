"""How soon a cold report, typed inside one project, sends its first request."""

import json
import shutil
import statistics
import subprocess
import sys
import time

from tests.bench.harness import SHARED, Timing

HISTORY = "chkit"


def run(bench):
    project, logs = _one_more_project(bench)
    seconds = {"counsel-report": [], "vidura-report": []}
    for _ in range(3):
        for command, own in seconds.items():
            if shutil.which(command, path=bench.env["PATH"]):
                own.append(_to_the_first_request(bench, command, project))
    ours, theirs = (Timing(statistics.median(own)) if own else None for own in seconds.values())
    bench.row("first request, inside a project", ours, "vidura-report", theirs)
    for folder in logs:
        shutil.rmtree(folder)
    bench.forget()


def _one_more_project(bench):
    """A practice history whose folder is on disk, and the folders of its logs."""
    folder, projects = bench.folder / "one-project", bench.home / ".claude/projects"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    archive, history = SHARED / "practice/histories.tar.xz", f"histories/{HISTORY}"
    subprocess.run(["tar", "-xf", archive, "-C", folder, history], check=True)
    _tool("lay_out.py", folder / history, "--home", home := folder / "home")
    (home / ".claude").rename(home / "claude")
    _tool("scale_logs.py", home, "--home", recent := folder / "recent")
    logs = [each.rename(projects / each.name) for each in recent.glob(".claude/projects/*")]
    return (home / "env.sh").read_text().rpartition("cd ")[2].strip(), logs


def _tool(name, *args):
    command = [sys.executable, SHARED / "tools" / name, *args]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _to_the_first_request(bench, command, project):
    bench.forget()
    log = bench.home / "judge.jsonl"
    env, start = bench.env | {"JUDGE_LOG": str(log)}, time.time()
    subprocess.run(command, env=env, cwd=project, capture_output=True, check=True)
    return min(json.loads(line)["at"] for line in log.read_text().splitlines()) - start
