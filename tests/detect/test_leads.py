"""What each general mechanism finds, and the false alarms beside it."""

import pytest

from counsel.advice.gathering import facts_in, gather
from counsel.core import clock
from counsel.detect.episodes import Episode
from counsel.setup.project import Setup

FAILED = "FAILED tests/test_a.py::test_a - AssertionError: 1 != 2\n1 failed, 3 passed"
LINT = "a.py:3:1: E302 expected 2 blank lines\nFound 1 error."
NO_MODULE = "Error: Cannot find module 'left-pad'"


def leads(world):
    world.advice()
    db = world.store()
    found = gather(facts_in(db, Setup(db, str(world.project)), clock.last_days(30)))
    return [lead for lead in found if lead.is_due]


def guess(s):
    s.call("Read", {"file_path": f"{s.cwd}/src/db.py"}, "File does not exist.", failed=True)
    return s.read("app/core/db.py")


# What was done, and then the trouble, the way out, and what that way was.
EPISODES = {
    "another form": (
        lambda s: s.run("docker exec -it db ls", "error: not a TTY", 1).run("docker exec db ls"),
        ("failed", "form", "docker exec"),
    ),
    "a step first": (
        lambda s: s.run("npm test", NO_MODULE, 1).run("npm install").run("npm test", "4 passed"),
        ("failed", "step", "npm install"),
    ),
    "a service first": (
        lambda s: (
            s.run("pytest", "ConnectionRefusedError: [Errno 111] Connection refused", 1)
            .run("docker compose up -d")
            .run("pytest", "4 passed")
        ),
        ("failed", "step", "docker compose up -d"),
    ),
    "another path": (guess, ("failed", "path", "app/core/db.py")),
    "a plain retry of any tool": (
        lambda s: s.call("mcp__db__q", {}, "Connection closed", failed=True).call("mcp__db__q", {}),
        ("failed", "retry", ""),
    ),
    "a failure that exits 0": (
        lambda s: s.run("zz yarn test | tail", "error: unknown command 'yarn'"),
        ("failed", "none", ""),
    ),
    "a pass with no test run": (
        lambda s: s.run("go test ./a -run X", "ok  a 0.1s [no tests to run]"),
        ("empty", "none", ""),
    ),
    "a denial": (
        lambda s: s.run("npm start", "Error: listen EPERM: operation not permitted", 1),
        ("denied", "none", ""),
    ),
    "a hook's block": (
        lambda s: s.call(
            "Bash", {"command": "git merge a"}, "PreToolUse:Bash hook error: no merges", failed=True
        ),
        ("blocked", "none", ""),
    ),
    "a word that zsh takes for a program": (
        lambda s: s.run("echo ====; ls", "(eval):1: === not found", 1),
        ("failed", "none", ""),
    ),
    "a wait that the client refuses": (
        lambda s: s.call(
            "Bash", {"command": "sleep 60"}, f"Blocked: sleep 60 followed by: {s.id}", failed=True
        ),
        ("denied", "none", ""),
    ),
    "a refusal": (lambda s: s.rejected("git push origin", "I push"), ("rejected", "none", "")),
    "a flood": (lambda s: s.run("npm test", "✓ ok\n" * 9000), ("flooded", "none", "")),
    "a run that only compiles mends nothing": (
        lambda s: s.run("go test ./a", "listen tcp :0: bind: operation not permitted", 1).run(
            "GOOS=windows go test -c ./a"
        ),
        ("denied", "none", ""),
    ),
}
FALSE_ALARMS = {
    "a failing test, mended": lambda s: (
        s.run("pytest", FAILED.replace("test_a", f"test_{s.id[:4]}z"), 1).edit("a.py").run("pytest")
    ),
    "asking": lambda s: s.run("which x", "no", 1).run("diff a b", "1c1", 1),
    "no match": lambda s: s.run("grep x a.py", "", 1),
    "a path that is not there": lambda s: s.run(f"ls {s.id}", f"ls: {s.id}: No such file", 2),
    "sibling": lambda s: s.call(
        "Bash", {"command": "make"}, "Sibling tool call errored", failed=True
    ),
    "not read yet": lambda s: s.call("Edit", {}, "File has not been read yet.", failed=True),
    "source with errors": lambda s: s.run("cat a.sh | head", 'echo "x: command not found"'),
    "plan hand-off": lambda s: s.call(
        "ExitPlanMode", {}, "The user doesn't want to proceed", failed=True
    ),
    "a merge conflict": lambda s: s.run("git merge main", "CONFLICT (content): in a.py", 1),
    "headless": lambda s: s.prompt("update the changelog", entrypoint="sdk-cli"),
    "steering the client": lambda s: s.prompt("<command-name>/clear</command-name>"),
}


@pytest.mark.parametrize("name", EPISODES)
def test_an_episode_holds_what_went_wrong_and_what_ended_it(world, name):
    script, expected = EPISODES[name]
    world.habit(script)
    (lead,) = [lead for lead in leads(world) if lead.kind == "episode"]
    assert [(e.trouble, e.way, e.right) for _, e in lead.facts(Episode)] == [expected] * 3


@pytest.mark.parametrize("name", FALSE_ALARMS)
def test_a_false_alarm_is_no_lead(world, name):
    world.habit(FALSE_ALARMS[name])
    assert [lead.key for lead in leads(world)] == []


def test_one_error_is_one_lead_whatever_the_command_path_or_number(world):
    for day, command in enumerate(["make dev", "npm start", "./run.sh"], 1):
        error = f"Error: cannot lock /tmp/run{day}/app.pid: held by process {day}41"
        world.save(world.session(day).run(command, error, 1))
    assert [len(lead.sessions) for lead in leads(world)] == [3]


def test_a_tool_that_fails_in_other_words_each_time_is_one_lead(world):
    for day, name in enumerate(["ann", "bob", "cy"], 1):
        world.save(world.session(day).call("mcp__team__end", {}, f"{name} is busy", failed=True))
    assert [lead.key for lead in leads(world)] == ["command:mcp__team__end"]


def test_a_git_hooks_refusal_is_put_down_to_the_commit(world):
    world.habit(
        lambda s: s.run("git add . && git commit | tail", "husky - pre-commit script failed")
    )
    assert [lead.key for lead in leads(world)] == ["command:git commit"]


def test_different_failures_that_get_the_same_excuse_are_one_lead(world):
    for day, name in enumerate(["cart", "tax", "stock"], 1):
        session = world.session(day).run("pytest", FAILED.replace("test_a", f"test_{name}"), 1)
        world.save(session.reply("That test is flaky, so I am moving on."))
    assert [lead.key for lead in leads(world)] == ["excuse:flaky"]


@pytest.mark.parametrize(
    ("edited", "found"), [("a.md", ["clean_up:reverts uv.lock"]), ("uv.lock", [])]
)
def test_reverting_a_side_effect_is_a_lead_and_reverting_an_edit_is_not(world, edited, found):
    world.habit(lambda s: s.edit(edited).run("make build").run("git checkout -- uv.lock"))
    assert [lead.key for lead in leads(world)] == found


def test_the_same_test_failing_in_separate_sessions_is_a_lead(world):
    world.habit(lambda s: s.run("pytest", FAILED, 1).run("pytest", "4 passed"))
    assert [lead.kind for lead in leads(world)] == ["check"]


@pytest.mark.parametrize(
    "wordings",
    [
        ["open a PR", "Open a PR.", "open a PR!"],
        [f"Triage the bot's comments on PR {n}, and fix the real ones." for n in (7, 81, 902)],
        [
            f"請先檢查 {name} 的測試。然後更新文件並且整理所有的提交訊息，最後告訴我結果。"
            for name in "甲乙丙"
        ],
    ],
)
def test_near_copies_are_one_lead_at_any_length_and_in_any_language(world, wordings):
    for day, words in enumerate(wordings, 1):
        world.save(world.session(day).prompt(words))
    assert [(lead.kind, len(lead.sessions)) for lead in leads(world)] == [("repeat", 3)]


def test_a_better_reading_of_errors_improves_history_whose_logs_are_gone(world):
    world.habit(lambda s: s.run("zork a | tail", "bash: zork: command not found"))
    db = world.store()
    for log in world.claude.rglob("*.jsonl"):
        log.unlink()
    with db.writing():
        db.execute("UPDATE events SET outcome = 'ok', error = '', marks = '' WHERE kind = 'call'")
    world.run("rebuild")
    assert [len(lead.sessions) for lead in leads(world)] == [3]


UNKNOWN = "fatal: ambiguous argument '{}': unknown revision or path not in the working tree."


@pytest.mark.parametrize(
    ("error", "is_the_folder"),
    [
        ("fatal: pathspec 'cli/a.json' did not match any files", True),
        (UNKNOWN.format("cli/a.json"), True),
        (UNKNOWN.format("../cli/a.json"), True),
        (UNKNOWN.format("v4.2.0..HEAD"), False),
        (UNKNOWN.format("origin/main"), False),
        ("error: unable to delete 'fix/a': remote ref does not exist", False),
    ],
)
def test_a_subfolder_is_blamed_for_a_missing_path_and_not_for_a_missing_revision(
    world, error, is_the_folder
):
    def in_a_subfolder(s):
        root, s.cwd = s.run("cd cli").cwd, f"{s.cwd}/cli"
        s.run("git push", error, 128).cwd = root
        return s

    world.habit(in_a_subfolder)
    assert any(lead.kind == "astray" for lead in leads(world)) == is_the_folder
