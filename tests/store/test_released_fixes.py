"""What the real 0.2.0 and 0.3.0 applied, under this version. `applied_release.py` made it."""

import json

import pytest

from tests.store.release import NOW, RELEASED
from tests.support.fixes import changed_in_git, do, is_denied
from tests.support.relocation import unpack

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize(("version", "order"), [("0.2.0", 1), ("0.3.0", -1)])
def test_every_fix_still_stands_and_can_be_undone(world, monkeypatch, version, order):
    monkeypatch.setenv("COUNSEL_NOW", NOW)
    unpack(RELEASED / f"{version}-fixes.tar.xz", world)
    world.project = world.home / "own"
    world.program("make", "true")  # the person's own hook
    assert [is_denied(world, command) for command in ("npm install", "npm test")] == [True, False]
    old, now = json.loads((world.state / "ledger.json").read_text()), world.json("ledger")
    assert len(old) == 40
    assert {item["id"]: item["fix"] for item in now} == {item["id"]: "applied" for item in old}
    for number in sorted(item["id"] for item in old)[::order]:
        do(world, number, "--undo")
    assert not [*world.state.glob("guards/*")]
    for project in (world.home / "own", world.home / "team"):
        # Its backup is named for a path that has moved, so only the values come back.
        was = world.git(project, "show", f"HEAD:{SETTINGS}")
        assert json.loads((project / SETTINGS).read_text()) == json.loads(was)
        assert changed_in_git(world, project).split() in ([], ["M", SETTINGS])
        assert "!!" not in world.git(project, "status", "--porcelain", "--ignored")
