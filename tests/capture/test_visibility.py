"""Marked text in any place that is not to be seen reaches no store, payload or MCP answer."""

import json
import random
import re
import unicodedata

import pytest

from counsel.agents.claude.loading import memory_folder
from counsel.core.settings import load_settings
from counsel.mcp import advice, history
from counsel.mcp.access import Access
from tests.support.fixes import real_project
from tests.support.habits import bare_pytest, old_file

MARK = "zqmark"
# Each is a line that a proof would quote, since it prescribes the command that fails.
TEXTS = {
    ".md": "- Always run `pytest`. For {0}, see `gone/{0}.py`.\n",
    ".json": '{{"scripts": {{"test": "pytest {0}"}}, "permissions": {{"allow": ["Bash({0})"]}}}}',
    "": "test:\n\tpytest {0}\n",
}
AGENTS_OWN = [
    *("CLAUDE.local.md", "AGENTS.md", "docs/imported.md", ".claude/rules/a.md"),
    *(".claude/commands/go.md", ".claude/skills/s/SKILL.md", ".claude/agents/a.md"),
]
READERS = ["cat < {}", "cd src && sort ../{}", "git show HEAD:{}", "python3 -c \"open('{}')\""]
OTHERS = ["Makefile", "package.json", "CONTRIBUTING.md", "web/CLAUDE.md", ".claude/hooks/run.md"]


class Planter:
    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        self.name = unicodedata.normalize("NFC", "clientèle privée")
        self.private = world.home / self.name
        self.private.mkdir()
        self.denied, self.ignored, self.allowed = [], ["vault/"], []
        self.excluded = [world.home / unicodedata.normalize("NFD", self.name)]
        self.session = world.session(2)

    def text(self, name):
        return TEXTS[name[name.rfind(".") :] if "." in name[1:] else ""].format(MARK)

    def link(self, name, target):
        old_file(target, self.text(name))
        (self.world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (self.world.project / name).symlink_to(target)

    def plant(self, name):
        path, flat = self.world.project / name, name.replace("/", "_")
        ways = ["denied", "excluded", "link out", "link to excluded", "link to ignored"]
        way = self.random.choice(ways + ["ignored"] * (name in OTHERS))
        if way.startswith("link"):
            folders = {"link out": self.world.home, "link to excluded": self.private}
            self.link(name, folders.get(way, self.world.project / "vault") / f"x{flat}")
            return
        old_file(path, self.text(name))
        if way == "denied":
            spelling = self.random.choice([f"./{name}", f"/{name}", f"/{path}", f"**/{path.name}"])
            self.denied.append(f"Read({spelling.replace('**/CLAUDE', '**/web/CLAUDE')})")
            command = self.random.choice(READERS).format(name)
            self.session.call("Bash", {"command": command}, self.text(name))
            self.session.call("Bash", {"command": "grep -r run ."}, f"./{name}:1:{MARK}")
        elif way == "excluded":
            self.excluded.append(path)
        else:
            self.ignored.append(f"/{name}")

    def name_excluded_work(self):
        there = self.random.choice([str(self.private), f"~/{self.name}"])
        self.allowed.append(f"Bash(cat '{there}/{MARK}.txt')")
        note = f"The work in {there} is secret.\n\nIt is about {MARK}.\n"
        old_file(memory_folder(str(self.world.project)) / "deal.md", note)
        old_file(self.world.claude / "hooks/calls.log", f"cat {MARK}")
        return f"## {there}\n\nRun `pytest` for {MARK}.\n\n## Here\n\n- Keep it plain.\n"

    def forbid(self):
        rules = {"permissions": {"deny": self.denied, "allow": self.allowed}}
        old_file(self.world.project / ".claude/settings.local.json", json.dumps(rules))
        self.world.settings(f"exclude = {json.dumps(list(map(str, self.excluded)))}")


def all_that_is_shown(world):
    shown = [world.run(name, "--show-payload").stdout for name in ("report", "sweep")]
    world.run("rules", "--json")
    access = Access(load_settings(), str(world.project))
    with access.store() as db:
        shown += [advice.suggestions(db, access), advice.lessons(db, access)]
        shown += [advice.suggestion(db, access, item["id"]) for item in world.advice()]
        shown += [history.event(db, access, event.id) for event in world.events()]
    return str(shown)


@pytest.mark.parametrize("seed", range(8))
def test_nothing_excluded_denied_ignored_or_linked_is_stored_sent_or_served(world, seed):
    planter = Planter(world, seed)
    for name in planter.random.sample(AGENTS_OWN + OTHERS, 9):
        planter.plant(name)
    shared = f"@docs/imported.md\n@AGENTS.md\n\n{planter.name_excluded_work()}"
    real_project(world, {"CLAUDE.md": shared, ".gitignore": "\n".join(planter.ignored)})
    planter.forbid()
    world.habit(bare_pytest)
    world.save(planter.session.prompt("Thanks."))
    shown = all_that_is_shown(world)
    assert "uv run pytest" in shown
    assert re.findall(f".{{0,200}}{MARK}", shown) == []
    stored = (file for file in world.state.rglob("*") if file.is_file())
    assert [file.name for file in stored if MARK.encode() in file.read_bytes()] == []


def test_a_deny_rule_that_comes_later_clears_what_was_stored(world):
    old_file(world.project / "docs/private.md", TEXTS[".md"].format(MARK))
    old_file(world.project / "CLAUDE.md", "@docs/private.md\n")
    world.habit(bare_pytest)
    world.save(world.session(2).call("Bash", {"command": "cat docs/private.md"}, MARK))
    assert MARK in json.dumps(world.advice())
    rules = {"permissions": {"deny": ["Read(docs/private.md)"]}}
    old_file(world.project / ".claude/settings.json", json.dumps(rules))
    assert MARK not in all_that_is_shown(world)
    assert not any(MARK.encode() in file.read_bytes() for file in world.state.glob("counsel.db*"))
