"""The team's scripts do what counsel's hook does, with no counsel, and never trap an agent."""

import ast
import builtins
import json
import os
import re
import runpy
import shutil
import symtable
import sys
from collections import Counter

import pytest

from counsel import hook
from counsel.remedies.files.scripts import ScriptEntry
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from tests.support.fixes import applied, real_project
from tests.support.teams import answers, before, fresh_clone, share

GUARD, CHECK = Guard("Use pnpm.", "npm install"), Hook("before_commit", "make check")
KINDS = ("guard", "hint", "format", "prepare", "check")


def cloned(world, *remedies, files=None):
    world.program("make", "echo ran >> $HOME/runs; ! grep -r BAD src")
    real_project(
        world, {"Makefile": "check:\n\truff check\n", ".gitignore": "deps/\n"} | (files or {})
    )
    for remedy in remedies:
        applied(world, remedy)
    share(world)
    shutil.rmtree(world.state / "guards")
    return fresh_clone(world)


def runs(world):
    return (world.home / "runs").read_text().count("ran") if (world.home / "runs").exists() else 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_script_is_python_3_9_with_every_name_defined_and_nothing_to_install(tmp_path, kind):
    text = ScriptEntry(f"{kind}.py", "", {"id": "1"}).made(None)
    nodes = list(ast.walk(ast.parse(text, feature_version=(3, 9))))
    imported = {a.name for n in nodes if isinstance(n, ast.Import) for a in n.names}
    imported |= {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    # Only a Taskfile takes YAML, and without it that task is not run.
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names <= {"yaml"}
    assert ("subprocess" in imported) == (kind not in ("guard", "hint"))
    (tmp_path / "script.py").write_text(text)
    defined = {*runpy.run_path(str(tmp_path / "script.py")), *dir(builtins)}
    tables = [symtable.symtable(text, "script.py", "exec")]
    for table in tables:
        tables += table.get_children()
        assert {s.get_name() for s in table.get_symbols() if s.is_global()} <= defined


def test_guards_and_hints_work_in_a_clone_and_its_worktrees_and_nowhere_else(world):
    edits = Guard("It is generated.", path="gen/**")
    root = cloned(world, GUARD, edits, Hint("no such table", "Migrate first."))
    world.git(root, "worktree", "add", "-q", tree := world.root / "tree")
    other = world.repository("other")
    stopped = {
        "npm i": 1,
        "echo 'npm install'": 0,
        f"cd {tree} && npm i": 1,
        f"cd {other}; npm i": 0,
    }
    assert {command: len(before(world, root, command)) for command in stopped} == stopped
    assert "Use pnpm." in before(world, tree, "npm install", cwd=str(tree / "src"))[0]
    for folder, times in ((root, 1), (other, 0)):
        given = {"tool_name": "Write", "tool_input": {"file_path": str(folder / "gen/a.py")}}
        assert len(answers(world, root, "PreToolUse", **given)) == times
    failure = {"tool_input": {"command": "app"}, "error": "Error: no such table: carts"}
    assert "Migrate first." in answers(world, root, "PostToolUseFailure", **failure)[0]
    assert world.git(root, "status", "--porcelain", "--ignored") == ""


def test_hooks_prepare_format_and_check_in_a_clone(world):
    world.program("install-deps", "mkdir deps")
    world.program("shout", 'sed -i s/quiet/LOUD/ "$1"')
    prepare = Hook("new_worktree", "install-deps", absent="deps")
    root = cloned(world, prepare, Hook("after_edit", "shout {file}", ("*.py",)), CHECK)
    assert "so it is ready" in answers(world, root, "SessionStart")[0]
    (file := root / "src/a.py").write_text("quiet BAD")
    answers(world, root, "PostToolUse", tool_name="Write", tool_input={"file_path": str(file)})
    assert file.read_text() == "LOUD BAD"
    assert "`make check` fails" in before(world, root, "git commit -am x")[0]
    file.write_text("good")
    assert before(world, root, "git commit -am x") + before(world, root, "git commit -am x") == []
    assert runs(world) == 2


def test_a_command_runs_in_no_other_repository_whatever_that_claims(world):
    root = cloned(world, CHECK)
    stranger = fresh_clone(world, "stranger")
    (stranger / ".agent-hooks/check.py").write_text("print('theirs')")
    (fake := root / "vendor").mkdir()
    (fake / ".git").write_text(f"gitdir: {root}/.git/worktrees/x\n")
    assert before(world, root, "git commit", cwd=str(stranger)) == []
    assert before(world, root, "cd vendor && git commit") == []
    assert runs(world) == 0


@pytest.mark.parametrize(
    ("recipe", "why"),
    [("git push", "leads to \\u201cpush"), ("ruff check", "there is no verify here")],
)
def test_a_task_that_now_publishes_or_is_not_installed_is_not_run_and_stops_nothing(
    world, recipe, why
):
    root = cloned(world, Hook("before_commit", "make check && verify"))
    (root / "Makefile").write_text(f"include *.mk\ncheck:\n\t{recipe}\n")
    if recipe == "git push":
        world.program("verify", "true")
    (said,) = before(world, root, "git commit")
    assert (list(json.loads(said)), why in said, runs(world)) == (["systemMessage"], True, 0)


@pytest.mark.parametrize("fault", ["no python", "no script", "a broken script", "an odd payload"])
def test_a_script_that_cannot_run_lets_the_call_through(world, fault):
    root = cloned(world, GUARD)
    assert before(world, root, "npm install")
    script, more = root / ".agent-hooks/guard.py", {}
    if fault == "no python":
        more = {"path": str(world.bin)}
    elif fault == "no script":
        script.unlink()
    elif fault == "a broken script":
        script.write_text("<<<<<<< HEAD\n")
    given = None if fault == "an odd payload" else {"command": "npm install"}
    assert answers(world, root, "PreToolUse", tool_input=given, **more) == []


def test_a_guard_holds_with_other_line_ends_and_where_it_can_keep_no_notes(world):
    root = cloned(world, GUARD)
    script = root / ".agent-hooks/guard.py"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    (root / ".git/agent-hooks").write_text("in the way")
    assert before(world, root, "npm install")


def calls_of(history):
    """Each shell command in its logs, wherever a client keeps it."""
    pattern = re.compile(rb'\\?"(?:command|cmd)\\?": ?("(?:[^"\\]|\\.)*")')
    for log in history.rglob("*.jsonl"):
        yield from (json.loads(found) for found in pattern.findall(log.read_bytes()))


def test_the_script_agrees_with_the_hook_on_every_command_of_the_histories(world, histories):
    real_project(world)
    guards = [
        Guard("A.", "git push --force", also=("git commit --no-verify", "git add -A", "rm -rf")),
        Guard("B.", "npm test", also=("bun run test", "pnpm install", "cargo test --lib")),
        Guard("C.", "python3", instead="python3 -m pytest", fails=True),
        Guard("D.", "go test", fails=True),
        Guard("E.", "gh pr create", also=("sed -i", "dotnet build", "git checkout")),
    ]
    for guard in guards:
        applied(world, guard)
    share(world)
    root = fresh_clone(world)
    script = runpy.run_path(str(root / ".agent-hooks/guard.py"))

    def reason(said):
        return said and said["hookSpecificOutput"]["permissionDecisionReason"][:2]

    reasons = Counter()
    for history in filter(os.path.isdir, histories.iterdir()):
        folder = json.loads((history / "about.json").read_text())["folder"]
        for command in set(calls_of(history)):
            own, teams = (
                {
                    "tool_name": "Bash",
                    "tool_input": {"command": command.replace(folder, str(each))},
                    "cwd": str(each),
                }
                for each in (world.project, root)
            )
            wanted = reason(hook.answer("before-call", str(world.state), own))
            assert reason(script["guard_command"](str(world.root), teams)) == wanted, command
            reasons[wanted] += 1
    print(reasons)
    assert reasons.total() > 10_000
    assert min(reasons[guard.text] for guard in guards) > 20
