"""A log that is a database, which its client changes in place."""

import json
import sqlite3
from contextlib import closing

import pytest

from counsel.agents.opencode import database
from counsel.capture import reading
from tests.support.other_agents import SHOP, lay_out, stored_bytes, story, tokens

MAIN = "ses_d2a2eea30ffed4BuGXwqHT9PCe"
LATER = 1798884000000


@pytest.fixture(autouse=True)
def _after_the_samples(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-03T00:00:00Z")


@pytest.fixture
def client(world):
    """A connection that stays open, so that all it writes stays in the write-ahead log."""
    with closing(sqlite3.connect(lay_out(world, "opencode", "shop"), isolation_level=None)) as db:
        yield db


def write(db, at, role, *parts, **fields):
    data = {"role": role, "time": {"created": at}, "modelID": "gpt-5", **fields}
    row = f"msg_{at}", MAIN, at, data["time"].get("completed", at), json.dumps(data)
    db.execute("INSERT OR REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
    for place, part in enumerate(parts):
        values = f"prt_{at}_{place}", *row[:4], json.dumps(part)
        db.execute("INSERT OR REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", values)


def text(words):
    return {"type": "text", "text": words}


def make(status, **state):
    state |= {"status": status, "input": {"command": "make"}}
    return {"type": "tool", "tool": "bash", "state": state}


def test_rows_are_recorded_once_as_a_live_client_adds_and_changes_them(world, client):
    before = story(world)
    write(client, LATER, "user")
    world.store()
    write(client, LATER, "user", text("Build it."))
    write(client, LATER + 1, "assistant", make("running"))
    assert story(world) == [*before, "prompt Build it.", "Bash make"]

    client.execute("BEGIN IMMEDIATE")
    ended = {"time": {"created": LATER + 1, "completed": LATER + 9}, "tokens": {"output": 25}}
    write(client, LATER + 1, "assistant", make("completed", metadata={"exit": 2}), **ended)
    assert story(world)[-1] == "Bash make"
    client.execute("COMMIT")

    assert story(world) == [*before, "prompt Build it.", "Bash make failed 2"]
    assert tokens(world)[:3] == (8, 735, 200)
    assert world.events()[-1].request


def test_only_what_is_new_is_read(world, client, monkeypatch):
    first = world.json("sync")
    write(client, LATER, "user", text("More."))
    second = world.json("sync")
    assert (first["logs_read"], second["logs_read"]) == (2, 1)
    assert second["bytes_read"] < first["bytes_read"] / 5
    monkeypatch.delattr(database, "Database")  # Unchanged, it is not even opened.
    assert world.json("sync")["logs_read"] == 0


def test_what_the_client_reverts_or_deletes_stays_on_record(world, client):
    before = story(world)
    client.execute("DELETE FROM message WHERE time_created > 1798883597000")
    client.execute("DELETE FROM session WHERE id != ?", (MAIN,))
    write(client, 1798883590000, "user", text("After the clock went back."))
    client.execute("UPDATE session SET title = 'Renamed'")
    assert sorted(story(world)) == sorted([*before, "prompt After the clock went back."])
    assert [(each["id"], each["title"]) for each in world.json("sessions")] == [(MAIN, "Renamed")]


@pytest.mark.parametrize("sample", ["shop", "typed", "typed-2", "upgraded"])
def test_reading_in_slices_gives_the_same_record(world, monkeypatch, sample):
    lay_out(world, "opencode", sample)
    whole = story(world, without=()), tokens(world)
    monkeypatch.setenv("COUNSEL_HOME", str(world.root / "second"))
    monkeypatch.setattr(reading, "SLICE_BYTES", 1)
    assert (story(world, without=()), tokens(world)) == whole


@pytest.mark.parametrize(("sample", "table"), [("fork", "session"), ("fork-2", "session_v2")])
@pytest.mark.parametrize("is_origin_gone", [False, True])
def test_a_fork_has_its_origins_history_only_if_that_is_gone(world, sample, table, is_origin_gone):
    with closing(sqlite3.connect(lay_out(world, "opencode", sample))) as db, db:
        db.execute(f"DELETE FROM {table} WHERE ? AND title NOT LIKE '%fork%'", (is_origin_gone,))
    requests = [session["totals"]["requests"] for session in world.json("sessions")]
    assert requests == ([5] if is_origin_gone else [2, 3])


def test_an_upgraded_database_holds_its_history_twice_and_it_counts_once(world):
    file = lay_out(world, "opencode", "upgraded")
    whole = story(world, without=())
    assert len(whole) == len(set(whole)) == 9
    with closing(sqlite3.connect(file)) as db:
        db.executescript("DROP TABLE message; UPDATE session_v2 SET title = 'Renamed'")
    assert len(story(world, without=())) == 9
    assert tokens(world) == (6, 621, 141, 21000, 210)


@pytest.mark.parametrize("sample", ["shop", "upgraded"])
def test_credentials_are_never_queried_and_nothing_is_written(world, monkeypatch, sample):
    file = lay_out(world, "opencode", sample)
    with closing(sqlite3.connect(file)) as db, db:
        row = "(id, label, value, time_created, time_updated) VALUES ('c', '', 'open sesame', 0, 0)"
        db.execute(f"INSERT INTO credential {row}")
    before, asked = file.read_bytes(), set()

    def allow_all(action, table, *_):
        asked.add((action, table))
        return sqlite3.SQLITE_OK

    monkeypatch.setattr(database, "_only_sessions", allow_all)
    assert world.events()

    read = {table for action, table in asked if action == sqlite3.SQLITE_READ}
    of_sessions = {"session", "message", "part", "session_v2", "session_message", "sqlite_master"}
    assert {"session", "message", "part"} < read <= of_sessions
    queries = {sqlite3.SQLITE_READ, sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION}
    assert {action for action, _ in asked} <= queries
    assert b"sesame" not in stored_bytes(world)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


def test_a_view_cannot_lead_to_the_credentials(world, client):
    client.executescript(
        """INSERT INTO credential VALUES ('c', '', '', 'open sesame', '', '', 1, 0, 0);
        DROP TABLE session;
        CREATE VIEW session AS SELECT id, time_updated, value AS title FROM credential"""
    )
    assert "credential" in world.run("sync").stderr
    assert b"sesame" not in stored_bytes(world)


def test_a_damaged_row_or_page_loses_nothing_else(world):
    file = lay_out(world, "opencode", "shop")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE part SET data = '{\"type' WHERE data LIKE '%I will run%'")
        write(db, LATER, "user", text("\0" * 3 + "long " * 9000))
        write(db, LATER + 1, "user", text("Last \ud800."))
    data = bytearray(file.read_bytes())
    page = (data.index(b"long " * 800) // 4096 + 1) * 4096
    data[page : page + 4] = b"\xff" * 4  # where the rest of that row is
    file.write_bytes(data)

    assert story(world)[1] == "Bash sh check.sh failed 3"
    assert story(world)[-1] == "prompt Last \ufffd."
    assert world.json("sync")["skipped_lines"] == 2


def test_a_database_that_cannot_be_read_is_named_and_tried_again(world):
    file = lay_out(world, "opencode", "shop")
    whole = file.read_bytes()
    file.write_bytes(b"not a database" * 100)
    world.save(world.session().prompt("Another agent."))
    assert f"Cannot read {file}: file is not a database" in world.run("sync").stderr
    assert story(world) == ["prompt Another agent."]
    file.write_bytes(whole)
    assert len(world.json("import", file)["sessions"]) == 1


def test_a_closed_database_that_changes_during_a_read_is_not_trusted(world):
    file = lay_out(world, "opencode", "shop")
    changes = pytest.raises(OSError, match="changed while")
    with changes, database.opened(str(file)), closing(sqlite3.connect(file)) as db:
        write(db, LATER, "user", text("long " * 9000))
        db.commit()


def test_an_expanded_command_is_not_the_persons_words(world):
    file = lay_out(world, "opencode", "shop", {SHOP: str(world.project)})
    (commands := world.project / ".opencode/commands").mkdir(parents=True)
    template = "Review the branch $ARGUMENTS against main.\n!`git status`\nBe brief."
    (commands / "look.md").write_text(f"---\ndescription: Look\n---\n{template}\n")
    with closing(sqlite3.connect(file)) as db, db:
        write(db, LATER, "user", text("Review the branch cart against main.\nclean\nBe brief."))
        write(db, LATER + 1, "user", text("Review the branch cart."))
    assert story(world)[-2:] == ["slash /look cart", "prompt Review the branch cart."]


def test_reasoning_counts_once_and_a_local_model_is_free(world, client):
    old = {"input": 10, "output": 30, "reasoning": 20, "total": 40}
    write(client, LATER, "assistant", tokens=old, providerID="ollama")
    write(client, LATER + 1, "assistant", tokens=old | {"output": 10}, providerID="ollama")
    totals = world.json("usage", "--model", "gpt-5")["totals"]
    assert (totals["output"], totals["cost_usd"]) == (60, 0)


def test_a_reply_about_an_attached_file_that_is_excluded_is_not_stored(world, client):
    world.settings(f'exclude = ["{world.home}/my vault"]')
    attached = {"type": "file", "url": (world.home / "my vault/a.txt").as_uri()}
    write(client, LATER, "user", text("Sum it up."), attached)
    write(client, LATER + 1, "assistant", text("PLANTED"))
    assert story(world)[-1] == "prompt Sum it up."
    assert b"PLANTED" not in stored_bytes(world)


def test_a_provider_that_the_project_sends_elsewhere_is_another_one(world, client):
    own = {"provider": {"mock": {"options": {"baseURL": "http://127.0.0.1:1/v1"}}}}
    (world.project / "opencode.json").write_text(json.dumps(own))
    client.execute("UPDATE session SET directory = ?", (str(world.project),))
    write(client, LATER, "assistant", text("Hi."), providerID="mock", tokens={"output": 5})
    (provider,) = world.store().execute("SELECT provider FROM requests ORDER BY at DESC").fetchone()
    assert provider == "mock at the project's own address"
