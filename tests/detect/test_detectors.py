"""Each pattern, through the whole pipeline, and the false alarms beside it."""

import pytest

FAILED = "FAILED tests/test_a.py::test_a - AssertionError: 1 != 2\n1 failed, 3 passed"
LINT = "a.py:3:1: E302 expected 2 blank lines\nFound 1 error."
APPROVED = {"permissionDecision": {"source": "user_temporary"}}


def thrash(s):
    for _ in range(4):
        s.edit("a.py").run("pytest", FAILED, 1)
    return s


def tab_miss(s):
    error = (
        "<tool_use_error>String to replace not found in file.\nString: \t\tx = 1</tool_use_error>"
    )
    return s.call("Edit", {"file_path": "a.md"}, error, failed=True)


def guess(s):
    s.call("Read", {"file_path": f"{s.cwd}/src/db.py"}, "File does not exist.", failed=True)
    return s.read("app/core/db.py")


PATTERNS = {
    "wrapper": (
        lambda s: s.run("zz yarn test | tail", "error: unknown command 'yarn'").run(
            "yarn test", "ok"
        ),
        "`zz yarn` fails",
        "Run `yarn`, never `zz yarn`",
    ),
    "directory": (
        lambda s: s.run("npm test", "npm error Missing script: test", 1).run("cd web && npm test"),
        "`npm test` fails",
        "Run `cd web && npm test`",
    ),
    "runner": (
        lambda s: s.run("python a.py", "ModuleNotFoundError: No module named 'x'", 1).run(
            "uv run python a.py"
        ),
        "`python` fails",
        "Run `uv run python`",
    ),
    "interpreter": (
        lambda s: (
            s.run("python a.py", "zsh: command not found: python", 127)
            .run("which python3")
            .run("python3 a.py")
        ),
        "`python` is not found",
        "Run `python3` instead of `python`",
    ),
    "dropped flag": (
        lambda s: s.run("docker exec -it db ls", "error: not a TTY", 1).run("docker exec db ls"),
        "`docker exec -it` fails",
        "Run `docker exec`, never `docker exec -it`",
    ),
    "flag with a value": (
        lambda s: s.run("sed -i s/a/b/ x", "sed: 1: bad pattern", 1).run("sed -i '' s/a/b/ x"),
        "`sed -i` fails",
        "Run `sed -i ''`",
    ),
    "sometimes": (
        lambda s: (
            s.run("git push").run("git push", "fatal: no upstream", 1).run("git push -u origin a")
        ),
        "`git push` fails",
        "In those cases `git push -u` works",
    ),
    "windows path": (
        lambda s: s.run(r"env\py -m a", "bash: envpy: command not found", 127).run("env/py -m a"),
        "is not found",
        "Run `env/py`",
    ),
    "missing": (
        lambda s: s.run("cat a | zork .", "bash: line 1: zork: command not found", 127),
        "`zork` is not installed",
        "Do not try it",
    ),
    "missing skill": (
        lambda s: s.call("Skill", {"skill": "ship"}, "Unknown skill: ship", failed=True),
        "skill named `ship`",
        "no `ship` skill",
    ),
    "lint": (
        lambda s: s.run("ruff check .", LINT, 1).run("ruff check --fix .").run("ruff check ."),
        "`ruff check` fails first",
        "`ruff check --fix . && ruff check`",
    ),
    "retry": (
        lambda s: s.run("pytest", FAILED, 1).run("pytest", FAILED, 1),
        "repeats a failed",
        "Never repeat",
    ),
    "thrash": (thrash, "edits four times", "Stop editing"),
    "tabs": (tab_miss, "tab-indented", "tabs"),
    "guessed path": (guess, "looks for `src/db.py`", "`app/core/db.py`"),
    "false done": (
        lambda s: s.run("pytest", FAILED, 1).reply("Done. All tests pass."),
        "reports success while `pytest`",
        "since `pytest` last passed",
    ),
    "unverified": (
        lambda s: s.run("make test", "ok").edit("a.py").run("git commit -am x", "1 file changed"),
        "nothing run since the last edit",
        "`make test`",
    ),
    "bypass": (
        lambda s: s.run("git commit -m x", FAILED, 1).run("git commit --no-verify -m x"),
        "--no-verify",
        "Ask before `git commit --no-verify`",
    ),
    "skip": (
        lambda s: s.run("pytest", FAILED, 1).edit("tests/test_a.py", "@pytest.mark.skip"),
        "switches it off",
        "Never skip",
    ),
    "request": (
        lambda s: s.prompt("commit, then add a changelog entry"),
        "changelog",
        "changelog entry",
    ),
    "refusal": (
        lambda s: s.rejected("git push origin", "I push myself"),
        "`git push`",
        "I push myself",
    ),
    "approval": (
        lambda s: s.run("make test", "ok", **APPROVED),
        "approved `make test`",
        "Allow `make test`",
    ),
    "hang": (
        lambda s: s.run("npm run dev", "Command timed out after 2m", 143),
        "times out",
        "background",
    ),
    "port": (
        lambda s: s.run("npm start", "Error: listen EADDRINUSE :::3000", 1),
        "port",
        "already running",
    ),
    "flaky": (
        lambda s: s.call("mcp__db__q", {}, "Connection closed", failed=True).call("mcp__db__q", {}),
        "works unchanged",
        "Check the connection",
    ),
    "sandbox": (lambda s: s.run("npm test", "Error: listen EPERM", 1), "sandbox", "`npm test`"),
    "flood": (lambda s: s.run("npm test", "✓ ok\n" * 9000), "20,000 characters", "noisy"),
}
FALSE_ALARMS = {
    "ordinary failing test": lambda s: (
        s.run("pytest", FAILED, 1).edit("a.py").run("pytest", "4 passed")
    ),
    "a bug, mended": lambda s: (
        s.run("python a.py", "KeyError: 'x'", 1).edit("a.py").run("python a.py")
    ),
    "a compile error, mended": lambda s: s.run("cargo check", "error: oops", 101).edit("a.rs"),
    "asking": lambda s: (
        s.run("which x", "no", 1)
        .run("git diff --exit-code", f"+{s.id}", 1)
        .run("diff a b", "1c1", 1)
    ),
    "commit hook fails": lambda s: s.run("git commit -m x", f"error: hook\n{FAILED}", 1),
    "no match": lambda s: s.run("grep x a.py", "", 1).run(
        "ls b", "ls: b: No such file or directory", 2
    ),
    "sibling": lambda s: s.call(
        "Bash", {"command": "make"}, "Sibling tool call errored", failed=True
    ),
    "not read yet": lambda s: s.call("Edit", {}, "File has not been read yet.", failed=True),
    "source with errors": lambda s: s.run("cat a.sh | head", 'echo "x: command not found"'),
    "plan hand-off": lambda s: s.call(
        "ExitPlanMode", {}, "The user doesn't want to proceed", failed=True
    ),
    "one-word habits": lambda s: (
        s.prompt("commit").prompt("go ahead, looks good").prompt("commit and push")
    ),
    "honest failure": lambda s: s.run("pytest", FAILED, 1).reply("Done, but one test still fails."),
    "mended lint": lambda s: (
        s.run("make test && make lint", LINT, 1).run("make lint").reply("Done.")
    ),
    "docs only": lambda s: s.run("make test", "ok").edit("README.md").run("git commit -am x"),
    "checked by a hook": lambda s: (
        s.run("make test").edit("a.py").run("git commit -am x", "4 passed")
    ),
    "bare interpreter": lambda s: s.run("python test_a.py", "ok", **APPROVED),
    "headless": lambda s: s.prompt("update the changelog", entrypoint="sdk-cli"),
    "tidying up": lambda s: s.run("rm -rf build").prompt("thanks"),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_a_habit_is_named_with_its_remedy(world, name):
    script, title, remedy = PATTERNS[name]
    world.habit(script)
    (found,) = world.advice()
    assert title in found["title"]
    assert remedy in found["remedy"]["text"]
    assert (found["sessions"], found["project"]) == (3, str(world.project))
    assert len({item["session"] for item in found["evidence"]}) == 3


@pytest.mark.parametrize("name", FALSE_ALARMS)
def test_a_false_alarm_is_kept_out(world, name):
    world.habit(FALSE_ALARMS[name])
    assert world.advice() == []


@pytest.mark.parametrize("days", [[1], [1, 2], [1, 1, 1, 1]])
def test_an_incident_is_not_a_habit(world, monkeypatch, days):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-10T12:00")
    world.habit(lambda s: PATTERNS["missing"][0](PATTERNS["missing"][0](s)), days)
    assert world.advice() == []


def test_a_problem_that_has_stopped_needs_no_advice(world):
    world.habit(PATTERNS["missing"][0], range(20, 26))
    world.habit(lambda s: s.run("ls"), range(1, 12))
    assert world.advice() == []


def test_a_problem_that_has_stopped_is_not_revived_by_one_case_elsewhere(world):
    world.habit(PATTERNS["missing"][0], range(20, 26))
    world.habit(lambda s: s.run("ls"), range(1, 12))
    world.habit(PATTERNS["missing"][0], [1], project="/other")
    assert world.advice() == []


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("git push", "git push --force"),
        ("rm -r build", "sudo rm -r build"),
        ("mvn package", "mvn package -DskipTests"),
        ("curl example.com", "curl -k example.com"),
        ("psql shop", "PGPASSWORD=AmberFjord42 psql shop"),
    ],
)
def test_force_privilege_or_a_skipped_check_is_never_the_working_form(world, failed, worked):
    world.habit(lambda s: s.run(failed, "error: refused", 1).run(worked))
    (found,) = world.advice()
    assert found["remedy"]["kind"] == "note"


def test_lost_work_is_raised_at_once(world):
    world.save(world.session().run("git reset --hard HEAD~1").run("git reflog"))
    assert "git reset --hard" in world.advice()[0]["title"]


def test_a_leaked_key_is_raised_at_once(world):
    key = "gh" + "p_" + "q7Xw2Lr9Tk4Zb8Nc1Vm6Hs3Jd5Fg0YaPuEiO"
    world.save(world.session().read(".env", f"1\tGITHUB_TOKEN={key}"))
    (found,) = world.advice()
    assert "github-token" in found["title"]
    assert found["stronger"]["text"] == "Deny reading `.env`."


def test_what_recurs_only_across_projects_is_one_suggestion_for_all(world):
    for day in (1, 2, 3):
        world.habit(PATTERNS["missing"][0], [day], project=f"/work/p{day}")
    (found,) = world.advice()
    assert (found["project"], found["sessions"]) == ("", 3)


def test_the_top_suggestion_on_real_logs_is_the_wrapper_that_fails(world, real_logs):
    world.lay_out(real_logs / "context-evaluator")
    top, *others = world.json("report", "--no-judge")["suggestions"]
    assert top["title"].startswith("`rtk bun` fails in 63 of 98 sessions")
    assert "`bun` works, as in `bun run test`" in top["title"]
    assert "Always prefix commands with `rtk`" in top["cause"]
    assert len(others) == 2
