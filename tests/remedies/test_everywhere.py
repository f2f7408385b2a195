"""A preference that was found in one project, applied in all of them."""

import json

import pytest

from counsel.advice.gathering import facts_in
from counsel.advice.identity import reconcile
from counsel.advice.proposals import Proposal
from counsel.advice.selection import Selection
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.detect.leads import Lead, occurrence_of
from counsel.mcp import advice as tools
from counsel.mcp.access import Access
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.setup.project import Setup
from counsel.store import ledger as stored
from tests.support.fixes import applied, claude, do, planted, state, users_files
from tests.support.habits import bare_pytest, proper_pytest

RULE = "Address the user as Captain."


@pytest.fixture
def blog(world):
    world.settings('judge = "off"')
    folder = world.repository("blog")
    world.save(world.session(project=folder).prompt("hello"))
    return folder


def statuses(world):
    return {item["project"].rpartition("/")[2]: item["status"] for item in world.json("ledger")}


def number_in(world, name):
    return next(item["id"] for item in world.json("ledger") if item["project"].endswith(name))


def test_it_reaches_the_model_once_in_every_project_and_undo_takes_all_of_it_out(world, blog):
    before = users_files(world)
    applied(world, Rule(RULE))
    assert "in every project" in do(world, 1, "--everywhere").stdout
    assert "already applied" in do(world, 1).stdout
    do(world, 1, "--undo")
    assert (users_files(world), world.json("ledger")[0]["everywhere"]) == (before, False)
    do(world, 1, "--everywhere")
    with world.model_api():
        assert [claude(world, cwd=cwd)[-1].count(RULE) for cwd in (world.project, blog)] == [1, 1]


def test_a_no_changes_nothing(world, blog):
    planted(world, Rule(RULE), status="pending")
    world.run("do", 1, "--everywhere", input="n\n")
    assert world.json("ledger", "--project", blog) == []


def test_other_projects_list_it_and_learn_it_and_see_none_of_its_evidence(world, blog):
    planted(world, Rule(RULE), Guard("Not here.", "wipe"))
    do(world, 1, "--everywhere")
    do(world, 1, "--stronger")
    applied(world, Rule("Only here."))
    assert json.loads((world.state / "guards/1.guard.json").read_text())["project"]
    assert [item["id"] for item in world.json("ledger", "--project", "blog")] == [1]
    said = world.run("lessons", "--project", blog).stdout
    assert f"## Every project\n\n- {RULE}" in said and "Only here" not in said
    seen = tools.suggestion(world.store(), Access(Settings(), str(blog)), 1)
    assert (seen["remedy"], seen["title"]) == (RULE, None)


def test_it_stays_everywhere_when_reworded_and_when_its_project_is_gone(world, blog, monkeypatch):
    applied(world, Rule(RULE), "--everywhere")
    monkeypatch.chdir(blog)
    world.project.rename(world.root / "gone")
    assert state(world) == "applied"
    world.run("ledger", "edit", 1, "--text", "Call me Admiral.")
    do(world, 1)
    text = (world.claude / "CLAUDE.md").read_text()
    assert "Admiral" in text and RULE not in text
    do(world, 1, "--undo")
    assert not (world.claude / "CLAUDE.md").exists()


def test_the_same_advice_elsewhere_is_withdrawn_for_as_long_as_it_stands(world, blog):
    world.habit(bare_pytest)
    world.habit(bare_pytest, project=blog)
    world.advice()
    number = number_in(world, "shop")
    assert "in blog is withdrawn" in do(world, number, "--everywhere").stdout
    world.advice()
    assert statuses(world) == {"shop": "accepted", "blog": "withdrawn"}
    assert len(world.json("ledger")) == 2
    assert "in blog is pending again" in do(world, number, "--undo").stdout


def test_the_same_request_elsewhere_is_withdrawn_until_it_recurs(world, blog, monkeypatch):
    def ask(days, project):
        world.habit(lambda session: session.prompt("why mock"), days, project)
        db = world.store()
        facts = facts_in(db, Setup(db, str(project)), clock.last_days(30))
        asked = [occurrence_of(turn, facts.sessions[turn.session]) for turn in facts.turns[-3:]]
        remedy = Rule(f"In {project.name}, never mock." if project == blog else "Use a database.")
        proposal = Proposal("You ask.", "", [remedy], [Lead("topic", "1", asked)], source="judged")
        for item in reconcile(facts, Selection([proposal])):
            stored.save(db, item)

    for project in (world.project, blog):
        ask((2, 3, 4), project)
    do(world, 1, "--everywhere")
    ask((), blog)
    assert world.json("ledger")[1]["status"] == "withdrawn"
    monkeypatch.setenv("COUNSEL_NOW", clock.iso(clock.now() + 5 * clock.DAY))
    ask((1, 2, 3), blog)
    assert [item["status"] for item in world.json("ledger")] == ["accepted", "pending"]


def test_a_copy_that_is_applied_elsewhere_is_pointed_out(world, blog):
    applied(world, Rule(RULE), project=blog)
    applied(world, Rule("Always run the tests with `poetry run pytest`."), project=blog)
    assert "counsel do 1 --undo" in do(world, planted(world, Rule(RULE)), "--everywhere").stdout
    other = planted(world, Rule("Always run the tests with `uv run pytest`."))
    assert "says the same" not in do(world, other, "--everywhere").stdout


def test_work_that_moves_to_another_project_is_no_cure(world, blog, monkeypatch):
    world.habit(bare_pytest, days=range(1, 13))
    world.advice()
    do(world, 1)
    since = world.json("ledger", "show", 1)["verdict"]["since"]
    monkeypatch.setenv("COUNSEL_NOW", clock.iso(clock.now() + 15 * clock.DAY))
    assert "whether it works, in shop" in do(world, 1, "--everywhere").stdout
    world.habit(proper_pytest, days=range(1, 13), project=blog)
    verdict = world.json("ledger", "show", 1)["verdict"]
    assert (verdict["state"], verdict["since"]) == ("too_early", since)
    world.habit(proper_pytest, days=range(1, 13))
    assert world.json("ledger", "show", 1)["status"] == "adopted"


def test_a_guard_is_held_against_the_calls_of_every_project(world, blog):
    world.save(world.session(project=blog).run("pytest -x", "4 passed"))
    planted(world, Guard("Use uv.", "pytest", fails=True))
    assert "1 good one" in do(world, 1, "--everywhere", exit=1).stderr


def test_a_command_goes_in_the_persons_own_folder(world, blog):
    applied(world, Command("ship", "Ship it.", "Push."), "--everywhere")
    assert (world.claude / "commands/ship.md").exists()


def test_what_belongs_to_one_project_is_refused(world):
    own = [Hook("before_stop", "make test"), Setting((Option("allow", "make test"),))]
    numbers = [planted(world, remedy) for remedy in (*own, Rule(f"Read {world.project}/a.md."))]
    numbers.append(applied(world, Rule(RULE), "--team"))
    before = users_files(world)
    for number in numbers:
        do(world, number, "--everywhere", exit=1)
    do(world, 1, "--everywhere", "--team", exit=2)
    assert users_files(world) == before
