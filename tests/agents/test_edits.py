"""What is kept of an edit, and of a call that never ran."""

import pytest

from counsel.agents.cursor.spool import call_of
from counsel.agents.diffs import MOST_CHARACTERS, diff_of
from tests.support.rollouts import Rollout

OLD, NEW = "def total():\n    return 1\n", "def total():\n    return 2\n"
CHANGE = "-    return 1\n+    return 2"
HUNK = "@@ def total():\n def total():\n-    return 1\n+    return 2\n"
PATCH = f"*** Begin Patch\n*** Update File: cart.py\n{HUNK}*** End Patch"


def only_call(world):
    (call,) = [event for event in world.events() if event.kind == "call"]
    return call


@pytest.mark.parametrize(
    ("tool", "given", "diff"),
    [
        ("Edit", {"old_string": OLD, "new_string": NEW}, CHANGE),
        ("Edit", {"old_string": "a\nb", "new_string": "b\na"}, "+b\n-b"),
        ("MultiEdit", {"edits": [{"old_string": "a", "new_string": "b"}] * 2}, "-a\n+b\n-a\n+b"),
        ("Write", {"content": "a\nb\n"}, "+a\n+b"),
        ("NotebookEdit", {"new_source": "a"}, "+a"),
    ],
)
def test_an_edit_keeps_its_changed_lines(world, tool, given, diff):
    world.save(world.session().call(tool, {"file_path": "cart.py"} | given))
    assert only_call(world).diff == diff


def test_a_write_over_a_file_keeps_what_it_replaced(world):
    result = {"structuredPatch": [{"lines": HUNK.splitlines()[1:]}]}
    given = {"file_path": "cart.py", "content": NEW}
    world.save(world.session().call("Write", given, toolUseResult=result))
    assert only_call(world).diff == CHANGE


def test_a_codex_patch_keeps_its_changed_lines(world):
    Rollout(world).call("apply_patch", PATCH, "Success.").save()
    assert only_call(world).diff == CHANGE


def test_a_patch_that_a_script_computed_keeps_them_too(world):
    changes = {"/shop/cart.py": {"type": "update", "unified_diff": f"--- a\n+++ b\n{HUNK}"}}
    item = {"type": "FileChange", "id": "exec-1", "status": "declined", "changes": changes}
    Rollout(world).event("item_completed", item=item).save()
    assert (only_call(world).outcome, only_call(world).diff) == ("rejected", CHANGE)


def test_cursors_edits_keep_their_changed_lines():
    replaced = call_of("StrReplace", {"path": "a.py", "old_string": OLD, "new_string": NEW})
    assert replaced.details["diff"] == call_of("ApplyPatch", PATCH).details["diff"] == CHANGE
    assert call_of("Write", {"path": "a.py", "contents": "a"}).details["diff"] == "+a"


def test_a_secret_is_redacted_though_the_line_that_names_it_is_unchanged():
    named = "- name: DB_PASSWORD\n  value: "
    assert "Tr7uB4" not in diff_of([(f"{named}$PASSWORD", f"{named}Tr7uB4dor3xQz9Lk")])


def test_a_long_edit_is_bounded_and_shows_both_sides():
    old, new = ("\n".join(f"{word} {n}" * 3 for n in range(9000)) for word in ("old", "new"))
    diff = diff_of([(old, new)])
    assert len(diff) <= MOST_CHARACTERS
    assert {line[0] for line in diff.splitlines()} == set("-+…")


@pytest.mark.parametrize(
    ("tool", "given", "kept"),
    [
        ("Agent", {"description": "Tidy", "prompt": "Drop the table"}, "Drop the table"),
        ("Skill", {"skill": "deploy", "args": "production"}, "production"),
        ("Monitor", {"description": "Watch", "command": "tail -f x"}, "tail -f x"),
        ("mcp__chat__post", {"body": "word " * 900, "channel": "general"}, "general"),
        ("PowerShell", {"description": "Clean", "command": "rm -r build"}, "rm -r build"),
    ],
)
def test_a_refused_call_keeps_its_arguments(world, tool, given, kept):
    world.save(world.session().call(tool, given, "User rejected this.", failed=True))
    assert only_call(world).outcome == "rejected"
    assert kept in only_call(world).text


def test_a_command_started_in_the_background_is_marked(world):
    world.save(world.session().call("Bash", {"command": "npm start", "run_in_background": True}))
    assert only_call(world).has("background")


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("save a b log", "a b save done", "-save -log +save +done"),
        ("a b c lock", "lock a b c", "+lock -lock"),
        ("x a x b", "x a b", "-x"),
        ("a b", "a b", ""),
    ],
)
def test_a_line_that_moved_is_shown_where_it_left_and_where_it_came(old, new, diff):
    assert diff_of([(old.replace(" ", "\n"), new.replace(" ", "\n"))]).split() == diff.split()
