"""What a person is shown before a yes, and what they are offered afterwards."""

import pytest

from counsel.advice import ledger
from counsel.advice.phrases import next_command
from counsel.cli.slash import answer
from counsel.core import clock
from counsel.core.suggestions import Period, Verdict
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.store import ledger as stored
from tests.support.fixes import CLAUDE, CODEX, applied, do, is_denied, planted, real_project
from tests.support.habits import old_file

EDIT = Edit((Replacement("CLAUDE.md", "Run `make old`.", "Run `make new`."),))
GUARD = Guard("Use make new.", "make old")


@pytest.fixture(autouse=True)
def project(world):
    real_project(world, {"CLAUDE.md": "Run `make old`.\n"})


def change(world, **fields):
    item = ledger.find(db := world.store(), 1)
    for name, value in fields.items():
        setattr(item, name, value)
    stored.save(db, item)


def next_step(world):
    return next_command(ledger.find(world.store(), 1))


def slash(world, typed):
    payload = {"command_name": "counsel", "command_args": typed, "cwd": str(world.project)}
    return answer(payload)["reason"]


def test_a_rule_is_previewed_in_a_few_lines_and_our_json_only_on_request(world):
    old_file(world.project / ".claude/settings.local.json", '{"model": "mine"}')
    planted(world, Rule("Be kind."), agents=[CLAUDE, CODEX])
    said = do(world, 1, "--dry-run").stdout
    assert len(said.splitlines()) <= 10 and "{" not in said
    assert all(file in said for file in ("settings.local.json", "hooks.json", "info/exclude"))
    assert "{" not in slash(world, "apply 1")
    assert '"message": "Be kind."' in do(world, 1, "--dry-run", "--full").stdout
    assert '"message": "Be kind."' in slash(world, "apply 1 full")
    do(world, 1)
    said = do(world, 1, "--undo", "--dry-run").stdout
    assert "This goes: Be kind." in said and "{" not in said


def test_a_setting_is_the_persons_own_and_so_is_shown_exactly(world):
    applied(world, Rule("Be kind."))
    number = planted(world, Setting((Option("allow", "make test"),)))
    assert '+      "Bash(make test *)"' in do(world, number, "--dry-run").stdout


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ("before_stop", "gives up until the files change"),
        ("before_push", "never gives up"),
        ("after_edit", "ended after a minute"),
        ("new_worktree", "ended after 10 minutes"),
    ],
)
def test_a_hook_says_what_it_runs_and_when_it_gives_up(world, when, words):
    planted(world, Hook(when, "make test", ("*.py",), "deps"))
    said = do(world, 1, "--dry-run").stdout
    assert all(each in said for each in ("run `make test`", words, "It runs only in"))


def test_the_edit_is_still_offered_after_the_guard_and_restarts_nothing(world):
    planted(world, EDIT, GUARD, status="pending")
    assert "milder remedy is not applied" in do(world, 1, "--stronger").stdout
    change(world, status="adopted")
    assert next_step(world) == "counsel do 1"
    assert "+ Run `make new`." in slash(world, "1")
    assert world.json("ledger")[0]["milder"]["kind"] == "edit"
    assert "+Run `make new`." in do(world, 1).stdout
    (item,) = world.json("ledger")
    assert (item["status"], item["milder"], next_step(world)) == ("adopted", None, "")
    assert is_denied(world, "make old")
    for _ in range(2):
        do(world, 1, "--undo")
    assert (world.project / "CLAUDE.md").read_text() == "Run `make old`.\n"


def test_an_edit_that_the_person_made_is_offered_until_they_say_so(world):
    planted(world, EDIT, GUARD)
    do(world, 1, "--stronger")
    (world.project / "CLAUDE.md").write_text("Run `make newer`.\n")
    assert "counsel ledger done 1" in do(world, 1, exit=1).stderr
    world.run("ledger", "done", 1)
    assert next_step(world) == ""


def test_a_milder_remedy_that_was_tried_and_taken_out_is_not_offered_again(world):
    planted(world, EDIT, GUARD)
    for options in ([], ["--undo"], ["--stronger"]):
        do(world, 1, *options)
    assert next_step(world) == ""


@pytest.mark.parametrize("status", ["lapsed", "adopted"])
@pytest.mark.parametrize("remedy", [EDIT, Repair("Mend `a.py`.")], ids=["written", "by hand"])
def test_a_fix_that_has_not_held_leads_to_a_sweep_and_then_to_the_new_remedy(world, status, remedy):
    planted(world, remedy)
    do(world, 1) if remedy is EDIT else world.run("ledger", "done", 1)
    verdict = Verdict(status, clock.now(), Period(), Period(), relapsed=status == "adopted")
    change(world, status=status, verdict=verdict)
    assert next_step(world).startswith("counsel sweep")
    assert "#1 has not held" in slash(world, "") and "counsel sweep" in slash(world, "1")
    change(world, remedies=[remedy.offer(), GUARD.offer()])
    assert next_step(world).startswith("counsel do 1 --stronger")
    assert "Stronger  Add a guard" in slash(world, "1")
    assert "WRITE: Add a guard" in slash(world, "apply 1")
    do(world, 1, "--stronger")
    (item,) = world.json("ledger")
    assert (item["status"], item["verdict"], next_step(world)) == ("accepted", None, "")
