"""Suggestions that are put straight into the ledger, and the hooks and clients that they reach."""

import json
import os
import re
import subprocess

from counsel.core.shells import in_shell, shells_of_clients
from counsel.core.suggestions import Probe, Suggestion
from counsel.store import ledger

CLAUDE, CODEX = "claude-code", "codex"
REMOTE = "git@example.com:dev/shop.git"


def planted(world, *remedies, agents=(CLAUDE,), project=None, status="accepted"):
    """A suggestion with these remedies, the mildest first. No review withdraws it."""
    project = str(world.project if project is None else project)
    offers = [remedy.offer() for remedy in remedies]
    item = Suggestion(project, "It keeps happening.", offers, Probe(), "user", status=status)
    item.agents = list(agents)
    ledger.save(world.store(), item)
    return item.id


def do(world, number, *options, exit=0):
    return world.run("do", number, *options, input="y\n", exit=exit)


def applied(world, remedy, *options, **fields):
    do(world, number := planted(world, remedy, **fields), *options)
    return number


def state(world, number=1):
    return world.json("ledger", "show", number)["fix"]


def real_project(world, files=None):
    """Make the project a real repository, with these files committed."""
    for name, text in ({"src/a.py": ""} | (files or {})).items():
        (world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (world.project / name).write_bytes(text.encode())
    world.git(world.project, "init", "-qb", "main")
    world.git(world.project, "add", "-A")
    world.git(world.project, "commit", "-qm", "Start")


def worktree(world, name="shop-fix"):
    world.git(world.project, "worktree", "add", "-q", world.root / name)
    return world.root / name


def changed_in_git(world, folder=None):
    return world.git(folder or world.project, "status", "--porcelain", "-uall")


def users_files(world):
    """Every file of the user's that a fix could touch, and every file that our hook reads."""
    paths = [*world.home.rglob("*"), *world.project.rglob("*"), *world.state.glob("guards/*")]
    in_git = re.compile(r"/\.git/(?!info/)")
    return {p: p.read_bytes() for p in paths if p.is_file() and not in_git.search(p.as_posix())}


def hook_commands(world, event, tool=""):
    """Those that Claude Code would run in the project."""
    files = [world.claude / "settings.json", world.project / ".claude/settings.local.json"]
    tables = [json.loads(file.read_bytes()).get("hooks", {}) for file in files if file.exists()]
    groups = [group for table in tables for group in table.get(event, ())]
    chosen = [group for group in groups if re.fullmatch(group.get("matcher", ".*"), tool)]
    return list(dict.fromkeys(hook["command"] for group in chosen for hook in group["hooks"]))


def fire(world, event, stdin=None, **payload):
    """Run the installed hooks through a shell, and return the one answer, if there is one."""
    common = {"session_id": "s", "cwd": str(world.project), "hook_event_name": event}
    payload = common | ({"tool_name": "Bash"} if "Tool" in event else {}) | payload
    answers = []
    for command in hook_commands(world, event, payload.get("tool_name", "")):
        given = json.dumps(payload) if stdin is None else stdin
        line = in_shell(*shells_of_clients()[0], command)
        done = subprocess.run(line, input=given, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, "")
        answers += [json.loads(done.stdout)] if done.stdout else []
    assert len(answers) <= 1
    return answers[0] if answers else None


def is_denied(world, command, **payload):
    return fire(world, "PreToolUse", tool_input={"command": command}, **payload) is not None


def claude(world, *options, prompt="go", cwd=None):
    """Run the real client, inside `world.model_api`. Returns its requests, each as JSON text."""
    world.needs("node")
    command = [world.needs("claude"), "-p", prompt, *options]
    return requests_of(world, command, cwd=cwd)


def requests_of(world, command, **options):
    seen = len(world.api_requests()) if os.path.exists(world.root / "api.jsonl") else 0
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.dumps(body, ensure_ascii=False) for body in world.api_requests()[seen:]]


def call(tool, **given):
    """A rule for the mock API, with which Claude Code's model calls one tool."""
    return {"reply": [{"tool": tool, "input": given}], "tools": True}
