"""`counsel rules` follows what happens after it has marked a line."""

import os

from counsel.core import clock
from tests.support.fixes import real_project
from tests.support.habits import old_file


def marks(world):
    return [(m["status"], m["needs_attention"]) for m in world.json("rules")]


def test_a_path_that_comes_back_is_no_longer_stale(world):
    real_project(world, {"CLAUDE.md": "- Run `scripts/gen.sh` first.\n", "scripts/gen.sh": ""})
    world.git(world.project, "rm", "-q", "scripts/gen.sh")
    world.git(world.project, "commit", "-qm", "Remove it")
    assert ("stale", True) in marks(world)
    old_file(world.project / "scripts/gen.sh", "")
    assert ("stale", True) not in marks(world)


def test_a_rule_that_is_broken_again_after_its_fix_needs_attention_again(world):
    old_file(world.project / "CLAUDE.md", "- Never run `npm`.\n")
    world.habit(lambda session: session.run("npm i", "ok"))
    world.run("rules", "--fix", input="y\n")
    assert marks(world) == [("broken", False)]
    os.environ["COUNSEL_NOW"] = clock.iso(clock.now() + 2 * clock.DAY)
    world.save(world.session().run("npm i", "ok"))
    assert marks(world) == [("broken", True)]
