"""A branch that was shared, and the teammate who clones it."""

import json
import os
import re
import subprocess

from counsel.advice.review import review_projects
from counsel.core import clock

BRANCH = "counsel-fixes"
# The system's own Python has no counsel. OLDEST_PYTHON names a folder with an older one.
BARE_PATH = os.pathsep.join(filter(None, [os.environ.get("OLDEST_PYTHON"), "/usr/bin", "/bin"]))


def share(world, *options, exit=0):
    return world.run("share", *options, input="y\n", exit=exit)


def on_branch(world, name, branch=BRANCH):
    shown = ["git", "-C", world.project, "cat-file", "blob", f"{branch}:{name}"]
    return subprocess.run(shown, check=True, capture_output=True).stdout.decode()


def files_of(world, branch=BRANCH):
    return world.git(world.project, "diff", "--name-only", "HEAD", branch).split()


def fresh_clone(world, name="teammate"):
    world.git(world.root, "clone", "-qb", BRANCH, world.project, name)
    return world.root / name


def merge(world):
    world.git(world.project, "merge", "-q", BRANCH)


def review(world):
    review_projects(world.store(), clock.last_days(30), {str(world.project): False})


def answers(world, root, event, *, path=None, **payload):
    """What each of Claude Code's hooks in a checkout says. They start together, as it has them."""
    files = [root / ".claude" / name for name in ("settings.json", "settings.local.json")]
    tables = [json.loads(file.read_text()).get("hooks", {}) for file in files if file.exists()]
    payload = {"session_id": "s", "cwd": str(root), "hook_event_name": event} | payload
    tool = payload.setdefault("tool_name", "Bash") if "Tool" in event else ""
    groups = (
        g for t in tables for g in t.get(event, ()) if re.fullmatch(g.get("matcher", ".*"), tool)
    )
    path = path or f"{world.bin}{os.pathsep}{BARE_PATH}"
    env = {"HOME": str(world.home), "PATH": path, "CLAUDE_PROJECT_DIR": str(root)}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    commands = [hook["command"] for group in groups for hook in group["hooks"]]
    running = [
        subprocess.Popen(each, shell=True, cwd=payload["cwd"], env=env, text=True, **pipes)
        for each in commands
    ]
    said = [process.communicate(json.dumps(payload)) for process in running]
    assert [(p.returncode, errors) for p, (_, errors) in zip(running, said, strict=True)] == [
        (0, "")
    ] * len(said)
    return [words for words, _ in said if words]


def before(world, root, command, **more):
    return answers(world, root, "PreToolUse", tool_input={"command": command}, **more)
