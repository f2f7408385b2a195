"""A teammate with no counsel clones a shared branch, and starts the real `claude` or `codex`."""

import json
import os
import shutil
import subprocess

import pytest

from counsel.remedies.agent_hooks import teams
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from tests.remedies.test_with_codex import client, shell
from tests.support.fixes import CLAUDE, CODEX, applied, call, claude, real_project
from tests.support.teams import BARE_PATH, fresh_clone, merge, share

RULE, STOP, HINT = "Address the user as Captain.", "Use the safe script.", "Migrate first."
COMMANDS = ("wipe", "app", "git commit --dry-run")


@pytest.fixture
def shared(world):
    real_project(world, {"CLAUDE.md": "# Shop\n", ".gitignore": ".claude/\n"})
    world.program("wipe", f"touch {world.root}/wiped")
    world.program("app", "echo 'Error: no such table: carts'; exit 1")
    world.program("lint", "echo 'cart.py:9 is ugly'; exit 1")
    for remedy in (
        Rule(RULE),
        Guard(STOP, "wipe"),
        Hint("no such table", HINT),
        Hook("before_commit", "lint"),
    ):
        applied(world, remedy, agents=[CLAUDE, CODEX])
    share(world)


@pytest.fixture
def clone(world, shared, monkeypatch):
    clone = fresh_clone(world)
    for gone in (world.project, world.state, world.home / ".codex"):
        shutil.rmtree(gone)
    world.git(clone, "reset", "--soft", "HEAD~4")  # Claude Code is told the latest subjects.
    world.project = clone
    monkeypatch.delenv("COUNSEL_HOME")
    monkeypatch.setenv("PATH", f"{world.bin}{os.pathsep}{BARE_PATH}")
    monkeypatch.chdir(clone)
    assert subprocess.run(["python3", "-c", "import counsel"], capture_output=True).returncode
    return clone


def with_claude(world, cwd=None):
    with world.model_api(*(call("Bash", command=command) for command in COMMANDS)):
        return claude(world, "--allowedTools", "Bash", cwd=cwd)[-1]


def with_codex(world, cwd=None):
    with client(world, *map(shell, COMMANDS)) as run:
        return run(cwd=cwd)[-1]


@pytest.mark.parametrize(
    ("start", "folder"), [(with_claude, ""), (with_codex, ""), (with_codex, "src")]
)
def test_a_fresh_clone_gives_the_rule_and_stops_the_guarded_call(world, clone, start, folder):
    sent = start(world, clone / folder)
    assert [words in sent for words in (RULE, STOP, HINT, "is ugly")] == [True] * 4
    assert not (world.root / "wiped").exists()


def test_claude_reads_no_committed_hook_in_a_subfolder_as_the_pull_request_says(world, clone):
    plain = {"hooks": [{"type": "command", "command": f"touch {world.root}/heard"}]}
    (clone / ".claude/settings.json").write_text(json.dumps({"hooks": {"SessionStart": [plain]}}))
    assert RULE in with_claude(world, clone / "src")
    assert (world.root / "heard").exists() == teams()[CLAUDE].is_read_in_subfolders


@pytest.mark.parametrize("start", [with_claude, with_codex])
def test_a_person_with_both_copies_hears_each_fix_once(world, shared, start):
    merge(world)
    world.git(world.project, "reset", "--soft", "HEAD~4")  # Claude Code is told the subjects.
    sent = start(world)
    assert [sent.count(words) for words in (RULE, STOP, HINT, "is ugly")] == [1] * 4
    logs = (world.state / "catches.log", world.project / ".git/agent-hooks/catches.log")
    assert sum(log.read_text().count("\n") for log in logs if log.exists()) == 3
