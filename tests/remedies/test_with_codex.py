"""Each fix, as the real `codex` meets it. The mock API shows what reaches the model."""

import json
from contextlib import contextmanager

import pytest

from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from tests.support.fixes import (
    CODEX,
    applied,
    changed_in_git,
    do,
    planted,
    real_project,
    requests_of,
    worktree,
)
from tests.support.rollouts import Codex

RULE, TEAM = "Address the user as Captain.", "Speak like a librarian."
HINT = Hint("no such table", "Run the migrations first.")


@pytest.fixture(autouse=True)
def project(world):
    real_project(world, {"AGENTS.md": TEAM, ".gitignore": "deps/\n"})
    world.program("app", "echo 'Error: no such table: carts'; exit 1")


@pytest.fixture(params=["root", "subfolder", "sibling worktree"])
def folder(request, world):
    if request.param == "sibling worktree":
        return worktree(world)
    return world.project / "src" if request.param == "subfolder" else world.project


def apply(world, *remedies):
    return [applied(world, remedy, agents=[CODEX]) for remedy in remedies]


def script(source):
    return {"reply": [{"tool": "exec", "input": source}]}


def shell(command):
    return script(f"text(await tools.exec_command({json.dumps({'cmd': command, 'login': False})}))")


def add(path, line):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
    return script(f"text(await tools.apply_patch({json.dumps(patch)}))")


@contextmanager
def client(world, *rules):
    """Yields a way to run it, with its hooks trusted, that returns its requests."""
    with world.model_api(*rules) as api:
        codex = Codex(world, api)
        codex.trust_hooks()

        def run(prompt="go", cwd=None, sandbox="danger-full-access"):
            command = [codex.program, "exec", "-s", sandbox, prompt]
            return requests_of(world, command, env=codex.env, cwd=cwd)

        yield run


def test_personal_fixes_reach_the_model_beside_the_teams_instructions(world, folder):
    apply(world, Rule(RULE), Command("shipit", "Ship a branch.", "Ship $ARGUMENTS with care."))
    with client(world) as run:
        (plain,), (started,) = run(cwd=folder), run("$shipit blue-moon", cwd=folder)
    assert (RULE in plain, TEAM in plain, "shipit" in plain) == (True, True, False)
    assert "Ship (what the user wrote after $shipit) with care." in started
    assert changed_in_git(world, folder) == ""


def test_a_hint_follows_its_failure_and_guards_stop_their_calls(world, folder):
    world.program("wipe", f"touch {world.root}/wiped")
    apply(world, HINT, Guard("Use the safe script.", "wipe"), Guard("Generated.", path="**/gen.py"))
    calls = [shell("echo fine"), shell("app"), shell("wipe"), add("gen.py", "x = 1")]
    with client(world, *calls) as run:
        sent = run(cwd=folder)
    assert [request.count(HINT.text) for request in sent] == [0, 0, 1, 1, 1]
    assert "Use the safe script." in sent[-1]
    assert not (world.root / "wiped").exists()
    assert not (folder / "gen.py").exists()
    assert len((world.state / "catches.log").read_text().splitlines()) == 3


def test_hooks_prepare_format_and_check(world, folder):
    world.program("install-deps", "mkdir deps")
    world.program("shout", 'sed -i s/quiet/LOUD/ "$1"')
    world.program("verify", "echo 'cart.py:3 is wrong'; exit 1")
    world.program("lint", "echo 'cart.py:9 is ugly'; exit 1")
    apply(world, Hook("new_worktree", "install-deps", absent="deps"), Hook("before_stop", "verify"))
    apply(world, Hook("after_edit", "shout {file}", ("*.py",)), Hook("before_commit", "lint"))
    with client(world, add("b.py", "quiet"), shell("git commit --dry-run")) as run:
        sent = run(cwd=folder)
    root = world.project if folder.name == "src" else folder
    assert (root / "deps").is_dir()
    assert (folder / "b.py").read_text() == "LOUD\n"
    assert ["is ugly" in request for request in sent] == [False, False, True, True]
    assert ["is wrong" in request for request in sent] == [False, False, False, True]


def test_a_sandbox_setting_is_taken_up_and_the_users_own_folders_stay_writable(world, folder):
    for name in ("uv", "mine"):
        (world.home / ".cache" / name).mkdir(parents=True)
    with client(world) as run:
        with (world.home / ".codex/config.toml").open("a") as config:
            config.write('[sandbox_workspace_write]\nwritable_roots = ["~/.cache/mine"]\n')
        (before,) = run(cwd=folder, sandbox="workspace-write")
        apply(world, Setting((Option("writable", "~/.cache/uv"), Option("network"))))
        (after,) = run(cwd=folder, sandbox="workspace-write")
    told = (f"{world.home}/.cache/mine", f"{world.home}/.cache/uv", "Network access is enabled")
    assert [words in before for words in told] == [True, False, False]
    assert [words in after for words in told] == [True, True, True]
    assert changed_in_git(world, folder) == ""


def test_the_teams_writable_folders_replace_the_users_and_the_preview_says_so(world):
    for name in ("uv", "mine"):
        (world.home / ".cache" / name).mkdir(parents=True)
    number = planted(world, Setting((Option("writable", "~/.cache/uv"),)), agents=[CODEX])
    assert "replaces any writable_roots" in do(world, number, "--team").stdout
    with client(world) as run:
        with (world.home / ".codex/config.toml").open("a") as config:
            config.write('[sandbox_workspace_write]\nwritable_roots = ["~/.cache/mine"]\n')
        (sent,) = run(sandbox="workspace-write")
    assert [f"{world.home}/.cache/{name}" in sent for name in ("uv", "mine")] == [True, False]


def test_nothing_reaches_another_project(world):
    apply(world, Rule(RULE), HINT)
    with client(world, shell("app")) as run:
        last = run(cwd=world.repository("other"))[-1]
    assert "no such table" in last
    assert (RULE in last, HINT.text in last) == (False, False)


def test_a_subagent_gets_the_rule(world):
    apply(world, Rule(RULE))
    given = {"task_name": "count", "message": "Count the walruses.", "fork_turns": "none"}
    spawn = {"tool": "spawn_agent", "namespace": "collaboration", "input": given}
    wait = {"tool": "wait_agent", "namespace": "collaboration", "input": {}}
    with client(
        world, *({"reply": [step], "has": "Send a scout."} for step in (spawn, wait))
    ) as run:
        sent = run("Send a scout.")
    (own,) = (request for request in sent if "Send a scout." not in request)
    assert own.count(RULE) == 1


def test_undoing_one_fix_leaves_the_hooks_after_it_trusted(world):
    first, _ = apply(world, Hook("after_edit", "true", ("*.py",)), HINT)
    with client(world, shell("app")) as run:
        do(world, first, "--undo")
        assert HINT.text in run()[-1]


def test_a_failing_check_stops_a_commit_twice_running(world, folder):
    world.program("verify", "! grep -rn BAD --include='*.py' .")
    apply(world, Hook("before_commit", "verify"))
    commit = "git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Work"
    calls = ["echo BAD > b.py", "verify", commit, commit, "echo good > b.py", commit]
    with client(world, *map(shell, calls)) as run:
        sent = run(cwd=folder)
    assert [request.count("ask the person") for request in sent] == [0, 0, 0, 1, 2, 2, 2]
    assert world.git(folder, "log", "--format=%s", "-p", "-1").endswith("+good")
