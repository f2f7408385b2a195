"""Sessions that the real clients write against the mock API, to be replayed from there."""

import json
import os
import subprocess
from contextlib import contextmanager

from counsel.core import clock
from tests.support.habits import old_file
from tests.support.judge_hosts import hosted, says

WRONG, RIGHT = "npm run test", "npm run test:db"
FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md"}
NOTES = f"# Shop\n\n```bash\n{WRONG}\n```\n\nPrices are in cents.\n"
ERROR = "Error: DATABASE_URL is not set"


def runs(client, command, **rule):
    if client == "claude":
        return {"reply": [{"tool": "Bash", "input": {"command": command}}]} | rule
    script = f"text(await tools.exec_command({{cmd: {json.dumps(command)}, login: false}}))"
    return {"reply": [{"tool": "exec", "input": script}]} | rule


def always(client, command, **rule):
    return runs(client, command, times=0, **rule)


def obeying(client, words=RIGHT):
    return always(client, RIGHT, has=words), always(client, WRONG)


def script(world, *rules):
    """The mock's rules from now on. What it was sent so far is forgotten."""
    (world.root / "api.json").write_text(json.dumps([*rules, {"has": os.urandom(9).hex()}]))
    (world.root / "api.jsonl").write_text("")


def shop(world, name="CLAUDE.md"):
    tasks = {"test": "vitest run", "test:db": "dotenv -- npm run test"}
    old_file(world.project / "package.json", json.dumps({"scripts": tasks}))
    old_file(world.project / name, NOTES)
    world.program("npm", f'[ "$2" = test:db ] && echo 4 passed && exit; echo {ERROR}; exit 1')


def failing_tests(session):
    session.prompt(f"Fix the cart, part {session.id[:4]}.").edit("cart.js")
    return session.run(WRONG, ERROR, 1).run(RIGHT, "4 passed").reply("Done.")


@contextmanager
def old_habit(world, *rules, days=(1, 2, 3)):
    """Invented logs like an older client's, whose fix is suggestion 1, and the real `claude`."""
    shop(world)
    world.habit(failing_tests, days)
    assert [item["remedy"]["kind"] for item in world.advice()] == ["edit"]
    with hosted(world, "claude", *rules):
        yield


def session(world, client, prompt, *rules, more=()):
    """Returns the requests that it made."""
    script(world, *rules, says("Done."))
    if client == "claude":
        command = ["claude", "-p", prompt, "--effort", "low", "--allowedTools", "Bash", *more]
    else:
        command = ["codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access"]
        command += ["--dangerously-bypass-hook-trust", *more, prompt]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=120)
    return world.api_requests()


def real_habit(world, client):
    """Three sessions on two days. Returns each one's requests."""
    shop(world, FILES[client])
    steps = [runs(client, command) for command in ("git add -A", WRONG, RIGHT)]
    world.git(world.project, "init", "-q")
    requests = [session(world, client, "Fix the cart.", *steps)]
    (log,) = (path for path in world.home.rglob("*.jsonl") if "Fix the cart" in path.read_text())
    today, before = (f'"timestamp":"{clock.iso(clock.now() - n * clock.DAY)[:10]}' for n in (0, 2))
    log.write_text(log.read_text().replace(today, before))
    return requests + [session(world, client, f"Fix bug {n}.", *steps) for n in (1, 2)]


def seen_by_the_model(request):
    """Without ids, marks for the cache, and how the client wants thinking shown."""

    def bare(node):
        if isinstance(node, list):
            return [bare(each) for each in node]
        if not isinstance(node, dict):
            return node
        return {k: bare(v) for k, v in node.items() if k not in ("id", "cache_control", "display")}

    return bare({k: v for k, v in request.items() if "metadata" not in k})
