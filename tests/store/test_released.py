"""A store written by each released version opens whole.

Each file holds the demo history at 2027-01-01, with suggestion 1 accepted and previewed, 2
dismissed, and an API key. `python -m tests.store.release store` makes one.
"""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from counsel.store import record

RELEASED = sorted(Path(__file__).with_name("released").glob("*.db.xz"))


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.name)
@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_released_store_opens_with_its_record_and_decisions(world, monkeypatch, file, rebuilt):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-01T12:00:00Z")
    world.state.mkdir()
    (world.state / "counsel.db").write_bytes(lzma.decompress(file.read_bytes()))
    with closing(sqlite3.connect(world.state / "counsel.db")) as db:
        prompts = "SELECT count(*) FROM events WHERE kind = 'prompt'"
        recorded = db.execute(f"SELECT count(*), ({prompts}) FROM sessions").fetchone()
    if rebuilt:
        world.run("rebuild")
    report = world.json("report", "--no-judge")
    assert (report["coverage"]["sessions"], report["coverage"]["prompts"]) == recorded
    statuses = [s["status"] for s in world.json("ledger")]
    assert statuses[:2] == ["accepted", "dismissed"]
    if file.name.startswith("0.1.0"):  # It would have made a standing order of typed words.
        assert statuses[2:] == ["withdrawn"]
    first = world.json("ledger", "show", 1)
    assert (len(first["evidence"]), first["actions"][0]["result"]) == (6, "previewed")
    assert world.json("usage")["totals"]["cost_usd"] > 0
    assert world.json("search", "coupon")
    assert "ci" in world.run("keys").stdout


def test_what_an_earlier_version_misread_is_put_right_though_its_log_is_gone(world):
    world.state.mkdir()
    (file := world.state / "counsel.db").write_bytes(lzma.decompress(RELEASED[0].read_bytes()))
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        first = "WHERE id = (SELECT min(id) FROM events WHERE {}) RETURNING id, session"
        wrapped = "text = '<system_instruction>a</system_instruction>Widen it'"
        ((prompt, session),) = db.execute(
            f"UPDATE events SET {wrapped} " + first.format("kind = 'prompt'")
        )
        printed = "text = 'printenv DB_PASSWORD', output = 'pear7tree'"
        db.execute(f"UPDATE events SET {printed} " + first.format("tool = 'Bash'")).fetchall()
        (project,) = db.execute("SELECT project FROM sessions WHERE id = ?", (session,)).fetchone()
        tree = f"{project}.worktrees/fix"
        db.execute("UPDATE sessions SET cwd = ?1, project = ?1 WHERE id = ?2", (tree, session))
    mended = record.session(store := world.store(), session)
    assert (mended.project, mended.root) == (project, tree)
    assert record.events_by_id(store, [prompt])[prompt].text == "Widen it"
    assert b"pear7tree" not in b"".join(path.read_bytes() for path in world.state.glob("*.db*"))
