"""Every kind of remedy is previewed, applied and undone exactly, for each agent and audience."""

import json
import tomllib

import pytest

from counsel.remedies.files.scripts import GENERATED
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.install import Install
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.remedies.kinds.subagent import Subagent
from counsel.remedies.registry import KINDS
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
)
from tests.support.habits import old_file

TOKEN = "ghp_" + "Zq8Xw3Lm9Rt2Vb7Nk4Hs6Jd1Fp5Gc0YaUe3T"
DEAD_HOOK = {"matcher": "Bash(git commit*)", "hooks": [{"type": "command", "command": "make"}]}
TEAM_FILES = {
    "AGENTS.md": "# Shop\r\n\r\n- Run `make check`.\r\n",
    ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [DEAD_HOOK]}}),
}
BOTH = (CLAUDE, CODEX)


def setting(name, value=""):
    return Setting((Option(name, value),))


def edit(old, new, file="AGENTS.md"):
    return Edit((Replacement(file, old, new),))


# Each with its agents, and whom it can be written for.
REMEDIES = {
    "edit": (edit("make check", "make verify"), BOTH, "team's own file"),
    "append": (edit("", "- Be brief."), BOTH, "team's own file"),
    "hook_matchers": (
        setting("hook_matchers", ".claude/settings.json"),
        [CLAUDE],
        "team's own file",
    ),
    "env": (setting("env", "CI=1"), [CLAUDE], "either"),
    "allow": (setting("allow", "make test"), [CLAUDE], "either"),
    "ask": (setting("ask", "git push -f"), [CLAUDE], "either"),
    "deny_read": (setting("deny_read", ".env"), [CLAUDE], "either"),
    "writable": (setting("writable", "~/.cache/uv"), [CODEX], "either"),
    "network": (setting("network"), [CODEX], "either"),
    "command": (Command("ship", "Ship it.", "Ship $ARGUMENTS.", "[branch]"), BOTH, "either"),
    "rule": (Rule("Be brief."), BOTH, "either"),
    "subagent": (Subagent("verifier", "Use when done.", "Check it."), [CLAUDE], "either"),
    "hint": (Hint("no such table", "Migrate first."), BOTH, "either"),
    "guard": (Guard("Use pnpm.", "npm install"), BOTH, "either"),
    "edit guard": (Guard("It is generated.", path="gen/**"), BOTH, "either"),
    "after_edit": (Hook("after_edit", "black {file}", ("*.py",)), BOTH, "either"),
    "new_worktree": (Hook("new_worktree", "npm ci", absent="node_modules"), BOTH, "either"),
    "before_stop": (Hook("before_stop", "make test"), BOTH, "either"),
    "before_commit": (Hook("before_commit", "make test"), BOTH, "either"),
    "before_push": (Hook("before_push", "make test"), BOTH, "either"),
}
CASES = [(name, agent) for name, (_, agents, _) in REMEDIES.items() for agent in agents]


@pytest.fixture(autouse=True)
def project(world, monkeypatch):
    monkeypatch.delenv("COLUMNS")  # A preview is wrapped only for a screen.
    real_project(world, TEAM_FILES)
    old_file(world.home / ".codex/hooks.json", '{ "hooks": {} }')


def test_no_kind_is_left_out_of_these_tests():
    tested_apart = {Install, Repair, Move}
    assert {type(remedy) for remedy, *_ in REMEDIES.values()} | tested_apart == set(KINDS)


@pytest.mark.parametrize(("name", "agent"), CASES)
def test_it_is_previewed_applied_and_undone_to_the_byte(world, name, agent):
    remedy, _, audience = REMEDIES[name]
    number, before = planted(world, remedy, agents=[agent]), users_files(world)
    for team in (False, True):
        options = ["--team"] if team else []
        preview = do(world, number, "--dry-run", "--full", *options).stdout.splitlines()
        assert users_files(world) == before
        do(world, number, *options)
        written = {p: data for p, data in users_files(world).items() if data != before.get(p)}
        for path, data in written.items():
            data = data.partition(GENERATED.encode())[0]
            new = set(data.decode().splitlines()) - set(before.get(path, b"").decode().splitlines())
            assert {f"+{line}" for line in new} <= set(preview)
        assert written
        assert state(world) == "applied"
        assert bool(changed_in_git(world)) == (team or audience == "team's own file")
        if team:
            assert all(path.is_relative_to(world.project) for path in written)
            assert not any(str(world.root).encode() in data for data in written.values())
        assert "already applied" in do(world, number, *options).stdout
        do(world, number, "--undo")
        assert (users_files(world), state(world)) == (before, "undone")


@pytest.mark.parametrize("options", [[], ["--team"]])
@pytest.mark.parametrize("backwards", [False, True])
def test_all_of_them_stand_together_and_go_in_either_order(world, backwards, options):
    before = users_files(world)
    chosen = (each for name, each in REMEDIES.items() if name != "append")
    numbers = [applied(world, remedy, *options, agents=agents) for remedy, agents, _ in chosen]
    for gone, number in enumerate(numbers[::-1] if backwards else numbers):
        states = [item["fix"] for item in world.json("ledger")]
        assert (states.count("applied"), states.count("undone")) == (len(numbers) - gone, gone)
        do(world, number, "--undo")
    assert users_files(world) == before


@pytest.mark.parametrize("name", ["rule", "command", "env", "hint", "writable", "subagent"])
def test_a_fix_for_every_project_goes_in_the_users_own_folders(world, name):
    remedy, agents, _ = REMEDIES[name]
    before = users_files(world)
    number = planted(world, remedy, agents=agents, project="")
    assert "all of your projects" in do(world, number, "--team", exit=1).stderr
    do(world, number)
    written = [path for path, data in users_files(world).items() if data != before.get(path)]
    assert written
    assert not any(path.is_relative_to(world.project) for path in written)
    do(world, number, "--undo")
    assert users_files(world) == before


@pytest.mark.parametrize("name", ["rule", "allow"])
def test_a_personal_fix_can_be_handed_to_the_team(world, name):
    before = users_files(world)
    do(world, number := applied(world, REMEDIES[name][0]), "--team")
    assert users_files(world).keys() == before.keys()
    assert changed_in_git(world)
    do(world, number, "--undo")
    assert users_files(world) == before


def test_a_private_file_is_not_passed_off_as_the_teams(world):
    old_file(world.project / "CLAUDE.local.md", "Mine.\n")
    number = planted(world, edit("Mine.", "Ours.", "CLAUDE.local.md"))
    assert "your own file" in do(world, number, "--team", exit=1).stderr


def test_what_the_team_gets_has_no_path_of_this_persons(world):
    applied(world, Rule(f"Run `{world.project}/bin/t`, not `{world.project}-old/t`."), "--team")
    assert f"`./bin/t`, not `{world.project}-old/t`" in (world.project / "AGENTS.md").read_text()
    python = f"{world.home}/venvs/fig/bin/python"
    for remedy, options in [(Rule(f"Use `{python}`."), ["--team"]), (edit("make", python), [])]:
        said = do(world, planted(world, remedy), *options, exit=1).stderr
        assert f"{python}, which your team does not have" in said


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [("AGENTS.override.md", "x", "in place of"), ("AGENTS.md", "x" * 33_000, "first 32 KB")],
    ids=["an override", "the size cap"],
)
def test_a_team_rule_is_not_put_where_codex_would_miss_it(world, name, text, why):
    (world.project / name).write_text(text)
    number = planted(world, Rule("Be brief."), agents=[CODEX])
    assert why in do(world, number, "--team", exit=1).stderr


def test_personal_rules_stop_short_of_what_the_client_would_cut_off(world):
    applied(world, Rule("Be brief. " * 500))
    assert "be cut off" in do(world, planted(world, Rule("Be kind. " * 500)), exit=1).stderr


def test_a_file_that_git_tracks_is_avoided_or_else_is_said_to_be_the_teams(world):
    real_project(world, {".codex/config.toml": "", ".claude/settings.local.json": "{}"})
    number = planted(world, setting("network"), agents=[CODEX])
    assert "cannot be personal. Your team gets it" in do(world, number, "--dry-run").stdout
    applied(world, Rule("Be brief."))
    assert changed_in_git(world) == ""
    assert "SubagentStart" in (world.claude / "settings.json").read_text()


@pytest.mark.parametrize(
    "mine", ["# mine\r\nmodel = 'x'", "\ufeff[sandbox_workspace_write]\n# a\n"]
)
def test_codexs_settings_keep_their_layout_and_a_comment_that_is_added_later(world, mine):
    file = old_file(world.project / ".codex/config.toml", mine)
    number = applied(world, setting("network"), agents=[CODEX])
    settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    assert settings["sandbox_workspace_write"] == {"network_access": True}
    assert file.read_bytes().decode().startswith(mine)
    do(world, number, "--undo")
    assert file.read_bytes().decode() == mine
    do(world, number)
    file.write_bytes(file.read_bytes() + b"\n# later\n")
    do(world, number, "--undo")
    assert "# later" in file.read_text()
    assert "network_access" not in file.read_text()


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
@pytest.mark.parametrize(("old", "new"), [("one", "1"), ("two", "2\n2b"), ("two", ""), ("", "3")])
def test_an_edit_is_undone_however_its_file_was_saved(world, start, end, old, new):
    file = old_file(world.project / "CLAUDE.md", mine := f"{start}one{end or chr(10)}two{end}")
    number = applied(world, edit(old, new, "CLAUDE.md"))
    wanted = "one\ntwo".replace(old, new) if old else f"one two {new}"
    assert file.read_text(encoding="utf-8-sig").split() == wanted.split()
    assert state(world) == "applied"
    do(world, number, "--undo")
    assert file.read_bytes().decode() == mine


def test_an_edited_line_keeps_its_secret_and_the_store_never_has_it(world):
    file = old_file(world.project / "CLAUDE.local.md", f"Run `rspec` with GH={TOKEN} set.\n")
    number = planted(world, edit("`rspec`", "`bin/rspec`", "CLAUDE.local.md"))
    said = do(world, number, "--dry-run").stdout + do(world, number).stdout
    assert file.read_text() == f"Run `bin/rspec` with GH={TOKEN} set.\n"
    do(world, number, "--undo")
    assert file.read_text() == f"Run `rspec` with GH={TOKEN} set.\n"
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert TOKEN not in said + stored.decode(errors="replace")


def test_a_command_that_its_owner_improved_is_in_force_and_is_not_taken_away(world):
    number = applied(world, REMEDIES["command"][0])
    file = world.project / ".claude/commands/ship.md"
    file.write_text(file.read_text() + "Then tell me.\n")
    assert state(world) == "applied"
    assert "edited since" in do(world, number, "--undo", exit=1).stderr


def test_an_agent_with_no_file_for_it_gets_text_to_paste(world):
    number = planted(world, REMEDIES["subagent"][0], agents=[CODEX])
    assert "has no file for this" in do(world, number, "--dry-run").stdout
