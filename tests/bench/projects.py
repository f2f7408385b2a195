"""One more project in the bench's home, whose folder is on disk and has advice to act on."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from counsel.advice.demo import FILES, invented_sessions
from tests.bench.harness import SHARED

HISTORY = "chkit"
_SHARE = 10  # At a given size, a tenth as much again is this project's.


@contextmanager
def one_more_project(bench):
    """Commands are typed inside it. Beside 1 MB of logs it is invented, and else a real one."""
    folder, projects = bench.folder / "one-project", bench.home / ".claude/projects"
    shutil.rmtree(folder, ignore_errors=True)
    (recent := folder / "recent").mkdir(parents=True)
    project = (_invented if bench.mb == 1 else _real)(folder, recent, bench.mb // _SHARE)
    identity = ("config user.name dev", "config user.email dev@example.com")
    for words in ("init -q", *identity, "add -A", "commit -q --allow-empty -m Start"):
        subprocess.run(["git", *words.split()], cwd=project, check=True)
    logs = [each.rename(projects / each.name) for each in recent.glob(".claude/projects/*")]
    bench.cwd = project
    try:
        yield project
    finally:
        bench.cwd = bench.home
        for each in logs:
            shutil.rmtree(each)
        bench.forget()


def _invented(folder, recent, _):
    (project := folder / "shop").mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    for session in invented_sessions(int(time.time() * 1000), project):
        session.save(recent / ".claude")
    return project


def _real(folder, recent, mb):
    archive, history = SHARED / "practice/histories.tar.xz", f"histories/{HISTORY}"
    subprocess.run(["tar", "-xf", archive, "-C", folder, history], check=True)
    _tool("lay_out.py", folder / history, "--home", home := folder / "home")
    (home / ".claude").rename(home / "claude")
    _tool("scale_logs.py", home, "--home", recent, *(["--mb", str(mb)] if mb else []))
    return Path((home / "env.sh").read_text().rpartition("cd ")[2].strip())


def _tool(name, *args):
    command = [sys.executable, SHARED / "tools" / name, *args]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
