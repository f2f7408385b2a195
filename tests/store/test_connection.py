import signal
import sqlite3
import stat

import pytest


def test_the_store_is_private(world):
    world.run("sync")
    assert stat.S_IMODE(world.state.stat().st_mode) == 0o700
    assert stat.S_IMODE((world.state / "counsel.db").stat().st_mode) == 0o600


def test_first_opens_at_once_all_succeed(world):
    world.save(world.session().prompt("hello"))
    processes = [world.spawn("sync") for _ in range(4)]
    assert [process.communicate()[1] for process in processes] == [""] * 4
    assert len(world.events()) == 1


def test_a_store_from_a_newer_version_is_refused(world):
    world.store().execute("PRAGMA user_version = 999")
    assert "newer counsel" in world.run("ledger", exit=1).stderr
    db = sqlite3.connect(world.state / "counsel.db")
    assert db.execute("PRAGMA user_version").fetchone() == (999,)


def test_a_corrupt_store_is_reported_with_a_way_forward_and_never_overwritten(world):
    world.state.mkdir()
    (path := world.state / "counsel.db").write_bytes(junk := b"not a database" * 500)
    assert "move it aside" in world.run("report", exit=1).stderr
    assert path.read_bytes() == junk


def test_a_full_disk_is_reported_and_loses_nothing(world):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    world.save(world.session().prompt("before"))
    world.store().close()
    session = world.session()
    for number in range(300):
        session.prompt(f"{number} " * 2000)
    world.save(session)

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    process = world.spawn("sync", preexec_fn=fill_disk)
    assert "Free some disk space" in process.communicate()[1]
    assert process.returncode == 1
    assert len(world.events()) == 301


def test_a_read_only_store_is_reported_with_a_way_forward_and_left_alone(world):
    world.store().close()
    world.save(world.session().prompt("new"))
    before = (path := world.state / "counsel.db").read_bytes()
    # Permissions do not bind root, so the file's own header says that it cannot be written.
    path.write_bytes(locked := before[:18] + b"\x03" + before[19:])
    assert "writable" in world.run("sync", exit=1).stderr
    assert path.read_bytes() == locked


def test_a_store_that_has_lost_its_version_as_a_dump_does_is_not_migrated_twice(world):
    world.save(world.session().prompt("hello"))
    world.store().execute("PRAGMA user_version = 0")
    assert [event.text for event in world.events()] == ["hello"]


def test_a_command_leaves_the_whole_store_in_one_file(world):
    world.save(world.session().prompt("Rename the column"))
    with world.spawn("report", "--no-judge") as process:
        process.communicate()
    assert process.returncode == 0
    assert [path.name for path in world.state.glob("counsel.db*")] == ["counsel.db"]
