"""`counsel standup`."""

import pytest

FAILED = "FAILED tests/test_a.py::test_total - assert 1 == 2\n1 failed, 3 passed"
URL = "https://github.com/ann/shop/pull/12"


@pytest.fixture(autouse=True)
def monday(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-11T12:00:00Z")


def work(world, *args):
    (project,) = world.json("standup", *args)["projects"]
    return project


def test_on_monday_it_tells_of_friday_as_markdown(world):
    world.save(world.session(4).prompt("the work of last Thursday morning"))
    session = world.session(3).prompt("<command-name>/clear</command-name>").prompt("hi")
    session.prompt("make `total()` round to the [cent](http://x) <b>")
    message = "\"$(cat <<'EOF'\nRound totals\n\nThey drifted.\nEOF\n)\""
    session.run(f"git commit -m {message}", "[fix 1234abc] Round totals")
    session.run("git commit --amend --no-edit", "[fix 5678def] Round totals")
    session.run("gh pr create --title 'Round totals' --body x", URL)
    world.save(session.run("pytest", FAILED, 1))
    assert world.run("standup").stdout.split("\n\n") == [
        "# Standup, 2027-01-08 to 2027-01-11",
        "## shop",
        "**Asked**",
        r"- make `total()` round to the \[cent\](http://x) \<b\>",
        "**Committed**",
        "- Round totals (5678def)",
        "**Pull requests**",
        f"- Round totals {URL}",
        "**Left failing**",
        r"- `pytest`: FAILED tests/test_a.py::test_total - assert 1 == 2" + "\n",
    ]
    assert len(work(world, "--since", "Thursday")["asked"]) == 2
    assert "No work is on record." in world.run("standup", "--since", "yesterday").stdout
    assert "yesterday" in world.run("standup", "--since", "soon", exit=2).stderr


def test_what_was_only_tried_or_seen_is_not_claimed(world):
    session = world.session().prompt("ship it").rejected("git commit -m Refused")
    session.run("git commit -m Hooked", "husky - pre-commit script failed (code 1)", 1)
    session.run("git commit -m Empty | tail", "nothing to commit, working tree clean")
    session.run("cd /tmp/scratch && git commit -qm Scratch").run("git commit --dry-run -m Dry")
    session.run("gh pr create -t Again", f"a pull request already exists:\n{URL}", 1)
    world.save(session.run("gh pr view", URL).run("git log --oneline", "1234abc Older"))
    assert (work(world)["commits"], work(world)["pull_requests"]) == ([], [])


@pytest.mark.parametrize(
    ("later", "is_failing"),
    [("uv run pytest", False), ("pytest tests/test_a.py", False), ("pytest b.py", True)],
)
def test_a_failure_is_cleared_by_a_pass_of_the_same_tests_in_any_session(world, later, is_failing):
    world.save(world.session(0.9).prompt("go").run("pytest tests/test_a.py -x", FAILED, 1))
    world.save(world.session(0.8).run(later, "4 passed").run("ruff check .", "All checks passed"))
    assert bool(work(world)["failing"]) == is_failing


def test_a_scripts_prompts_and_a_harnesss_words_were_not_asked(world):
    world.save(world.session(entrypoint="sdk-cli").prompt("summarise this session in a line"))
    world.save(world.session().prompt("<system_instruction>\nWork in here.\n</system_instruction>"))
    assert world.json("standup", "--days", 3)["projects"] == []


@pytest.mark.parametrize(
    ("failed", "passed", "is_failing"),
    [
        ("pytest", "pytest -k other", True),
        ("pytest", "pytest -m 'not slow'", True),
        ("pytest", "pytest --deselect=tests/a.py::test_total", True),
        ("pytest", "pytest --collect-only", True),
        ("pytest", "pytest unit", True),
        ("pytest", "cd ../lib && pytest", True),
        ("pytest", "npm test", True),
        ("pytest tests/", "pytest tests/b.py", True),
        ("pytest a.py b.py", "pytest a.py", True),
        ("pytest data.py", "pytest a.py", True),
        ("pytest a.py", "pytest a.py::test_other", True),
        ("cd api && npm test", "cd web && npm test", True),
        ("npm run test:e2e", "npm run test:unit", True),
        ("npm test", "npm test -- cart", True),
        ("pnpm --filter api test", "pnpm --filter web test", True),
        ("make test", "make -C ../lib test", True),
        ("go test ./...", "go test ./... -run TestOther", True),
        ("cargo test", "cargo test other", True),
        ("mypy .", "ruff check .", True),
        ("pytest -k total", "pytest -k total -v", False),
        ("pytest -k total", "python -m pytest -q --tb short -n 4", False),
        ("pytest a.py::test_total", "pytest a.py", False),
        ("pytest tests/a.py", "cd tests && pytest", False),
        ("cd api && npm test", "cd ./api/ && npx vitest run", False),
        ("pytest", "make test", False),
        ("go test ./cart -run TestTotal", "go test ./...", False),
        ("ruff check a.py", "uv run ruff check .", False),
    ],
)
def test_only_a_run_of_all_that_failed_clears_it(world, failed, passed, is_failing):
    world.save(world.session().prompt("go").run(failed, FAILED, 1).run(passed, "4 passed"))
    assert bool(work(world)["failing"]) == is_failing
