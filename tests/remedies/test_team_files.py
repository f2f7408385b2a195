"""Where a fix goes: for the team, for checkouts that come and go, and after a stronger one."""

import shutil

import pytest

from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.rule import Rule
from tests.support.fixes import (
    CLAUDE,
    CODEX,
    applied,
    changed_in_git,
    do,
    planted,
    real_project,
    state,
    users_files,
    worktree,
)
from tests.support.habits import old_file

GUIDE = "# Shop\n\n## Testing\n\nWe use pytest.\n\n## Licence\n\nMIT.\n"
GUARD, SHIP = Guard("Use pnpm.", "npm install"), Command("ship", "Ship it.", "Ship $ARGUMENTS.")


def headings_above(text, words):
    return [line for line in text.partition(words)[0].splitlines() if line.startswith("#")]


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2)])
@pytest.mark.parametrize("guide", [GUIDE, GUIDE.replace("\n", "\r\n"), GUIDE.strip()])
def test_a_rule_goes_under_a_heading_that_fits_or_one_of_its_own(world, guide, order):
    real_project(world, {"CLAUDE.md": guide})
    rules = {"Be kind.": "## Working rules", "Run tests with `uv run pytest`.": "## Testing"}
    rules["Keep the shop simple."] = "## Working rules"
    for rule in rules:
        applied(world, Rule(rule), "--team")
    text = (world.project / "CLAUDE.md").read_text()
    assert {rule: headings_above(text, rule)[-1] for rule in rules} == rules
    assert text.count("Working rules") == 1
    for number in order:
        do(world, number, "--undo")
    assert (world.project / "CLAUDE.md").read_bytes().decode() == guide


@pytest.mark.parametrize(
    ("files", "agent", "written"),
    [
        ({"CLAUDE.md": "A\n", "AGENTS.md": "B\n"}, CLAUDE, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "A\n"}, CODEX, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "B\n"}, CLAUDE, ["AGENTS.md"]),
        (
            {"CLAUDE.md": "A\n", "AGENTS.md": "B\n", ".gitignore": "AGENTS.md"},
            CLAUDE,
            ["CLAUDE.md"],
        ),
        ({".claude/claude.md": "A\n"}, CLAUDE, [".claude/claude.md"]),
    ],
)
def test_a_team_rule_is_read_once_by_every_agent_that_has_a_file(world, files, agent, written):
    real_project(world, files)
    applied(world, Rule("Be kind."), "--team", agents=[agent])
    assert sorted(changed_in_git(world).split()[1::2]) == written


def test_a_team_fix_reaches_an_agent_that_works_here_without_the_friction(world):
    real_project(world, {"AGENTS.md": "B\n"})
    world.save(world.session().prompt("Hello"))
    applied(world, SHIP, "--team", agents=[CODEX])
    assert ".claude/commands/ship.md" in changed_in_git(world)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1)])
@pytest.mark.parametrize(
    "rules", ["", ".claude/\n", ".claude\n", ".claude/*\n", ".*\n!.gitignore\n"]
)
@pytest.mark.parametrize("where", [".gitignore", ".git/info/exclude"])
def test_a_personal_fix_becomes_the_teams_whatever_git_ignores(world, where, rules, order):
    real_project(world)
    real_project(world, {where: rules, "README.md": ""})
    old_file(world.project / ".claude/plans/mine.md", "Mine.")
    was, untracked = users_files(world), changed_in_git(world).split()[1::2]
    for remedy in (GUARD, SHIP, Guard("No.", "wipe")):
        do(world, applied(world, remedy), "--team")
    seen = set(changed_in_git(world).split()[1::2]) - {".gitignore", *untracked}
    shared = {".claude/settings.json", ".codex/hooks.json"}
    shared |= {f".agent-hooks/{name}" for name in (".gitattributes", "fixes.py", "generated.py")}
    assert seen == {*shared, ".claude/commands/ship.md"}
    assert not list(world.state.glob("guards/*"))
    assert "already applied" in do(world, 1, "--team").stdout
    do(world, order[0], "--undo")
    assert shared <= set(changed_in_git(world).split())
    for number in order[1:]:
        assert state(world, number) == "applied"
        do(world, number, "--undo")
    assert users_files(world) == was


def test_an_ignored_file_with_the_persons_own_text_is_the_first_thing_said(world):
    real_project(world, {".gitignore": ".claude/\n"})
    old_file(world.project / ".claude/settings.json", '{"env": {"MINE": "1"}}')
    said = do(world, applied(world, GUARD), "--team", exit=1).stderr
    assert ("git ignores .claude/settings.json" in said, "--undo" in said) == (True, False)
    assert state(world) == "applied"


def test_undo_leaves_a_teammates_entry_running(world):
    real_project(world)
    applied(world, GUARD, "--team")
    script = world.project / ".agent-hooks/fixes.py"
    theirs = '{"kind": "guard", "id": "1", "matcher": {"commands": ["wipe"]}, "message": "No."},'
    script.write_text(script.read_text().replace("FIXES = [", f"FIXES = [{theirs}"))
    do(world, 1, "--undo")
    assert ("wipe" in script.read_text(), "Use pnpm" in script.read_text()) == (True, False)
    assert "fixes.py" in (world.project / ".claude/settings.json").read_text()


@pytest.mark.parametrize(
    ("agent", "file"),
    [(CLAUDE, ".claude/commands/ship.md"), (CODEX, ".agents/skills/ship/SKILL.md")],
)
def test_a_command_goes_in_the_users_folder_when_work_is_in_passing_worktrees(world, agent, file):
    real_project(world, {".claude/commands/a.md": "A", ".claude/skills/b/SKILL.md": "B"})
    for day in (1, 2, 3):
        world.save(world.session(day, folder := worktree(world, f"task-{day}")).prompt("Hello"))
        world.store()
        shutil.rmtree(folder)
    was = users_files(world)
    assert "come and go" in do(world, planted(world, SHIP, agents=[agent])).stdout
    assert "Ship it. (shop)" in (world.home / file).read_text()
    assert "already applied" in do(world, 1).stdout
    do(world, 1, "--undo")
    assert users_files(world) == was
    old_file(world.home / file, "Another project's.")
    do(world, 1)
    assert (world.project / file).exists()


def test_the_edit_is_still_offered_after_the_stronger_remedy_was_taken_first(world):
    real_project(world, {"CLAUDE.md": "Run `npm install`.\n"})
    number = planted(world, Edit((Replacement("CLAUDE.md", "npm", "pnpm"),)), GUARD)
    do(world, number, "--stronger")
    assert "+Run `pnpm install`." in do(world, number).stdout
    assert (world.state / "guards/1.guard.json").exists()
    assert "already applied" in do(world, number).stdout
    do(world, number, "--undo")
    assert (changed_in_git(world), state(world)) == ("", "applied")
