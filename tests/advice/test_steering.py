"""The person steers: rewording, adding, putting off, and going through what is pending."""

import os
import select
import subprocess

import pytest

from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from tests.support.fixes import do, fire, is_denied, planted, users_files
from tests.support.habits import accepted, bare_pytest, old_file

MINE = "Tests run through `uv run pytest`."


def statuses(world):
    return [(item["status"], item["fix"]) for item in world.json("ledger")]


def told(world):
    return fire(world, "SessionStart")["hookSpecificOutput"]["additionalContext"]


def pending(world, how_many):
    for number in range(how_many):
        planted(world, Rule(f"Rule {'ABCDEF'[number]}."), status="pending")


def test_new_words_outlast_a_sweep_and_are_what_is_applied_served_and_undone(world):
    world.habit(bare_pytest)
    world.advice()
    world.run("ledger", "edit", 1, "--text", MINE)
    world.habit(bare_pytest, [4])
    assert world.advice()[0]["remedy"]["text"] == MINE
    world.run("ledger", "accept", 1)
    before = users_files(world)
    do(world, 1)
    assert MINE in told(world)
    assert MINE in world.run("lessons").stdout
    do(world, 1, "--undo")
    assert users_files(world) == before


@pytest.mark.parametrize("options", [[], ["--team"]])
def test_rewording_what_is_applied_replaces_it_in_the_same_place(world, options):
    number = accepted(world)
    before = users_files(world)
    do(world, number, *options)
    files = users_files(world).keys()
    assert "counsel do 1" in world.run("ledger", "edit", number, "--text", MINE).stdout
    do(world, number)
    written = b"".join(data for path, data in users_files(world).items() if path not in before)
    assert (MINE.encode() in written, b"never `pytest`" in written) == (True, False)
    assert users_files(world).keys() == files
    do(world, number, "--undo")
    assert users_files(world) == before


def test_an_editor_is_given_the_words_and_may_save_them_in_its_own_way(world, monkeypatch):
    planted(world, Command("ship", "Ship it.", "Push."))
    world.program("ed-it", r"""printf '\357\273\277%s\r\nThen rest.\r\n' "$(cat "$1")" > "$1" """)
    monkeypatch.setenv("EDITOR", "ed-it")
    assert world.json("ledger", "edit", 1)["remedy"]["text"].endswith("\nPush.\nThen rest.")
    monkeypatch.setenv("EDITOR", "true")
    assert "Nothing was changed" in world.run("ledger", "edit", 1).stdout
    monkeypatch.setenv("EDITOR", "false")
    assert "--text" in world.run("ledger", "edit", 1, exit=1).stderr
    world.program("ed-it", r"""printf 'Caf\351' > "$1" """)
    monkeypatch.setenv("EDITOR", "ed-it")
    assert "UTF-8" in world.run("ledger", "edit", 1, exit=1).stderr


def test_words_that_cannot_be_used_are_refused(world):
    old_file(world.project / "CLAUDE.md", "Old.\n")
    planted(world, Guard("No.", "wipe"))
    planted(world, Setting((Option("env", "A=1"),)))
    do(world, planted(world, Edit((Replacement("CLAUDE.md", "Old.", "New."),))))
    before = world.json("ledger")
    for number, text, why in [
        (1, " ", "from 1 to"),
        (1, "x" * 10_001, "from 1 to"),
        (1, "Use ghp_" + "Zq8Xw3Lm9Rt2Vb7Nk4Hs6Jd1Fp5Gc0YaUe3T", "a secret"),
        (2, "Other.", "no words to change"),
        (3, "Other.", "counsel do 3 --undo"),
    ]:
        assert why in world.run("ledger", "edit", number, "--text", text, exit=1).stderr
    assert world.json("ledger") == before


def test_a_rule_of_ones_own_is_backtested_enforced_and_measured(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01")
    world.habit(lambda s: s.run("git push -f"), range(1, 11))
    item = world.json("ledger", "add", "Never run `git push --force`.")
    assert (item["source"], item["status"], item["sessions"]) == ("user", "accepted", 10)
    assert item["stronger"]["backtest"]["caught"] == 10
    assert (
        "already suggestion 1" in world.run("ledger", "add", item["remedy"]["text"], exit=1).stderr
    )
    do(world, 1)
    do(world, 1, "--stronger")
    assert "git push --force" in told(world)
    assert is_denied(world, "git push -f")
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-22")
    for command, status in [("ls", "accepted"), ("git push", "adopted")]:
        world.habit(lambda s, command=command: s.run(command), range(1, 21))
        world.advice()
        assert statuses(world) == [(status, "applied")]


def test_a_rule_that_cannot_be_counted_says_so_and_gets_no_verdict(world):
    assert "will not be measured" in world.run("ledger", "add", "Be", "brief.").stdout
    assert "measures" not in do(world, 1).stdout
    world.advice()
    assert [(item["fix"], item["verdict"]) for item in world.json("ledger")] == [("applied", None)]
    assert world.json("ledger", "add", "--everywhere", "Be kind.")["project"] == ""


def test_a_snoozed_suggestion_is_hidden_everywhere_until_its_day(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-01")
    world.run("hook", "install")
    world.habit(bare_pytest)
    world.advice()
    world.run("ledger", "snooze", 1, "--days", 3)
    world.habit(bare_pytest, [4])
    assert (world.advice(), fire(world, "SessionStart")) == ([], None)
    assert "pending" not in world.run("state", "--line").stdout
    assert "Nothing is pending" in world.run("review").stdout
    assert "snoozed to 2027-03-04" in world.run("ledger").stdout
    monkeypatch.setenv("COUNSEL_NOW", "2027-03-04T01:00")
    assert [item["id"] for item in world.advice()] == [1]
    world.run("ledger", "snooze", 1, "--days", 0, exit=2)


def test_several_are_decided_together_or_not_at_all(world):
    pending(world, 3)
    world.run("ledger", "accept", 1, 9, exit=1)
    assert {status for status, _ in statuses(world)} == {"pending"}
    world.run("ledger", "accept", "#1,", 2)
    assert [s["reason"] for s in world.json("ledger", "dismiss", 2, 3, "--reason", "No.")] == [
        "No."
    ] * 2
    assert [status for status, _ in statuses(world)] == ["accepted", "dismissed", "dismissed"]


def test_review_takes_one_key_for_each(world, monkeypatch):
    pending(world, 6)
    world.program("ed-it", 'echo Mine. > "$1"')
    monkeypatch.setenv("EDITOR", "ed-it")
    keys = ["v", "?", "e", "a", "y", "a", "n", "n", "s", "d", "Too fussy.", "q"]
    said = world.run("review", input="\n".join(keys)).stdout
    assert "WRITE: Add a rule\nRule A." in said
    assert said.endswith("3 suggestions still pending.\n")
    items = world.json("ledger")
    assert statuses(world)[:2] == [("accepted", "applied"), ("pending", "not applied")]
    assert items[2]["snoozed_until"]
    assert (items[3]["status"], items[3]["reason"]) == ("dismissed", "Too fussy.")
    assert told(world).endswith("- Mine.")


def test_at_a_terminal_review_needs_no_enter(world):
    pty = pytest.importorskip("pty", reason="Windows has no PTY")
    pending(world, 1)
    ours, theirs = pty.openpty()
    process = world.spawn("review", stdin=theirs, stderr=subprocess.PIPE)
    while process.stderr.read(1) != "q":
        assert process.poll() is None
    # A key that is typed before the terminal is switched to single keys is thrown away.
    while process.poll() is None:
        os.write(ours, b"s")
        select.select([process.stdout], [], [], 0.1)
    assert "hidden for 7 days" in process.communicate()[0]
    for end in (ours, theirs):
        os.close(end)
