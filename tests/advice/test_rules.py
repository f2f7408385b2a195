"""The rule audit, and how advice stands to the rules that are already there."""

import json
import os
import subprocess

import pytest

from counsel.core import clock
from tests.support.habits import bare_pytest, files_in, old_file


def audit(world):
    return {rule["text"]: rule for rule in world.json("rules")}


def test_each_rule_is_marked_with_counts_and_evidence(world):
    old_file(world.project / "CLAUDE.md", "- Run tests with `pytest`.\n- Be kind.\n@docs/more.md\n")
    old_file(world.project / "docs/more.md", "Never run `git rebase`.\n")
    old_file(world.project / ".claude/rules/js.md", "- Use pnpm, not npm.\n")
    old_file(world.claude / "CLAUDE.md", "- Run `make lint` before committing.\n")
    world.habit(
        lambda s: bare_pytest(s).run("npm i").edit("a.py").run("make lint").run("git commit")
    )
    world.save(world.session().run("pnpm i"))
    rules = audit(world)
    assert {text: rule["status"] for text, rule in rules.items()} == {
        "Run tests with `pytest`.": "harmful",
        "Use pnpm, not npm.": "broken",
        "Run `make lint` before committing.": "followed",
        "Never run `git rebase`.": "never relevant",
        "Be kind.": "not checkable",
    }
    broken = rules["Use pnpm, not npm."]
    assert (broken["broken"], broken["followed"], broken["evidence"][0]["quote"]) == (3, 1, "npm i")
    assert "Broken 3 times" in world.run("rules").stdout


def test_a_broken_rule_earns_a_guard_and_never_a_second_rule(world):
    old_file(world.project / "AGENTS.md", "- Use pnpm, not npm.\n")
    world.habit(lambda s: s.run("npm install"))
    (found,) = world.advice()
    assert found["remedy"]["kind"] == "guard"
    assert "AGENTS.md line 1" in found["cause"]
    assert "3 such calls and 0 good ones" in found["remedy"]["backtest"]["summary"]


@pytest.mark.parametrize(("age", "kinds"), [(20, ["guard"]), (0, [])])
def test_advice_that_a_rule_already_gives_is_enforced_only_if_ignored_since(world, age, kinds):
    old_file(world.project / "CLAUDE.md", "Run tests with `uv run pytest`.\n", age)
    world.habit(bare_pytest)
    assert [found["remedy"]["kind"] for found in world.advice()] == kinds


def test_a_rule_dates_from_its_commit_not_from_the_last_checkout(world):
    old_file(world.project / "CLAUDE.md", "- Never run `npm`.\n", days_ago=0)
    env = os.environ | {"GIT_AUTHOR_DATE": clock.iso(clock.now() - 20 * clock.DAY)}
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for args in (["init", "-q"], ["add", "."], ["commit", "-qm."]):
        subprocess.run([*git, *args], check=True, env=env)
    old_file(world.project / "CLAUDE.md", "- Never run `yarn`.\n- Never run `npm`.\n", days_ago=0)
    world.habit(lambda s: s.run("npm i").run("yarn"))
    rules = audit(world)
    assert rules["Never run `npm`."]["broken"] == 3
    assert rules["Never run `yarn`."]["broken_before_it_existed"] == 3


@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        ("# T\n- Run tests with `pytest -q`.\n", "# T\n- Run tests with `uv run pytest -q`.\n"),
        (
            "\ufeffALWAYS run  `pytest`\r\n\r\nx\r\n",
            "\ufeffALWAYS run  `uv run pytest`\r\n\r\nx\r\n",
        ),
        ("```bash\n  pytest -q  # all\n```", "```bash\n  uv run pytest -q  # all\n```"),
    ],
)
def test_a_harmful_rule_is_corrected_in_place_and_restored(world, text, corrected):
    file = old_file(world.project / "CLAUDE.md", text)
    world.habit(bare_pytest)
    world.advice()
    world.run("ledger", "accept", 1)
    world.run("do", 1, input="y\n")
    assert file.read_bytes().decode() == corrected
    assert "already applied" in world.run("do", 1).stdout
    world.run("do", 1, "--undo", input="y\n")
    assert file.read_bytes().decode() == text


def test_what_a_rule_forbids_is_never_the_working_form(world):
    old_file(world.project / "CLAUDE.md", "Never use `uv run`.\n", days_ago=0)
    world.habit(bare_pytest)
    assert "uv run" not in json.dumps([(s["title"], s["remedy"]) for s in world.advice()])


def test_a_rule_for_every_project_is_not_rewritten_to_suit_one(world):
    old_file(world.claude / "CLAUDE.md", "Always run `pytest`.\n@loop.md\n")
    (world.claude / "loop.md").symlink_to("loop.md")
    world.habit(bare_pytest)
    (found,) = world.advice()
    assert (found["remedy"]["kind"], "CLAUDE.md line 1" in found["cause"]) == ("rule", True)


def test_a_guard_that_would_block_good_work_is_not_offered(world):
    world.habit(bare_pytest, range(2, 8))
    (found,) = world.advice()
    assert "6 failing calls and 0 good ones" in found["stronger"]["backtest"]["summary"]
    world.save(world.session().run("pytest --co", "4 tests"))
    assert [found["stronger"] for found in world.advice()] == [None]


def test_on_real_logs_the_rule_that_causes_the_failure_is_named_and_corrected(world, real_logs):
    world.lay_out(real_logs / "context-evaluator")
    for log in world.claude.rglob("*.jsonl"):
        moved = json.dumps(str(world.project))[1:-1].encode()
        log.write_bytes(log.read_bytes().replace(b"/Users/dev1/Code/agents-md-evaluator", moved))
    file = old_file(
        world.project / "CLAUDE.md", "# Tools\n\n**Always prefix commands with `rtk`**.\n"
    )
    before = files_in(world.project)

    top = world.advice()[0]
    assert top["cause"].startswith("It follows CLAUDE.md line 3")
    assert (
        top["stronger"]["backtest"]["summary"]
        == "would have stopped 65 failing calls and 0 good ones"
    )
    assert world.json("rules")[0]["status"] == "harmful"
    world.run("ledger", "accept", top["id"])
    assert "+**Always prefix" in world.run("do", top["id"], input="y\n").stdout
    assert "Exception: `rtk bun` fails here, so run `bun` instead." in file.read_text()
    world.run("do", top["id"], "--undo", input="y\n")
    assert files_in(world.project) == before
