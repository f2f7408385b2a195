"""Leads in which no call failed, each beside its nearest false alarm."""

import json

import pytest

from counsel.core.suggestions import Cost
from tests.detect.test_leads import FAILED, leads
from tests.support.habits import old_file

CI = "on: pull_request\njobs:\n  a:\n    steps:\n      - run: npm run lint\n"
SCRIPTS = {"lint": "eslint .", "test": "jest", "all": "dotenv -- npm run lint && npm test"}


def subjects(world, kind):
    found = [lead for lead in leads(world) if lead.kind == kind]
    assert all(lead.cost == Cost(0, 0, 0, 0) for lead in found)
    return [lead.subject for lead in found]


def red(s):
    return s.edit("a.py").run("pytest", FAILED, 1)


def grep(s, pattern):
    return s.call("Grep", {"pattern": pattern}, "a.py")


UNTRIED = [".py files are edited and never run or tested"]
UNSEEN = ["pages and styles are edited and never looked at"]
LEFT = ["tests are left failing"]
CASES = {
    "hook": {
        "blocks in other words": (
            lambda s: s.prompt(f"Stop hook feedback:\n[./gate]: {s.id}"),
            ["Stop hook blocks: ./gate"],
        ),
        "is our own": (lambda s: s.prompt("Stop hook feedback:\nTest. (counsel guard 1)"), []),
    },
    "untried": {
        "only linted": (lambda s: s.edit("a.py").run("ruff check"), UNTRIED),
        "tested beforehand": (lambda s: s.run("pytest").edit("a.py"), UNTRIED),
        "another language is tested": (lambda s: s.edit("a.py").run("go test ./..."), UNTRIED),
        "tested": (lambda s: s.edit("a.py").run("pytest"), []),
        "a task may test it": (lambda s: s.edit("a.py").run("make test"), []),
        "prose": (lambda s: s.edit("a.md"), []),
        "a page is built": (lambda s: s.edit("a.css").run("npm run build"), UNSEEN),
        "a page is seen": (lambda s: s.edit("a.css").call("mcp__browser__open", {}), []),
    },
    "left_failing": {
        "committed": (lambda s: red(s).run("git commit -m a"), LEFT),
        "stopped": (lambda s: red(s).reply("Done."), LEFT),
        "others pass": (lambda s: red(s).run("pytest tests/b.py").run("git push"), LEFT),
        "mended": (lambda s: red(s).edit("a.py").run("pytest tests/test_a.py").reply("Done."), []),
        "still at work": (lambda s: red(s).reply("Looking.").read("a.py"), []),
        "only asked to run them": (lambda s: s.run("pytest", FAILED, 1).reply("One fails."), []),
    },
    "hunt": {
        "a sibling": (
            lambda s: s.run(f"cat ../lib/{s.id}.py"),
            ["looks in /work/lib, outside the project"],
        ),
        "a symbol": (lambda s: grep(s, "load_cart"), ["searches for load_cart"]),
        "a missing path": (
            lambda s: s.run("ls docs", "ls: docs: No such file or directory", 1),
            ["looks for docs, which is not there"],
        ),
        "a symbol being changed": (lambda s: grep(s, "load_cart").edit("a.py", "load_cart()"), []),
        "a word": (lambda s: grep(s, "import"), []),
        "scratch space": (lambda s: s.run("cat /tmp/out/a.log"), []),
    },
}


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in CASES for name in CASES[k]])
def test_it_is_a_lead_that_claims_no_waste_or_else_a_false_alarm(world, kind, name):
    script, expected = CASES[kind][name]
    world.project = "/work/shop"
    world.habit(script)
    assert subjects(world, kind) == expected


def test_a_kind_of_file_that_is_usually_tested_is_no_lead(world):
    world.habit(lambda s: s.edit("a.py"))
    world.habit(lambda s: s.edit("a.py").run("pytest"), range(4, 9))
    assert subjects(world, "untried") == []


def test_a_lead_outlasts_its_cure_so_that_the_cure_can_be_measured(world):
    world.habit(lambda s: s.edit("a.py"), range(6, 9))
    world.habit(lambda s: s.edit("a.py").run("pytest"), range(1, 6))
    assert subjects(world, "untried") == UNTRIED


@pytest.mark.parametrize(
    ("edited", "command", "is_a_lead"),
    [
        ("a.ts", "npm test", True),
        ("a.ts", "git commit --no-verify -m a", True),
        ("a.ts", "npx eslint a.ts", False),
        ("a.ts", "npm run all", False),
        ("a.ts", "git commit -m a", False),
        ("a.go", "go test", False),
        ("a.md", "ls", False),
    ],
)
def test_a_check_that_ci_runs_and_sessions_do_not_is_a_lead(world, edited, command, is_a_lead):
    old_file(world.project / "package.json", json.dumps({"scripts": SCRIPTS}))
    old_file(world.project / ".github/workflows/ci.yml", CI)
    old_file(world.project / ".husky/pre-commit", "npm run lint\n")
    world.habit(lambda s: s.edit(edited).run(command))
    subject = "`npm run lint` (eslint), from .github/workflows/ci.yml, is seldom run"
    assert subjects(world, "unrun") == [subject] * is_a_lead
