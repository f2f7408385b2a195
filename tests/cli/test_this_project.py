"""Commands that lead with the project that you are in: bare `counsel`, `report` and `/counsel`."""

import json
import re

import pytest

from counsel.remedies.kinds.rule import Rule
from tests.support.fixes import fire, planted, real_project, state
from tests.support.habits import bare_pytest


@pytest.fixture
def other(world):
    """A second project, whose friction costs more."""
    folder = world.repository("other")
    world.habit(bare_pytest)
    world.habit(bare_pytest, range(1, 9), project=folder)
    world.advice()
    return folder


def slash(world, words="", session="s"):
    payload = {"command_name": "counsel", "command_args": words, "session_id": session}
    given = json.dumps(payload | {"cwd": str(world.project)})
    return json.loads(world.run("hook", "run", "slash", input=given).stdout)["reason"]


def code_for(world, words):
    return re.search(rf"/counsel ({words} \w{{4}})", slash(world, words))[1]


def test_a_report_leads_with_this_project(world, other, monkeypatch):
    def order():
        return [found["project"] for found in world.json("report")["suggestions"]]

    assert order()[0] == str(world.project)
    assert "1 is pending in other projects" in world.run("report").stdout
    monkeypatch.chdir(world.home)
    assert order()[0] == str(other)


def test_the_notice_and_the_status_count_this_project_first(world, other):
    world.run("hook", "install")
    assert "in this project, and 1 elsewhere" in fire(world, "SessionStart")["systemMessage"]
    said = " ".join(world.run().stdout.split())
    assert "Sessions 3 in the last 30 days" in said
    assert "Pending 1 suggestion; 1 in other projects" in said
    world.run("accept", 2)
    world.run("dismiss", 1)
    said = " ".join(world.run().stdout.split())
    assert "Pending Nothing Fixes 1 accepted #2 is not applied: counsel do 2" in said


def test_with_no_logs_the_status_says_where_to_start(world):
    said = world.run().stdout
    assert "counsel report --demo" in said and "counsel setup" in said


def test_the_slash_command_keeps_to_this_project(world, other):
    assert "1 suggestion is pending in shop" in slash(world)
    assert "another project" in slash(world, "dismiss 1")
    assert "Nothing is pending in shop" in slash(world, "dismiss #2 it's on purpose")
    assert world.json("ledger", "show", 2)["reason"] == "it's on purpose"
    assert "/counsel snooze N" in slash(world, "what now?")
    assert "no suggestion 99" in slash(world, "99")


def test_a_code_confirms_only_the_change_and_the_session_that_it_was_shown_for(world):
    real_project(world)
    planted(world, Rule("Be brief."), status="pending")
    confirmation = code_for(world, "apply 1")
    assert "nothing was done" in slash(world, "apply 1 yes")
    assert "nothing was done" in slash(world, confirmation, session="another")
    world.run("ledger", "edit", 1, "--text", "Be long.")
    assert "nothing was done" in slash(world, confirmation)
    assert world.json("ledger", "show", 1)["status"] == "pending"
    slash(world, code_for(world, "apply 1"))
    assert state(world) == "applied"
    slash(world, code_for(world, "undo 1"))
    assert state(world) == "undone"


def test_with_execution_off_the_slash_command_writes_nothing(world):
    planted(world, Rule("Be brief."), status="pending")
    world.settings("execution = false")
    assert "Execution is off" in slash(world, code_for(world, "apply 1"))
    assert state(world) == "not applied"


def test_show_opens_this_projects_latest_session(world, other):
    world.save(world.session(0.1, other).prompt("Later work"))
    assert world.json("show")["project"] == str(world.project)
    assert world.json("show", "last")["project"] == str(other)
