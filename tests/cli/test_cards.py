"""What a card shows, and that all of it fits a narrow screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.core.events import SHELL, Event
from counsel.core.wrapping import clipped, width_of, wrapped
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.setting import Option, Setting
from counsel.remedies.quotes import last_question, quote
from tests.support.fixes import planted
from tests.support.habits import bare_pytest

TEXT = st.text(" ab/-`.界", max_size=200)


def fix_of(world, remedy, *command):
    planted(world, remedy, status="pending")
    said = world.run(*command or ["review"]).stdout
    return [line.strip() for line in said.partition("Fix ")[2].splitlines()]


def test_an_edit_shows_its_first_removed_and_added_lines(world):
    new = "keep\n" + "\n".join(f"new {n}" for n in range(6))
    edit = Edit((Replacement("CLAUDE.md", "keep\nold", new),))
    assert fix_of(world, edit)[:7] == [
        "Edit the setup: CLAUDE.md",
        "- old",
        *(f"+ new {n}" for n in range(4)),
        "… 2 more lines added",
    ]
    assert "+ new 5" in world.run("ledger", "show", 1).stdout


def test_a_command_shows_its_name_its_hint_and_its_first_steps(world):
    steps = "\n\n".join(f"{n}. Step" for n in range(1, 6))
    assert fix_of(world, Command("ship", "Ship a branch.", steps, "[base]"))[:6] == [
        "Add a command: /ship [base]",
        "Ship a branch.",
        *(f"{n}. Step" for n in (1, 2, 3)),
        "… 2 more lines",
    ]


def test_several_sandbox_folders_share_a_sentence():
    setting = Setting(tuple(Option("writable", f"~/.cache/{name}") for name in "abc"))
    assert setting.described().startswith("Add `~/.cache/a`, `~/.cache/b` and `~/.cache/c` to ")


@pytest.mark.parametrize(
    ("command", "error", "shown"),
    [
        ("cd {root} && cat {root}/src/a.py", "no {home}/.rc", "cat src/a.py → no ~/.rc"),
        ("ls {root} {root}-old/a", "no", "ls . {root}-old/a → no"),
        ("git commit -F - <<'EOF'\nA story\nEOF", "hook", "git commit -F - <<EOF … → hook"),
        ('git commit -m "Fix it\n\nA story" && ls', "hook", 'git commit -m "Fix it…" && ls → hook'),
        (
            "cat a b c d e f; " * 9 + "go test ./... 2>&1 | tail -5",
            "bind",
            "… go test ./... → bind",
        ),
        ("go vet; " * 15 + "ls x*.go; pwd", "no match: x*.go", "… ls x*.go … → no match: x*.go"),
    ],
)
def test_a_quote_is_the_telling_part_with_short_paths(world, command, error, shown):
    places = {"root": world.project, "home": world.home}
    call = Event("s", "call", 0, command.format(**places), SHELL, cwd=f"{world.project}/src")
    call.outcome, call.error = "failed", error.format(**places)
    assert quote(call) == shown.format(**places)


def test_a_long_prompt_is_quoted_from_the_sentence_on_the_subject():
    prompt = Event("s", "prompt", 0, "The cart total is wrong. " * 8 + "Use agent teams for it.")
    assert quote(prompt, subject="You ask for agent teams.") == "… Use agent teams for it."
    assert quote(prompt, subject="You paste logs.").startswith("The cart")


def test_only_a_closing_question_explains_a_bare_answer():
    assert last_question(Event("s", "reply", 0, "Done. **Shall I push?**")) == "Shall I push?"
    assert last_question(Event("s", "reply", 0, "Why? It was stale. I fixed it.")) == ""


@given(TEXT, st.integers(8, 40))
def test_wrapping_fits_and_loses_nothing(text, room):
    lines = wrapped(text, room, "  ")
    assert max(map(width_of, lines)) <= room
    assert "".join("".join(lines).split()) == "".join(text.split())


def test_words_paths_and_hints_are_broken_only_at_a_joint():
    assert wrapped("see /very/long/path/name.py", 16) == ["see /very/long/", "path/name.py"]
    assert wrapped("to undo it: counsel do 3 --undo", 24) == ["to undo it:", "counsel do 3 --undo"]
    assert clipped("Round the totals correctly", 22) == "Round the totals…"


def test_nothing_overflows_at_80_columns(world, monkeypatch):
    world.habit(lambda session: bare_pytest(session.prompt("Run " + "a/long/path/" * 20)))
    monkeypatch.setenv("COLUMNS", "80")
    commands = """report; ledger; ledger show 1; do 1 --dry-run; accept 1; do 1; report; ledger;
        setup; uninstall --dry-run; ; sessions; usage; limits; standup; compare; recall;
        search long; blame a.py; log; status; hook status; --help"""
    for command in commands.split(";"):
        done = world.run(*command.split(), input="y\n" * 4)
        # A folder to be pasted is never broken.
        wide = [line for line in done.output.splitlines() if len(line) > 80 and " cd /" not in line]
        assert wide == [], command


def test_a_commands_opening_words_are_shown_once(world):
    command = Command("review", "Read the review comments…", "Read the review comments on it.", "")
    assert " ".join(fix_of(world, command)).count("Read the review comments") == 1
