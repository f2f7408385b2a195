"""Every surface serves the same lessons, in the words that are in force."""

import textwrap

from counsel.advice.lessons import lessons
from counsel.core.settings import Settings
from counsel.mcp import advice as tools
from counsel.mcp.access import Access
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.rule import Rule
from tests.support.fixes import applied, do, planted, real_project

SECTION = (
    "## Tests\n\n- First:\n  - this\n\n```bash\nmake new   # all of them\n```\n" + "So. " * 150
)


def served(world):
    rows = tools.lessons(world.store(), Access(Settings(), None))["lessons"]
    advice, markdown = [row["advice"] for row in rows], world.run("lessons").stdout
    assert advice == [item["advice"] for item in world.json("lessons")]
    assert all(textwrap.indent(each, "  ").lstrip() in markdown for each in advice)
    return advice


def edit(old, new):
    return Edit((Replacement("CLAUDE.md", old, new),))


def test_an_edit_is_served_whole_while_its_file_has_it(world):
    real_project(world, {"CLAUDE.md": "# Shop\n\n```bash\nmake old\n```\n"})
    planted(world, edit("```bash\nmake old\n```", SECTION.strip()))
    assert served(world) == []
    do(world, 1)
    assert served(world) == [f"In CLAUDE.md:\n\n{SECTION.strip()}"]
    applied(world, edit("make new ", "make newer "))
    assert served(world) == ["In CLAUDE.md:\n\n```bash\nmake newer   # all of them\n```"]


def test_new_words_are_served_once_they_are_written(world):
    applied(world, Rule("Be kind."))
    for text in ("Be brief.", "Be terse."):
        world.run("ledger", "edit", 1, "--text", text)
    assert served(world) == ["Be kind."]
    assert lessons(world.store())[0].as_json()["remedy"]["text"] == "Be kind."
    do(world, 1)
    assert served(world) == ["Be terse."]


def test_only_the_remedies_that_were_applied_teach(world):
    planted(world, Rule("Be kind."), Guard("No.", "wipe"))
    do(world, 1, "--stronger")
    planted(world, Rule("Migrate first."), Hint("no such table", "Migrate."))
    do(world, 2)
    do(world, 2, "--stronger")
    assert served(world) == ["Migrate first.\n\nAfter “no such table”: Migrate."]


def test_two_projects_with_one_name_are_told_apart(world):
    for name in ("work/api", "play/api", "blog"):
        planted(world, Rule(f"Mind {name}."), project=world.repository(name))
    said, listed = world.run("lessons").stdout, world.run("ledger").stdout
    for name in ("work/api", "play/api", "blog"):
        assert f"## {name}\n\n- Mind {name}." in said and f" {name} " in listed


def test_a_page_for_an_agent_ends_between_lessons(world):
    for letter in "abc":
        planted(world, Rule(letter * 3000))
    page = tools.lessons(world.store(), Access(Settings(), None))
    assert ([len(row["advice"]) for row in page["lessons"]], page["next_offset"]) == ([3000] * 2, 2)
