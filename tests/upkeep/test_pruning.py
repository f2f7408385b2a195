"""`counsel rebuild` and `counsel prune`."""

import shutil
import sqlite3

import pytest

from counsel.capture import cursor_hook
from counsel.core import clock
from counsel.core.events import Batch, Event, Session
from counsel.store.writer import rows_of, write
from tests.support.habits import accepted, files_in, mock_complaints, pattern
from tests.support.rollouts import Rollout


def table(world, name):
    return world.store().execute(f"SELECT * FROM {name}").fetchall()


def sessions(world):
    return sorted(row[0] for row in table(world, "sessions"))


def recording(world, name, days_ago):
    at = clock.now() - days_ago * clock.DAY
    batch = Batch([Session(name, "terminal", at, at)], [Event(name, "shell", at, "ls", key=at)])
    write(world.store(), rows_of(batch))


def test_rebuild_repairs_derived_data_and_keeps_what_has_no_log(world):
    def kept():
        tables = [table(world, name) for name in ("events", "history", "judged", "topics", "tags")]
        ledger = [(s["id"], s["status"], s["evidence"]) for s in world.json("ledger")]
        return tables, ledger, sorted(table(world, "signals")), world.json("usage")["totals"]

    accepted(world)
    mock_complaints(world)
    world.judge(pattern())
    world.run("sweep")
    before, asked = kept(), len(world.judge_calls())
    shutil.rmtree(world.claude)
    world.store().executescript("DELETE FROM signals; UPDATE totals SET output = 1")

    assert "Rebuilt from 6 sessions." in world.run("rebuild").stdout
    assert kept() == before
    assert len(world.json("search", "mock")) == 3
    assert len(world.judge_calls()) == asked


def test_by_default_only_old_terminal_recordings_go(world):
    world.save(world.session(400, name="agent").prompt("old"))
    recording(world, "old", 22)
    recording(world, "recent", 20)
    assert "Would delete 1 terminal session" in world.run("prune", "--dry-run").stdout
    world.run("prune", exit=1)
    world.run("prune", input="n\n", exit=1)
    assert sessions(world) == ["agent", "old", "recent"]
    world.run("prune", input="y\n")
    assert sessions(world) == ["agent", "recent"]


def test_pruned_text_leaves_the_disk_the_search_and_the_totals(world):
    world.save(world.session(40).prompt("zebrafish").record("ai-title", aiTitle="zebrafish"))
    waiting = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
    Rollout(world, 40).reply("a", 9).call("exec_command", {"cmd": "zebrafish"}, waiting).save()
    world.save(world.session(1).prompt("aardvark"))
    world.run("rebuild")
    assert len(world.json("search", "zebrafish")) == 2

    assert world.json("prune", "--older-than", 30, "--force")["deleted"]
    assert not any(b"zebrafish" in data for data in files_in(world.state).values() if data)
    assert [len(world.json("search", word)) for word in ("zebrafish", "aardvark")] == [0, 1]
    assert world.json("usage")["totals"]["output"] == 0


def test_a_pruned_session_comes_back_only_with_what_is_added_to_it(world):
    rollout = Rollout(world, 40).prompt("old").reply("a", 9)
    rollout.save()
    world.run("prune", "--older-than", 30, "--force")
    rollout.save(".codex/archived_sessions")
    assert sessions(world) == []
    rollout.at = clock.now()
    rollout.prompt("new").save()
    assert ([event.text for event in world.events()], table(world, "requests")) == (["new"], [])
    assert table(world, "sessions")[0][2] == rollout.at


def test_accepted_advice_outlives_its_old_sessions_but_its_quotes_do_not(world):
    accepted(world)
    (before,), history = world.json("ledger"), table(world, "history")
    world.run("prune", "--older-than", 0, "--force")
    world.run("rebuild")
    (after,) = world.json("ledger")
    assert (sessions(world), after["evidence"], table(world, "history")) == ([], [], history)
    for name in ("status", "title", "remedy"):
        assert after[name] == before[name]
    assert "uv run pytest" in world.run("ledger", "show", 1).stdout


def test_one_project_can_be_erased_with_its_spool(world):
    world.save(world.session(project=world.root / "other", name="kept").prompt("a"))
    cursor_hook.record({"conversation_id": "c", "tool_name": "Read", "cwd": str(world.project)})
    assert world.json("prune", "--project", ".", "--force")["sessions"] == ["c"]
    assert (sessions(world), list((world.state / "cursor").iterdir())) == (["kept"], [])


def test_an_empty_project_is_not_taken_for_every_project(world):
    world.save(world.session(5).prompt("keep me"))
    world.run("prune", "--project", "", "--older-than", 1, "--force", exit=2)
    assert len(world.events()) == 1


@pytest.mark.parametrize("name", ["acme", "ACME/", "ann/plans", "~/link", "~/tree", "../home/acme"])
def test_a_project_is_found_however_it_is_named_and_leaves_no_text(world, name):
    acme = world.repository("acme", "git@github.com:ann/plans.git")
    world.git(acme, "worktree", "add", "-q", tree := world.home / "tree")
    (world.home / "link").symlink_to(acme)
    logs = [
        world.save(world.session(project=acme).prompt("a").record("ai-title", aiTitle="zebrafish")),
        world.save(world.session(project=tree).prompt("zebrafish")),
        world.save(world.session().prompt("kept").run(f"cat {acme}/plan", "zebrafish")),
    ]
    world.run("search", "zebrafish")
    logs[0] = logs[0].rename(logs[0].with_name("moved.jsonl"))
    world.run("prune", "--project", name, "--force")
    for log in logs:
        log.touch()
    assert [event.text for event in world.events()] == ["kept"]
    assert not any(b"ebrafish" in data for data in files_in(world.state).values() if data)


def test_a_subfolder_is_not_taken_for_its_whole_project(world):
    world.save(world.session().prompt("keep me"))
    (world.project / "src").mkdir()
    assert str(world.project) in world.run("prune", "--project", "src", "--force", exit=1).stderr
    assert len(world.events()) == 1


def test_any_later_command_finishes_a_rewrite_that_failed(world, monkeypatch):
    def full(db):
        raise sqlite3.OperationalError("database or disk is full")

    world.save(world.session().prompt("zebrafish"))
    world.run("search", "zebrafish")
    with monkeypatch.context() as patch:
        patch.setattr("counsel.store.upkeep.scrub", full)
        world.run("prune", "--project", ".", "--force", exit=1)
    world.run("sync")
    assert not any(b"ebrafish" in data for data in files_in(world.state).values() if data)
