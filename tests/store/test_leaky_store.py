"""What the real 0.3.0 stored on Python 3.11.2, under this version. `leaky_release.py` made it."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from string import digits

import pytest

from counsel.agents.cursor import spool
from counsel.store import search_friction
from counsel.store.connection import open_store
from counsel.upkeep.upgrade import columns
from tests.store.leaky_release import LEAKY, SECRETS
from tests.store.release import NOW
from tests.support.relocation import unpack


@pytest.fixture
def old(world, monkeypatch):
    """The ledger as 0.3.0 listed it."""
    monkeypatch.setenv("COUNSEL_NOW", NOW)
    unpack(LEAKY, world)
    assert leaked(world) == set(SECRETS)
    return json.loads((world.home / "ledger.json").read_text())


@pytest.fixture
def no_logs(world, old):
    shutil.rmtree(world.claude / "projects")


def leaked(world):
    """The places whose secret is in any byte of counsel's folder, packed or not."""
    with closing(sqlite3.connect(world.state / "counsel.db")) as db:
        packed = [row[0] for row in db.execute("SELECT output FROM terminal_commands")]
    packed += [file.read_bytes() for file in world.state.glob("excluded/*")]
    plain = [file.read_bytes() for file in world.state.rglob("*") if file.is_file()]
    everything = b"".join([*plain, *map(zlib.decompress, packed)]).lower()
    return {
        place
        for place, secret in SECRETS.items()
        if secret.rstrip(digits).lower().encode() in everything
    }


def decisions(items):
    return {item["id"]: (item["status"], item["fix"]) for item in items}


@pytest.mark.parametrize("logs", ["kept", "gone"])
@pytest.mark.parametrize("command", ["sync", "ledger", "log", "search password"])
def test_the_first_command_leaves_no_secret_and_every_decision(world, old, logs, command):
    if logs == "gone":
        shutil.rmtree(world.claude / "projects")
    said = world.run(*command.split()).stdout
    assert not any(secret in said for secret in SECRETS.values())
    assert leaked(world) == set()
    assert world.advice() == []
    assert decisions(world.json("ledger")) == decisions(old)
    assert leaked(world) == set()


def test_the_rest_of_the_text_stays_and_can_be_found(world, no_logs):
    events = {event.text: event for event in world.events()}
    assert 'BACKUP_PASSPHRASE="[redacted:password]" ./backup' in events
    assert events["make 2>&1"].action == "build"
    assert "my password is [redacted:password], just log in" in world.run("search", "just").stdout
    db = world.store()
    assert db.execute("SELECT recap FROM written_recaps").fetchall() == [
        ("Logged in with [redacted:secret].",)
    ]
    db.execute("INSERT INTO search (search, rank) VALUES ('integrity-check', 1)")


def test_dismissed_advice_keeps_its_words_and_its_reason(world, no_logs):
    (item,) = (item for item in world.json("ledger") if item["status"] == "dismissed")
    assert item["title"] == "You keep giving [redacted:secret] to log in."
    said = {item["reason"], *(each["quote"] for each in item["evidence"])}
    assert said == {"my password is [redacted:password], just log in"}


def test_a_vector_or_a_mirrored_copy_of_a_secret_is_given_up(world, no_logs):
    db = world.store()
    assert db.execute("SELECT * FROM vectors").fetchall() == []
    assert search_friction.orphans(db, "server", 9) == ["document"]


def test_a_fix_that_repeated_a_secret_stands_and_can_be_undone(world, old, no_logs):
    (number,) = (item["id"] for item in old if item["applied"])
    assert world.json("ledger", "show", number)["fix"] == "applied"
    world.run("do", number, "--undo", input="y\n")
    assert list(world.state.glob("guards/*")) == []


def test_what_was_set_aside_comes_back_clean(world, no_logs):
    world.run("sync")
    world.settings("")
    prompts = [event.text for event in world.events() if event.text.startswith("why mock")]
    assert prompts == ["why mock the db? pwd: [redacted:password], ok"] * 3
    assert [item["status"] for item in world.json("ledger") if "mock" in item["title"]] == [
        "accepted"
    ]
    assert leaked(world) == set()


@pytest.mark.parametrize(
    ("module", "step"), [(columns, "drop_derived"), (spool, "write_atomically")]
)
def test_a_repair_that_is_stopped_is_finished_by_the_next_command(world, no_logs, module, step):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(module, step, lambda *_: 1 / 0)
        world.store()
    world.run("sync")
    assert leaked(world) == set()


def test_a_damaged_file_that_was_set_aside_does_not_stop_the_repair(world, no_logs):
    (world.state / "excluded/agent-0.aside").write_bytes(zlib.compress(b"\xc1"))
    world.run("sync")
    assert leaked(world) == set()


def test_a_new_store_has_nothing_to_repair(world):
    assert not open_store().get("upgrade_due")
