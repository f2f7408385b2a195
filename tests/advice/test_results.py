"""The score: what each fix has saved and costs, and when that is said."""

import shutil

import pytest
from freezegun import freeze_time

from counsel.core import clock as time
from counsel.core.guards import record_catch
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.rule import Rule
from tests.support.fixes import applied, do
from tests.support.habits import accepted, bare_pytest, old_file, proper_pytest
from tests.support.outcomes import chore, commanded, row, ruled

RELEASE = Command("release", "Make a release.", "Bump, write the changelog, and tag.")


@pytest.fixture
def clock():
    with freeze_time("2027-03-01") as frozen:
        yield frozen


def other_work(session):
    return session.prompt("restyle the page").run("make html")


def test_an_adopted_fix_saves_what_was_due_less_what_happened(world, clock):
    ruled(world)
    assert (row(world)["verdict"], row(world)["saved"]) == ("too early", None)
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, [*range(1, 21)] * 3)
    world.habit(bare_pytest, [4])
    found = row(world)
    # 10 in 30 commands before, and 62 commands since.
    assert (found["verdict"], found["basis"]["observed"]) == ("adopted", 1)
    assert found["basis"]["expected"] == pytest.approx(62 / 3)
    assert (found["saved"]["calls"], found["saved"]["turns"]) == (20, 0)
    assert world.json("results")["saved"] == found["saved"]
    said = world.run("results").stdout
    assert all(part in said for part in ("an estimated 20 calls", "10 of 20", "1 of 61", "│"))


@pytest.mark.parametrize("script", [bare_pytest, other_work], ids=["lapsed", "no occasion"])
def test_no_other_verdict_claims_a_saving(world, clock, script):
    ruled(world)
    clock.move_to("2027-03-22")
    world.habit(script, range(1, 21))
    assert row(world)["saved"] is None
    assert "estimated" not in world.run("results").stdout


def test_a_drop_with_nothing_applied_is_no_saving(world, clock):
    world.habit(bare_pytest, range(4, 11))
    accepted(world)
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, range(1, 21))
    assert (row(world)["verdict"], row(world)["saved"]) == ("adopted", None)


@pytest.mark.parametrize("is_noticed", [True, False])
def test_nothing_is_claimed_for_the_time_that_a_fix_was_missing(world, clock, is_noticed):
    ruled(world)
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, range(1, 16))
    assert row(world)["saved"]["calls"] == 5
    shutil.rmtree(world.state / "guards")
    clock.move_to("2027-04-12")
    world.habit(proper_pytest, range(1, 16))
    if is_noticed:
        found = row(world)
        assert (found["fix"], found["saved"]["calls"]) == ("missing", 5)
        assert found["context_tokens"] is None
    do(world, 1)
    clock.move_to("2027-04-30")
    world.habit(proper_pytest, range(1, 16))
    world.run("rebuild")
    assert (row(world)["saved"]["calls"], row(world)["basis"]["days_out"]) == (10, 21)


def test_an_undone_fix_claims_nothing(world, clock):
    ruled(world)
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, range(1, 21))
    assert row(world)["saved"]["calls"]
    do(world, 1, "--undo")
    assert (row(world)["verdict"], row(world)["saved"]) == ("not measured", None)


def test_each_catch_of_a_guard_costs_a_call(world, clock):
    ruled(world)
    do(world, 1, "--stronger")
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, [*range(1, 16)] * 2)
    for day in range(1, 5):
        record_catch(str(world.state), "1", time.now() - day * time.DAY)
    assert (row(world)["basis"]["expected"], row(world)["saved"]["calls"]) == (10, 6)
    assert "4 calls at which counsel stepped in" in world.run("results").stdout


def test_a_turn_that_starts_the_command_is_not_a_turn_saved(world, clock):
    commanded(world, RELEASE)
    clock.move_to("2027-03-22")
    world.habit(lambda session: chore(session, "/release"), range(1, 7))
    world.habit(other_work, range(7, 11))
    assert (row(world)["verdict"], row(world)["saved"]["turns"]) == ("adopted", 4)


def test_only_words_that_every_request_carries_cost_context(world):
    old_file(world.project / "CLAUDE.md", f"{'Word ' * 40}\nKeep this.\n")
    old_file(world.project / ".claude/commands/go.md", "Go.\n")
    world.habit(other_work)
    remedies = [
        Rule("x" * 120),
        Guard("Use uv.", "pytest"),
        RELEASE,
        Edit((Replacement("CLAUDE.md", "Word " * 40, "Word"),)),
        Edit((Replacement(".claude/commands/go.md", "Go.", "Go on " * 40),)),
    ]
    numbers = [applied(world, remedy) for remedy in remedies]
    assert [row(world, n)["context_tokens"] for n in numbers] == [30, 0, 0, -49, 0]
    world.run("dismiss", numbers[0])
    assert row(world, numbers[0])["context_tokens"] == 30


def test_a_projects_results_include_the_fixes_for_every_project(world):
    assert "no fix yet" in world.run("results").stdout
    other = world.repository("other")
    for project in (world.project, other):
        world.habit(other_work, project=project)
    for project in (world.project, other, ""):
        applied(world, Rule("Be brief."), project=project)
    assert [each["id"] for each in world.json("results", "--project", "other")["fixes"]] == [2, 3]
    assert "No recorded project" in world.run("results", "--project", "none", exit=1).stderr


@pytest.mark.parametrize("columns", [40, 80])
def test_the_results_fit_the_screen(world, clock, monkeypatch, columns):
    ruled(world)
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, range(1, 21))
    monkeypatch.setenv("COLUMNS", str(columns))
    said = world.run("results").stdout
    assert max(map(len, said.split("\n"))) <= columns
    assert "0 of 20" in said


def test_a_report_leads_with_each_new_verdict_once(world, clock):
    ruled(world)
    assert "New verdict" not in world.run("report").stdout
    clock.move_to("2027-03-22")
    world.habit(proper_pytest, range(1, 21))
    world.habit(lambda s: s.run("jq . a", "bash: jq: command not found", 127))
    world.run("sweep", "--background")
    assert [each["id"] for each in world.json("report")["new_verdicts"]] == [1]
    said = world.run("report").stdout
    assert said.index("New verdict") < said.index("an estimated 7 calls") < said.index("`jq`")
    assert said.count("Adopted") == 1
    assert "New verdict" not in world.run("report").stdout
    clock.move_to("2027-04-10")
    world.habit(bare_pytest, range(1, 6))
    assert ["New verdict" in world.run("report").stdout for _ in "12"] == [True, False]


def test_a_rule_with_no_occasion_in_a_long_busy_time_is_offered_for_removal_once(world, clock):
    ruled(world)
    clock.move_to("2027-05-10")
    world.habit(other_work, range(1, 61))
    said = world.run("report").stdout
    assert "no occasion in 60 sessions" in said
    assert "counsel do 1 --undo" in said
    clock.move_to("2027-06-10")
    assert "no occasion" not in world.run("report").stdout
    assert row(world)["next"] == "counsel do 1 --undo"
    do(world, 1, "--undo")
    assert (row(world)["idle"], row(world)["next"]) == (None, None)


@pytest.mark.parametrize(
    ("work", "kept_on"),
    [(range(1, 61), [30]), (range(1, 61, 5), []), ([1, 2] * 30, [])],
    ids=["it was kept once", "a quiet time", "one busy weekend"],
)
def test_a_rule_whose_friction_has_stopped_is_not_idle_for_that(world, clock, work, kept_on):
    ruled(world)
    clock.move_to("2027-05-10")
    world.habit(other_work, work)
    world.habit(proper_pytest, kept_on)
    assert row(world)["idle"] is None


def test_a_ban_is_never_offered_for_removal(world, clock):
    world.habit(lambda session: session.run("git push --force"))
    world.habit(lambda session: session.run("git push"))
    world.run("ledger", "add", "Never run `git push --force`.")
    do(world, 1)
    clock.move_to("2027-05-10")
    world.habit(other_work, range(1, 61))
    assert row(world)["idle"] is None


@pytest.mark.parametrize(
    ("typed", "is_idle"), [("/release-notes", True), ("/release 2", False), ("do $release", False)]
)
def test_a_command_that_is_never_used_is_offered_for_removal(world, clock, typed, is_idle):
    commanded(world, RELEASE)
    clock.move_to("2027-04-10")
    world.habit(other_work, range(1, 31))
    world.habit(lambda session: chore(session, typed), [38])
    assert ("never used this command" in world.run("report").stdout) == is_idle
