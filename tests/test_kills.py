"""kill -9 at seeded points of each kind of work. The next run must end as if nothing happened."""

import itertools
import os
import random
import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from counsel.capture import reading, sync
from tests.support.habits import bare_pytest, false_done, files_in, mock_complaints, pattern

KILLS = 50
KEPT = {
    "sessions": "id, agent, started, ended, project",
    "events": "id, session, kind, at, text, outcome, output",
    "requests": "*",
    "judged": "*",
    "tags": "*",
    "suggestions": "*",
    "history": "suggestion, status",
}
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def in_child(work, kill_at=0):
    """Run `work` in a fork that dies at its nth call of SQLite or the OS. Returns its calls."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        calls = itertools.count(1)

        def watch(frame, event, function):
            owner = getattr(function, "__self__", None)
            matters = (
                isinstance(owner, sqlite3.Connection | sqlite3.Cursor)
                or owner is sys.modules["posix"]
            )
            if (
                event == "c_call"
                and matters
                and function.__name__ not in ("fspath", "stat", "lstat")
                and next(calls) == kill_at
            ):
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.setprofile(watch)
            work()
            os.write(writer, b"%d" % next(calls))
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(pid, 0)
    with open(reader) as said:
        return int(said.read() or 0)


def outcome(world):
    with closing(sqlite3.connect(world.state / "counsel.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = {
            name: sorted(db.execute(f"SELECT {kept} FROM {name}")) for name, kept in KEPT.items()
        }
        schema = sorted(db.execute("SELECT name FROM sqlite_master"))
    return tables, schema, files_in(world.project)


def survives_kills(world, work, kills=KILLS):
    world.state.mkdir(exist_ok=True)
    start = {
        folder: shutil.copytree(folder, f"{folder}.start")
        for folder in (world.state, world.project)
    }

    def start_again():
        for folder, copy in start.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        os.chdir(world.project)

    work()  # Also imports everything, so that the children need not.
    undisturbed = outcome(world)
    start_again()
    points, rng, killed = in_child(work), random.Random(9), 0
    for _ in range(kills):
        start_again()
        killed += not in_child(work, point := rng.randrange(1, points))
        assert in_child(work), f"the run after a kill at {point} failed"
        assert outcome(world) == undisturbed, f"killed at {point}"
    assert killed >= kills - 5


@pytest.fixture(autouse=True)
def history(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01T12:00")
    world.habit(lambda session: false_done(bare_pytest(session)))
    mock_complaints(world)


def prepare(world, *args):
    """In a child too, so that this process holds no connection when it forks."""
    assert in_child(lambda: world.run(*args))


def test_a_killed_migration(world):
    survives_kills(world, lambda: world.run("ledger"))


def test_a_killed_sync(world, monkeypatch):
    monkeypatch.setattr(reading, "SLICE_BYTES", 2500)
    monkeypatch.setattr(sync, "_TASKS_A_COMMIT", 1)
    prepare(world, "ledger")
    survives_kills(world, lambda: world.run("sync"))


def test_a_killed_sweep(world):
    world.judge({"answer": pattern()})
    prepare(world, "sync")
    survives_kills(world, lambda: world.run("sweep", "--json"), KILLS // 3)


def test_a_killed_apply(world):
    prepare(world, "sweep", "--no-judge")
    prepare(world, "ledger", "accept", 1)
    survives_kills(world, lambda: world.run("do", 1, input="y\n"))
    world.run("do", 1, "--undo", input="y\n")
    assert not any(files_in(world.project).values())
