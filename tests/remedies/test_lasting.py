"""A fix lasts, leaves the user's own work alone, or is refused with the reason."""

import json
import os

import msgspec
import pytest

from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.store import ledger
from tests.support.fixes import applied, changed_in_git, do, planted, real_project, state
from tests.support.habits import files_in, old_file

GUIDE = "# Shop\n\n## Code\n\n- Prices are in `src/a.py`, beside the tax.\n"
BANNER = "<!-- Generated from docs/guide.md. DO NOT EDIT. -->\n"
SETTINGS = ".claude/settings.json"
MEND = Setting((Option("hook_matchers", SETTINGS),))
MOVE = Move("CLAUDE.md", "Code", "src")


def edit(old="src/a.py", new="src/b.py", file="CLAUDE.md"):
    return Edit((Replacement(file, old, new),))


def refusal(world, remedy, *options):
    number, before = planted(world, remedy), files_in(world.project)
    said = do(world, number, *options, exit=1).stderr
    assert files_in(world.project) == before
    return " ".join(said.split())


def group(matcher, command="lint", condition=""):
    handler = {"type": "command", "command": command} | ({"if": condition} if condition else {})
    return {"matcher": matcher, "hooks": [handler]}


def hooks(world, *groups, name=SETTINGS):
    """Sets them, if any are given, and returns those in the file."""
    if groups:
        old_file(world.project / name, json.dumps({"hooks": {"PreToolUse": groups}}, indent=2))
    return json.loads((world.project / name).read_text())["hooks"]["PreToolUse"]


def as_an_earlier_version_kept_it(world, number, **change):
    db = world.store()
    change |= {"path": str(world.project / change["path"]), "root": str(world.project)}
    ledger.rewrite_attempt(db, ledger.attempts(db, number)[-1].id, msgspec.json.encode([change]))
    db.put("upgrade_due", "1")


def test_a_read_only_file_is_refused_also_by_an_undo(world):
    (file := old_file(world.project / "CLAUDE.md", GUIDE)).chmod(0o444)
    assert "CLAUDE.md is read-only" in refusal(world, edit(), "--dry-run")
    file.chmod(0o644)
    do(world, 1)
    file.chmod(0o444)
    assert "read-only" in do(world, 1, "--undo", exit=1).stderr
    old_file(world.claude / "settings.json", "{}").chmod(0o444)
    assert "read-only" in world.run("hook", "install", exit=1).stderr


def test_a_hard_link_is_not_parted(world):
    os.link(old_file(world.project / "CLAUDE.md", GUIDE), world.project / "AGENTS.md")
    assert "has a hard link" in refusal(world, edit())


def test_a_file_in_utf_16_is_refused(world):
    (world.project / "CLAUDE.md").write_bytes(GUIDE.encode("utf-16"))
    assert "not UTF-8" in refusal(world, Rule("Be kind."), "--team")


def test_direction_marks_stay_and_no_hidden_character_is_added(world):
    file = old_file(world.project / "CLAUDE.md", line := "- הקוד \u200e`a.js`\u200f.")
    applied(world, edit(line, line.replace("a.js", "b\u202e.js")))
    assert file.read_text() == line.replace("a.js", "b.js")


def test_one_run_mends_two_names_in_a_line_and_either_can_be_undone(world):
    names = {f"src/{name}.js": f"{name}\n" * 20 for name in "xy"}
    real_project(world, names | {"CLAUDE.md": "- Code is in `src/x.js` and `src/y.js`.\n"})
    for name in names:
        world.git(world.project, "mv", name, name.replace(".js", "2.js"))
    world.commit(world.project)
    world.run("rules", "--fix", input="y\ny\n")
    assert [item["fix"] for item in world.json("ledger")] == ["applied"] * 2
    do(world, 1, "--undo")
    assert (world.project / "CLAUDE.md").read_text().count("2.js") == 1
    assert state(world, 2) == "applied"


@pytest.mark.parametrize("move_first", [False, True])
def test_a_correction_goes_with_its_section_whichever_is_undone(world, move_first):
    real_project(world, {"CLAUDE.md": GUIDE})
    moved = world.project / MOVE.destination
    for remedy in [MOVE, edit(file=MOVE.destination)] if move_first else [edit(), MOVE]:
        applied(world, remedy)
    assert (state(world, 1), state(world, 2)) == ("applied", "applied")
    do(world, 1, "--undo")
    if move_first:
        assert (world.project / "CLAUDE.md").read_text() == GUIDE.replace("a.py", "b.py")
    else:
        assert "src/a.py" in moved.read_text()
    do(world, 2, "--undo")
    assert changed_in_git(world) == ""


@pytest.mark.parametrize("remedy", [edit(), edit("", "- Be brief.")])
def test_undo_keeps_the_users_change_to_other_words_of_the_line(world, remedy):
    file = old_file(world.project / "CLAUDE.md", GUIDE)
    applied(world, remedy)
    file.write_text(file.read_text().replace("the tax", "the VAT"))
    assert state(world) == "applied"
    do(world, 1, "--undo")
    assert file.read_text() == GUIDE.replace("the tax", "the VAT")


def test_undo_does_not_take_a_similar_line_of_the_users_for_its_own(world):
    own = "- Prices are in `src/b.py`, beside the VAT.\n"
    file = old_file(world.project / "CLAUDE.md", GUIDE + own)
    applied(world, edit())
    file.write_text(own)
    assert "edited since" in do(world, 1, "--undo", exit=1).stderr


def test_an_edit_by_an_earlier_version_is_undone_from_under_a_new_one(world):
    file = old_file(world.project / "CLAUDE.md", mine := "one\r\ntwo and three\r\n")
    applied(world, edit("two", "2\n2b"))
    texts = {"original": "two and three", "corrected": "2\n2b and three"}
    as_an_earlier_version_kept_it(world, 1, type="Amendment", path="CLAUDE.md", line=2, **texts)
    applied(world, edit("three", "3"))
    do(world, 1, "--undo")
    assert file.read_bytes() == b"one\r\ntwo and 3\r\n"
    do(world, 2, "--undo")
    assert file.read_bytes().decode() == mine


def test_settings_that_an_earlier_version_laid_out_again_get_their_bytes_back(world):
    file = old_file(world.project / ".claude/settings.local.json", mine := '\ufeff{"a":[1.50]}')
    applied(world, Setting((Option("env", "CI=1"),)))
    file.write_text(json.dumps(json.loads(file.read_bytes()), indent=2) + "\n")
    do(world, 1, "--undo")
    assert file.read_text() == mine


def test_undo_keeps_the_layout_that_the_user_gave_their_settings_since(world):
    file = old_file(world.project / ".claude/settings.local.json", '{"a": 1.50, "b": [1,2]}')
    applied(world, Setting((Option("env", "CI=1"),)))
    assert file.read_text() == '{"a": 1.50, "b": [1,2], "env": {"CI": "1"}}'
    file.write_text(file.read_text().replace("[1,2]", "[ 1, 2 ]"))
    do(world, 1, "--undo")
    assert file.read_text() == '{"a": 1.50, "b": [ 1, 2 ]}'


@pytest.mark.parametrize(
    ("source", "banner", "others"),
    [
        ("docs/guide.md", BANNER, {"docs/copy.md": GUIDE}),
        ("docs/guide.md", "> This file is auto-generated.\n", {}),
        ("docs/guide.md", "", {".gitattributes": "CLAUDE.md linguist-generated\n"}),
        (".rulesync/rules/all.md", "", {"AGENTS.md": GUIDE}),
    ],
)
@pytest.mark.parametrize("remedy", [edit(), edit("", "- See `src/b.py`."), Rule("See `src/b.py`.")])
def test_a_generated_file_is_changed_with_its_source(world, source, banner, others, remedy):
    real_project(world, {"CLAUDE.md": banner + GUIDE, source: GUIDE} | others)
    said = " ".join(do(world, planted(world, remedy), "--team").stdout.split())
    assert "CLAUDE.md is generated" in said
    assert "src/b.py" in (text := (world.project / source).read_text())
    assert (world.project / "CLAUDE.md").read_text() == banner + text
    do(world, 1, "--undo")
    assert changed_in_git(world) == ""


@pytest.mark.parametrize("remedy", [edit(), Rule("Be kind."), MOVE])
def test_a_generated_file_with_no_source_in_sight_is_refused(world, remedy):
    real_project(world, {"CLAUDE.md": BANNER + GUIDE})
    assert "is generated (line 1 says so)" in refusal(world, remedy, "--team")


def test_only_the_generated_part_of_a_file_is_refused(world):
    part = "<!-- BEGIN GENERATED -->\nIt has `lib/`.\n<!-- END GENERATED -->\n"
    real_project(world, {"CLAUDE.md": f"Generated files: do not edit them.\n{part}{GUIDE}"})
    assert "is generated" in refusal(world, edit("lib/", "src/"))
    assert state(world, applied(world, edit())) == "applied"


def test_a_link_that_git_checked_out_as_text_is_never_written(world):
    (link := world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    real_project(world, {"AGENTS.md": GUIDE})
    link.unlink()
    world.git(world.project, "config", "core.symlinks", "false")
    world.git(world.project, "checkout", "CLAUDE.md")
    assert "checked out as text" in refusal(world, edit("", "@AGENTS.md"))
    assert "core.symlinks" in world.run("rules").stdout
    applied(world, Rule("Be kind."), "--team")
    assert changed_in_git(world) == "M AGENTS.md"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({".gitignore": ".claude/\n"}, "your team would lose"),
        ({"CLAUDE.md": f"{GUIDE}@src/a.py\n"}, "an import"),
        ({".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'}, "other agents"),
    ],
)
def test_a_section_is_not_moved_out_of_reach(world, files, why):
    real_project(world, {"CLAUDE.md": GUIDE} | files)
    assert why in refusal(world, MOVE)


def test_a_private_section_stays_out_of_git_and_a_rule_stays_where_it_loads(world):
    real_project(world, {"CLAUDE.md": GUIDE})
    applied(world, Rule("Be kind."), "--team")
    world.git(world.project, "rm", "-q", "--cached", "CLAUDE.md")
    real_project(world, {".gitignore": "CLAUDE.md\n"})
    applied(world, MOVE)
    assert changed_in_git(world) == ""
    assert "Be kind." in (world.project / "CLAUDE.md").read_text()


@pytest.mark.parametrize(
    ("dead", "matcher", "conditions"),
    [
        (group("Bash(make*)"), "Bash", ["Bash(make*)"]),
        (group("Bash(git push*)|Write"), "Bash|Write", ["Bash(git push*)", "Write"]),
        (group("Edit(*.{py,js})"), "Edit", ["Edit(*.py)", "Edit(*.js)"]),
        (group("Bash(git *)", condition="Bash(git push *)"), "Bash", ["Bash(git push *)"]),
    ],
)
def test_each_mended_handler_has_one_rule(world, dead, matcher, conditions):
    hooks(world, dead)
    world.run("rules", "--fix", input="y\n")
    (found,) = hooks(world)
    assert (found["matcher"], [each["if"] for each in found["hooks"]]) == (matcher, conditions)
    world.run("rules", "--check")
    do(world, 1, "--undo")
    assert hooks(world) == [dead]


@pytest.mark.parametrize(
    ("name", "matcher"), [(SETTINGS, "Bash(curl * | sh)"), (".codex/hooks.json", "Bash(git push*)")]
)
def test_a_hook_that_an_if_cannot_mend_is_reported_and_left_alone(world, name, matcher):
    hooks(world, group(matcher), name=name)
    assert "no fix" in world.run("rules", "--fix").stdout
    assert "matches nothing" in " ".join(world.run("rules", "--check", exit=1).stdout.split())


def test_a_hook_that_is_added_dead_later_is_mended_too(world):
    hooks(world, first := group("Bash(git push*)"))
    world.run("rules", "--fix", input="y\n")
    hooks(world, *hooks(world), second := group("Bash(git tag*)", "test"))
    world.run("rules", "--fix", input="y\n")
    world.run("rules", "--check")
    do(world, 1, "--undo")
    assert hooks(world) == [first, second]


@pytest.mark.parametrize("is_old", [False, True])
def test_undo_leaves_the_users_own_hooks_working(world, is_old):
    rule = "Bash(git commit *)"
    hooks(world, works := group("Bash", "scan", rule), dead := group(rule))
    applied(world, MEND)
    if is_old:
        change = {"type": "Rematch", "path": SETTINGS, "event": "PreToolUse", "rule": rule}
        as_an_earlier_version_kept_it(world, 1, **change)
    groups, added = hooks(world), group("Bash", "log")
    groups[1]["hooks"] += added["hooks"]
    hooks(world, *groups)
    do(world, 1, "--undo")
    assert hooks(world) == [works, dead, added]


def test_a_hook_that_an_earlier_version_left_dead_is_mended_and_undone(world):
    hooks(world, dead := group(rule := "Bash(git commit*)|Bash(git push*)"))
    applied(world, MEND)
    hooks(world, group("Bash", condition=rule))
    change = {"type": "Rematch", "path": SETTINGS, "event": "PreToolUse", "rule": rule}
    as_an_earlier_version_kept_it(world, 1, **change)
    world.run("rules", "--check", exit=1)
    do(world, 1)
    world.run("rules", "--check")
    do(world, 1, "--undo")
    assert hooks(world) == [dead]
