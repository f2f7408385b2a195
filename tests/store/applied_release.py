"""Makes `released/VERSION-fixes.tar.xz`: a home in which that version applied every kind of fix.

Run `python -m tests.store.applied_release` in a checkout of 0.2.0 or 0.3.0 to which this file has
been copied.
"""

import os
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

import counsel
from counsel.remedies.kinds.move import Move
from tests.remedies.test_kinds import REMEDIES, TEAM_FILES, edit
from tests.store.release import NOW, PACKAGE, PYTHON, RELEASED, ROOT
from tests.support.fixes import applied, real_project
from tests.support.relocation import relocate
from tests.support.world import World

OWN_FILES = TEAM_FILES | {
    "CLAUDE.md": "@AGENTS.md\n\n## Web\n\nUse tabs in `web/`.\n\n## Rest\n\nOne.\nTwo.\nThree.\n",
    ".claude/commands/go.md": "Go.\nStop.",
    "web/a.js": "",
}
# The ends of files are where the versions' records of an edit differ.
MORE = [
    Move("CLAUDE.md", "Web", "web"),
    edit("One.\n", "", "CLAUDE.md"),
    edit("Three.\n", "Three.\nFour.\n", "CLAUDE.md"),
    edit("Stop.", "Halt.\n", ".claude/commands/go.md"),
]


def make(world):
    for name, options in (("own", []), ("team", ["--team"])):
        world.project = world.home / name
        real_project(world, OWN_FILES)
        for remedy, agents, whom in REMEDIES.values():
            if not options or whom != "person":
                applied(world, remedy, *options, agents=agents)
        for remedy in MORE:
            applied(world, remedy, *options)
    (world.state / "ledger.json").write_text(world.run("ledger", "--json").stdout)


def pack(world):
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    here = {Path(counsel.__file__).parent: PACKAGE, world.root: ROOT, sys.executable: PYTHON}
    with tarfile.open(RELEASED / f"{version}-fixes.tar.xz", "w:xz") as archive:
        for folder in (world.home, world.state):
            relocate(folder, here)
            archive.add(folder, folder.name, filter=lambda e: None if ".sample" in e.name else e)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = World(Path(scratch).resolve(), "")
        os.environ.clear()
        os.environ.update(HOME=str(made.home), COUNSEL_HOME=str(made.state), COUNSEL_NOW=NOW)
        os.environ.update(PATH=f"{made.bin}:/usr/bin:/bin", LANG="C.UTF-8")
        make(made)
        pack(made)
