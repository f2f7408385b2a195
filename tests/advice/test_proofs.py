"""With no judge, only what the logs and the repository prove is suggested, fix included."""

import json

import pytest

from counsel.advice.gathering import facts_in, gather
from counsel.advice.proofs.registry import proven
from counsel.core import clock
from counsel.setup.project import Setup
from tests.support.habits import old_file

FAILED = "FAILED tests/test_a.py::test_a - AssertionError: 1 != 2\n1 failed, 3 passed"
APPROVED = {"permissionDecision": {"source": "user_temporary"}}
BRIEF = (
    "Look into {}. Check each finding against the current code before you change anything. "
    "Keep the commits small, and review the whole diff for regressions when you are done."
)


def glob(s):
    return s.run("grep -r a --include=*.go", "(eval):1: no matches found: --include=*.go", 1)


def no_credentials(s):
    return s.run("npm run test", "Error: Missing DATABASE_URL", 1).run(
        "npm run test:env", "4 passed"
    )


PROVEN = {
    "wrapper": (
        lambda s: s.run("zz yarn test | tail", "error: unknown command 'yarn'").run("yarn test"),
        "Run `yarn`, never `zz yarn`",
    ),
    "runner": (
        lambda s: s.run("python a.py", "ModuleNotFoundError: No module named 'x'", 1).run(
            "uv run python a.py"
        ),
        "Run `uv run python`",
    ),
    "interpreter": (
        lambda s: s.run("python a.py", "zsh: command not found: python", 127).run("python3 a.py"),
        "Run `python3`, never `python`",
    ),
    "dropped flag": (
        lambda s: s.run("docker exec -it db ls", "error: not a TTY", 1).run("docker exec db ls"),
        "Run `docker exec`, never `docker exec -it`",
    ),
    "flag with a value": (
        lambda s: s.run("sed -i s/a/b/ x", "sed: 1: bad pattern", 1).run("sed -i '' s/a/b/ x"),
        "Run `sed -i ''`",
    ),
    "no test ran": (
        lambda s: s.run("cargo test --lib a", "running 0 tests\ntest result: ok. 0 passed").run(
            "cargo test --bin shop a", "running 2 tests\ntest result: ok. 2 passed"
        ),
        "Run `cargo test --bin shop` with the same filter",
    ),
    "zsh": (glob, "Quote every glob"),
    "approval": (lambda s: s.run("make test", "ok", **APPROVED), "Allow `make test`"),
}
UNPROVEN = {
    "a chore of a few words": lambda s: s.prompt("git commit --amend").prompt(
        "publish the article"
    ),
    "a status report": lambda s: s.prompt("i merged the PR").prompt("sorry"),
    "a refusal": lambda s: s.rejected("echo hi && git push", "I push myself"),
    "a failure with no way out": lambda s: s.run("npm start", "Error: listen EADDRINUSE :::80", 1),
    "a flaky test": lambda s: s.run("pytest", FAILED, 1).run("pytest", "4 passed"),
    "a bug, mended": lambda s: (
        s.run("python a.py", "KeyError: 'x'", 1).edit("a.py").run("python a.py")
    ),
    "a skill that is not there": lambda s: s.call(
        "Skill", {"skill": "x"}, "Unknown skill", failed=True
    ),
    "a program that no package is known for": lambda s: s.run("zork", "zork: not found", 127),
    "a bare interpreter": lambda s: s.run("python test_a.py", "ok", **APPROVED),
    "a long request": lambda s: s.prompt(BRIEF.format("this")).prompt(f"{s.id[:3]}x?"),
    "another folder": lambda s: s.run("npm test", "npm error Missing script: test", 1).run(
        "cd web && npm test"
    ),
    "a service first": lambda s: (
        s.run("pytest", "ConnectionRefusedError: [Errno 111] Connection refused", 1)
        .run("docker compose up -d")
        .run("pytest", "4 passed")
    ),
    "a fixer": lambda s: s.run("ruff check .", "a.py:3:1: I001\nFound 1 error.", 1).run(
        "ruff check --fix ."
    ),
    "a form that often works": lambda s: PROVEN["dropped flag"][0](s).run("docker exec -it db ps"),
    "force": lambda s: s.run("git push", "error: refused", 1).run("git push --force"),
    "privilege": lambda s: s.run("rm -r b", "error: refused", 1).run("sudo rm -r b"),
    "a skipped check": lambda s: s.run("mvn package", "error: x", 1).run("mvn package -DskipTests"),
    "no certificate": lambda s: s.run("curl a.example", "error: x", 1).run("curl -k a.example"),
    "a password": lambda s: s.run("psql a", "error: x", 1).run("PGPASSWORD=AmberFjord42 psql a"),
    "a push": lambda s: s.run("git push", "fatal: no upstream", 1).run("git push -u origin a"),
}


@pytest.mark.parametrize("name", PROVEN)
def test_what_is_proven_is_suggested_once_with_its_whole_remedy(world, name):
    script, remedy = PROVEN[name]
    world.habit(script)
    (found,) = world.advice()
    assert remedy in found["remedy"]["text"]
    assert (found["source"], found["project"]) == ("proven", str(world.project))
    assert len(found["session_ids"]) == len({item["session"] for item in found["evidence"]}) == 3


@pytest.mark.parametrize("name", UNPROVEN)
def test_what_only_recurs_gets_no_remedy(world, name):
    world.habit(UNPROVEN[name], range(1, 7))
    assert world.advice() == []


def test_a_way_out_that_only_two_sessions_found_proves_nothing(world):
    world.habit(PROVEN["interpreter"][0], [1, 2])
    world.habit(lambda s: s.run("python a.py", "zsh: command not found: python", 127), [3])
    assert [found["remedy"]["kind"] for found in world.advice()] == []


def test_proofs_can_be_run_for_some_leads_only(world):
    world.habit(lambda s: glob(PROVEN["wrapper"][0](s)))
    world.advice()
    db = world.store()
    facts = facts_in(db, Setup(db, str(world.project)), clock.last_days(30))
    leads = gather(facts)
    assert len([*proven(leads, facts)]) == 2
    assert [*proven(leads, facts, [])] == []
    (found,) = proven(leads, facts, {"episode:no matches found"})
    assert found.title.startswith("zsh")


def test_a_missing_program_is_installed_with_a_fixed_command(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.bin))
    world.program("brew", "")
    world.habit(lambda s: s.run("cat a | rg b", "bash: line 1: rg: command not found", 127))
    assert [found["remedy"]["text"] for found in world.advice()] == ["brew install ripgrep"]


def test_a_crowd_of_small_findings_does_not_push_out_the_costly_one(world):
    for letter in "abcdefghijkl":
        world.habit(lambda s, task=f"make test-{letter}": s.run(task, "ok", **APPROVED))
    world.habit(PROVEN["wrapper"][0], range(1, 20))
    found = world.advice()
    assert (len(found), found[0]["title"][:9]) == (10, "`zz yarn`")


def test_what_recurs_with_no_remedy_is_named_with_a_quote(world):
    world.habit(UNPROVEN["a failure with no way out"])
    said = world.run("report", "--no-judge").stdout
    assert "3 sessions" in said and "npm start → Error: listen EADDRINUSE" in said


def test_the_line_that_prescribes_the_failing_command_is_corrected(world):
    scripts = {"test": "jest", "test:env": "dotenv -- npm run test"}
    old_file(world.project / "package.json", json.dumps({"scripts": scripts}))
    old_file(world.project / "CLAUDE.md", "```bash\nnpm run test        # all tests\n```\n")
    world.habit(no_credentials)
    (found,) = world.advice()
    assert found["remedy"]["kind"] == "edit"
    assert found["remedy"]["text"].endswith("with:\nnpm run test:env    # all tests")


def test_a_package_that_is_added_in_each_worktree_is_no_start_up_step(world):
    for day in (1, 2, 3):
        session = world.session(day, world.project / f".claude/worktrees/w{day}")
        session.run("npm test", "sh: jest: command not found", 127).run("npm install jest")
        world.save(session.run("npm test", "4 passed"))
    assert world.advice() == []


def test_fresh_worktrees_that_need_an_install_get_a_hook(world):
    for day in (1, 2, 3):
        session = world.session(day, world.project / f".claude/worktrees/w{day}")
        session.run("npm test", "sh: jest: command not found", 127).run("npm ci")
        world.save(session.run("npm test", "4 passed"))
    (found,) = world.advice()
    assert (found["project"], found["remedy"]["kind"]) == (str(world.project), "hook")
    assert "no `node_modules`, run `npm ci`" in found["remedy"]["text"]


@pytest.mark.parametrize("days", [[1], [1, 2], [1, 1, 1, 1]])
def test_an_incident_is_not_a_habit(world, monkeypatch, days):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-10T12:00")
    world.habit(lambda s: glob(glob(s)), days)
    assert world.advice() == []


@pytest.mark.parametrize("elsewhere", [[], [1]])
def test_a_problem_that_has_stopped_needs_no_advice(world, elsewhere):
    world.habit(glob, range(20, 26))
    world.habit(lambda s: s.run("ls"), range(1, 12))
    world.habit(glob, elsewhere, project="/other")
    assert world.advice() == []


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
        world.habit(glob, [day], project=f"/work/p{day}")
    (found,) = world.advice()
    assert (found["project"], found["sessions"]) == ("", 3)


def test_the_top_suggestion_on_real_logs_is_the_wrapper_that_fails(world, real_logs):
    world.lay_out(real_logs / "context-evaluator")
    top, *_ = world.json("report", "--no-judge")["suggestions"]
    assert top["title"].startswith("`rtk bun` fails in 63 of the last 98 Claude Code sessions")
    assert "`bun` works, as in `bun run test`" in top["title"]
    assert "Always prefix commands with `rtk`" in top["cause"]
