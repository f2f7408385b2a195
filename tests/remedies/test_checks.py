"""A check is owed by the state of a checkout's files, whatever the session did."""

import pytest

from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from tests.support.fixes import applied, fire, is_denied, real_project, worktree

COMMIT = "git commit -am x"


@pytest.fixture(autouse=True)
def project(world):
    real_project(world, {"a.py": "x = 1\n", "README.md": "", ".gitignore": "cache/\n"})
    world.program("verify", f"pwd >> {world.root}/runs; ! grep -rn BAD --include='*.py' .")


def runs(world):
    log = world.root / "runs"
    return log.read_text().splitlines() if log.exists() else []


def passed(world, command, response=None, **given):
    response = {"stdout": "4 passed"} if response is None else response
    fire(world, "PostToolUse", tool_input={"command": command} | given, tool_response=response)


def test_a_commit_stays_stopped_until_its_check_passes_and_is_then_not_checked_again(world):
    applied(world, Hook("before_commit", "verify"))
    (world.project / "a.py").write_text("BAD\n")
    said = fire(world, "PreToolUse", tool_input={"command": COMMIT})["hookSpecificOutput"]
    assert all(w in said["permissionDecisionReason"] for w in ("a.py:1:BAD", "ask the person"))
    assert is_denied(world, COMMIT, session_id="another")
    (world.project / "a.py").write_text("x = 2\n")
    assert not is_denied(world, COMMIT)
    (world.project / "cache").mkdir()
    (world.project / "cache/log").touch()
    assert not is_denied(world, COMMIT)
    assert len(runs(world)) == 3


@pytest.mark.parametrize(
    "command",
    [
        "cd ../shop-fix && git commit -am x",
        "git -C ../shop-fix commit -am x",
        "git -c a=b -C {there} commit -C HEAD",
        "(cd /tmp && ls) && cd ../shop-fix/src; git commit -am x",
        "bash -c 'cd {there} && git commit -am x'",
        "W={there}; git -C $W commit -am x",
        "verify && cd ../shop-fix && git commit -am x",
        "cd ../shop-fix; verify; git commit -am x",
        "cd ../shop-fix && verify | tail && git commit -am x",
        "cd ../shop-fix && verify || git commit -am x",
        "cd ../shop-fix && verify a.py && git commit -am x",
        "cd ../shop-fix && uv run git commit -am x",
        "cd ../shop-fix && out=$(git commit -am x 2>&1)",
        "cd ../shop-fix && git ci -am x",
        "cd ../shop-fix && git merge --continue",
        "bash <<'EOF'\ncd ../shop-fix\ngit commit -am x\nEOF",
    ],
)
def test_the_checkout_that_is_committed_is_the_one_that_is_checked(world, command):
    there = worktree(world)
    world.git(there, "config", "alias.ci", "commit")
    applied(world, Hook("before_commit", "verify"))
    (there / "a.py").write_text("BAD\n")
    assert is_denied(world, command.format(there=there))
    assert runs(world) == [str(there)]


@pytest.mark.parametrize(
    "command",
    [
        "cd ../home/lib && git commit -m x",
        "git -C ~/lib commit",
        "verify && git add . && git commit",
        "cat > x.sh <<'EOF'\ngit commit -m x\nEOF",
        "git help commit; git commit --help; docker exec box git commit",
    ],
)
def test_a_commit_elsewhere_or_behind_the_check_itself_is_left_alone(world, command):
    world.repository("lib")
    applied(world, Hook("before_commit", "verify"))
    (world.project / "a.py").write_text("BAD\n")
    assert (is_denied(world, command), runs(world)) == (False, [])


@pytest.mark.parametrize(
    ("first", "is_stopped"),
    [
        ("sed -i s/x/BAD/ a.py", True),
        ("echo BAD > a.py", True),
        ("git stash pop", True),
        ("find . -name a.py -exec sed -Ei s/x/BAD/ {} +", True),
        ("ruff check --fix .", True),
        ("git worktree add ../new && cd ../new", True),
        ("git reset --soft HEAD~ && git restore --staged a.py && git stash list", False),
        ("python3 generate.py", True),
        ("verify && echo BAD >> a.py", True),
        ("echo BAD > a.py && verify", False),
        ("git checkout -b fix && git add -A && git status | tail", False),
        ("echo words > /tmp/message", False),
    ],
)
def test_files_cannot_be_changed_and_committed_unchecked_in_one_call(world, first, is_stopped):
    applied(world, Hook("before_commit", "verify"))
    assert is_denied(world, f"{first} && {COMMIT}") == is_stopped


@pytest.mark.parametrize(
    ("command", "more", "counts"),
    [
        ("verify", {}, True),
        ("verify 2>&1", {}, True),
        ("verify | tail", {}, False),
        ("verify; true", {}, False),
        ("verify a.py", {}, False),
        ("verify &", {}, False),
        ("verify && touch a.py", {}, False),
        ("verify", {"run_in_background": True}, False),
        ("verify", {"response": "Codex gives no exit code"}, False),
        ("verify", {"response": {"stdout": "No tests found"}}, False),
        ("verify", {"response": {"interrupted": True}}, False),
        ("cd ~/lib && verify", {}, False),
    ],
)
def test_only_a_run_that_surely_passed_spares_the_hook_its_own(world, command, more, counts):
    world.repository("lib")
    applied(world, Hook("before_commit", "verify"))
    passed(world, command, **more)
    assert not is_denied(world, COMMIT)
    assert len(runs(world)) == (not counts)


def test_an_edit_made_while_the_check_runs_is_still_owed_it(world):
    world.program("verify", "grep -q BAD a.py && exit 1; echo BAD > a.py")
    applied(world, Hook("before_commit", "verify"))
    assert [is_denied(world, COMMIT), is_denied(world, COMMIT)] == [False, True]


def test_a_check_before_stopping_speaks_once_for_each_state_of_the_source(world):
    applied(world, Hook("before_stop", "verify"))
    (world.project / "README.md").write_text("Only words.")
    assert (fire(world, "Stop"), runs(world)) == (None, [])
    for text in ("BAD\n", "BAD again\n"):
        (world.project / "a.py").write_text(text)
        assert fire(world, "Stop", stop_hook_active=True) is None
        assert "`verify` fails" in fire(world, "Stop")["reason"]
        assert fire(world, "Stop") is None


def test_a_check_before_stopping_follows_an_edit_into_a_worktree(world):
    there = worktree(world)
    applied(world, Hook("before_stop", "verify"))
    (there / "a.py").write_text("BAD\n")
    fire(world, "PostToolUse", tool_name="Write", tool_input={"file_path": str(there / "a.py")})
    assert "`verify` fails" in fire(world, "Stop")["reason"]
    assert runs(world) == [str(there)]


def test_a_guard_acts_on_the_repository_that_the_call_touches(world):
    lib = world.repository("lib")
    applied(world, Guard("No.", "git stash"))
    applied(world, Guard("Generated.", path="dist"))
    assert not is_denied(world, "cd ~/lib && git stash")
    assert not is_denied(world, "git -C ~/lib stash")
    assert is_denied(world, f"git -C {world.project} stash", cwd=str(lib))
    (world.project / "out").symlink_to("dist")
    paths = [world.project / "dist/a.js", world.project / "out/a.js", lib / "dist/a.js"]
    writes = ({"tool_name": "Write", "tool_input": {"file_path": str(path)}} for path in paths)
    stopped = [bool(fire(world, "PreToolUse", cwd=str(lib), **write)) for write in writes]
    assert stopped == [True, True, False]


def test_a_fix_that_is_left_out_of_the_commit_or_the_push_does_not_let_it_through(world):
    applied(world, Hook("before_commit", "verify"))
    applied(world, Hook("before_push", "verify"))
    (world.project / "a.py").write_text("BAD\n")
    world.git(world.project, "commit", "-qam", "Broken")
    assert is_denied(world, "git push")
    (world.project / "a.py").write_text("x = 2\n")
    calls = ["git push", "git commit -m x", "git add . && git commit -m x && git push"]
    assert [is_denied(world, call) for call in calls] == [True, True, False]


def test_a_branch_that_is_not_checked_out_is_not_pushed_on_the_strength_of_another(world):
    applied(world, Hook("before_push", "verify"))
    world.git(world.project, "branch", "old")
    world.commit(world.project)
    calls = ["git push origin old", "git push -u origin main", "git push origin --delete old"]
    assert [is_denied(world, call) for call in calls] == [True, False, False]
