"""Every surface tells the same truth about what is in force."""

import pytest

from counsel.advice import ledger
from counsel.core.settings import Settings
from counsel.mcp import advice as tools
from counsel.mcp.access import Access
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.store import ledger as stored
from counsel.web.cards import card_of
from tests.support.fixes import CODEX, applied, do, is_denied, planted, real_project, state
from tests.support.habits import accepted, old_file, proper_pytest


@pytest.fixture(autouse=True)
def no_judge(world):
    world.settings('judge = "off"')


def surfaces(world):
    """The state that all of them give, and whether the lesson is served."""
    db, access = world.store(), Access(Settings(), str(world.project))
    (item,), page = world.json("ledger"), card_of(ledger.find(db, 1), {}, "")
    assert item["fix"] == page["fix"] == tools.suggestion(db, access, 1)["fix"]
    assert item["fix"] in world.run("ledger").stdout
    assert page["words"]["in_force"].lower().startswith(item["fix"])
    assert (item["applied"] is not None) == (item["fix"] == "applied")
    is_served = bool(tools.lessons(db, access)["lessons"])
    assert is_served == bool(world.run("lessons").stdout)
    return item["fix"], is_served


def test_each_state_is_read_from_the_disk_with_no_sweep(world):
    real_project(world, {"CLAUDE.md": "# Shop\n"})
    accepted(world)
    assert surfaces(world) == ("not applied", True)
    do(world, 1, "--team")
    assert surfaces(world) == ("applied", True)
    assert world.json("ledger")[0]["applied"]["files"] == [str(world.project / "CLAUDE.md")]
    world.git(world.project, "checkout", "CLAUDE.md")
    assert surfaces(world) == ("missing", False)
    do(world, 1)
    assert surfaces(world) == ("applied", True)
    do(world, 1, "--undo")
    assert surfaces(world) == ("undone", False)


def test_a_hook_teaches_no_lesson(world):
    applied(world, Hook("before_stop", "make test"))
    assert surfaces(world) == ("applied", False)


def test_a_fix_with_one_of_its_hooks_gone_is_missing(world):
    applied(world, Rule("Be kind."))
    file = world.project / ".claude/settings.local.json"
    file.write_text(file.read_text().replace("SubagentStart", "Other"))
    assert state(world) == "missing"


def test_hooks_that_are_switched_off_are_pointed_out(world):
    old_file(world.claude / "settings.json", '{"disableAllHooks": true}')
    assert "does nothing while ~/.claude/settings.json" in do(world, accepted(world)).stdout
    assert "disableAllHooks" in world.run("doctor", exit=1).stdout
    assert "disableAllHooks" in world.run("ledger").stdout
    (world.claude / "settings.json").unlink()
    assert world.json("ledger")[0]["warning"] is None


def test_a_hook_that_codex_does_not_trust_yet_is_pointed_out(world):
    applied(world, Rule("Be kind."), agents=[CODEX])
    assert "once you trust it" in world.json("ledger")[0]["warning"]


def test_a_fix_whose_hook_runs_a_counsel_that_has_moved_is_written_again(world):
    do(world, accepted(world))
    file = world.project / ".claude/settings.local.json"
    file.write_text(file.read_text().replace("bin/python", "old/python"))
    assert "another copy of counsel" in world.run("doctor", exit=1).stdout
    do(world, 1)
    world.run("doctor")


def rename(world, monkeypatch):
    world.project = world.project.rename(world.root / "store")
    monkeypatch.chdir(world.project)


def test_after_a_rename_a_dead_guard_is_reported_and_undo_finds_the_files(world, monkeypatch):
    do(world, accepted(world), "--team")
    do(world, 1, "--stronger")
    rename(world, monkeypatch)
    assert not is_denied(world, "pytest")
    assert state(world) == "missing"
    assert "which is gone" in world.run("doctor", exit=1).stdout
    monkeypatch.chdir(world.home)
    assert "in its new place" in do(world, 1, "--undo", exit=1).stderr
    monkeypatch.chdir(world.project)
    for _ in range(2):
        do(world, 1, "--undo")
    assert [path.name for path in world.project.iterdir()] == [".git"]


def test_once_the_ledger_has_followed_a_rename_a_fix_can_be_brought_back(world, monkeypatch):
    do(world, accepted(world), "--stronger")
    applied(world, Command("ship", "Ship it.", "Push."))
    rename(world, monkeypatch)
    world.save(proper_pytest(world.session(0)))
    db = world.store()
    for item in ledger.every(db):
        item.project, item.session_ids = str(world.project), []
        stored.save(db, item)
    assert (state(world, 1), state(world, 2)) == ("missing", "applied")
    do(world, 1)
    assert is_denied(world, "pytest")
    for number in (1, 2):
        do(world, number, "--undo")
    assert [path.name for path in world.project.iterdir()] == [".git"]


def test_an_open_page_learns_of_a_yes_that_comes_long_after_the_question(world):
    number, db = planted(world, Rule("Use uv.")), world.store()
    attempt = stored.begin_attempt(db, number, "apply", "WRITE", 0)
    while_asking = stored.decisions(db)
    stored.end_attempt(db, attempt, "done")
    assert stored.decisions(db) > while_asking
