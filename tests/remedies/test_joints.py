"""Where applying, sharing, trying and measuring meet."""

import json
from dataclasses import replace

import pytest
from freezegun import freeze_time

from counsel.advice.verdicts import fixed_at
from counsel.cli.slash import answer
from counsel.core import clock
from counsel.core.trials import Steps, Trial
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.store import ledger
from counsel.trials.trial import keep
from tests.support.fixes import (
    CLAUDE,
    CODEX,
    applied,
    changed_in_git,
    do,
    is_denied,
    planted,
    real_project,
    users_files,
)
from tests.support.habits import bare_pytest, diagnosis, old_file, proper_pytest
from tests.support.outcomes import commanded, row, ruled
from tests.support.served import api_server
from tests.support.teams import files_of, merge, share

EDIT = Edit((Replacement("CLAUDE.md", "make old", "make new"),))
GUARD, WIDER = Guard("Use make new.", "make old"), Guard("No make.", "make older")


@pytest.fixture(autouse=True)
def project(world):
    real_project(world, {"CLAUDE.md": "Run `make old`.\n"})


def item(world, number=1):
    return ledger.existing(world.store(), number)


def started(world):
    return fixed_at(world.store(), item(world))


def slash(world, typed):
    payload = {"command_name": "counsel", "command_args": typed, "cwd": str(world.project)}
    return " ".join(answer(payload)["reason"].split())


def served(path):
    with api_server() as api, api.client("read") as client:
        return client.get(f"/v1/{path}").json()


def test_a_retired_rule_keeps_its_verdict_its_savings_and_its_tokens(world):
    with freeze_time("2027-03-01") as time:
        ruled(world)
        time.move_to("2027-03-22")
        world.habit(proper_pytest, range(1, 21))
        before = row(world)
        share(world), merge(world)
        assert row(world) == before
        assert (before["verdict"], before["saved"]["calls"]) == ("adopted", 7)
        assert not list(world.state.glob("guards/*"))
        time.move_to("2027-04-01")
        world.habit(proper_pytest, range(1, 10))
        assert row(world)["saved"]["calls"] > 7


def test_a_fix_for_every_project_is_left_out_of_a_branch(world):
    applied(world, Rule("Be brief."), "--everywhere")
    applied(world, EDIT)
    assert "#1 is left out. It is applied in all of your projects." in share(world).stderr
    assert "brief" not in world.git(world.project, "diff", "HEAD", "counsel-fixes")
    assert files_of(world) == ["CLAUDE.md"]


def test_a_milder_remedy_comes_and_goes_without_touching_the_verdict(world):
    with freeze_time("2027-03-01") as time:
        planted(world, EDIT, GUARD)
        do(world, 1, "--stronger")
        since = started(world)
        ledger.save(world.store(), replace(item(world), status="adopted"))
        for day, options, is_edited in ((2, [], True), (3, ["--undo"], False)):
            time.move_to(f"2027-03-0{day}")
            do(world, 1, *options)
            assert bool(changed_in_git(world)) == is_edited
            assert (item(world).status, item(world).step, started(world)) == ("adopted", 1, since)
    assert is_denied(world, "make old")


@pytest.mark.parametrize("options", [[], ["--team"], ["--everywhere"]])
@pytest.mark.parametrize(
    "remedies",
    [(GUARD, WIDER), (Hint("make: old", "Use make new."), Hint("make: older", "No make."))],
    ids=["guard", "hint"],
)
def test_a_second_of_a_kind_takes_the_place_of_the_first(world, remedies, options):
    was = users_files(world)
    with freeze_time("2027-03-01") as time:
        planted(world, *remedies)
        do(world, 1, *options)
        time.move_to("2027-03-20")
        assert "It takes the place of this" in do(world, 1, "--stronger").stdout
        assert started(world) == clock.now()
    written = b"".join(users_files(world).values())
    assert (b"No make." in written, b"Use make new." in written) == (True, False)
    (shown,) = world.json("ledger")
    assert (shown["fix"], shown["milder"]) == ("applied", None)
    assert shown["everywhere"] == (options == ["--everywhere"])
    do(world, 1, "--undo")
    assert (users_files(world), item(world).is_everywhere) == (was, False)


def test_a_second_hook_replaces_one_for_another_moment(world):
    planted(world, Hook("after_edit", "make fmt", ("*.py",)), Hook("before_commit", "make lint"))
    do(world, 1), do(world, 1, "--stronger")
    assert [file.name for file in world.state.glob("guards/*")] == ["1.check.json"]


def test_a_guard_that_was_passed_over_for_another_is_not_offered(world):
    planted(world, GUARD, WIDER)
    do(world, 1, "--stronger")
    assert "already applied" in do(world, 1).stdout


@pytest.mark.parametrize("agent", [CLAUDE, CODEX])
def test_the_teams_hook_warns_only_if_the_agent_with_the_friction_does_not_trust_it(world, agent):
    applied(world, GUARD, "--team", agents=[agent])
    assert ("trust it" in (world.json("ledger")[0]["warning"] or "")) == (agent == CODEX)
    key = f"{world.project}/.codex/hooks.json:pre_tool_use:0:0"
    old_file(world.home / ".codex/config.toml", f'[hooks.state."{key}"]\ntrusted_hash = "x"\n')
    assert world.json("ledger")[0]["warning"] is None


def test_the_dashboard_previews_what_do_would_write(world):
    planted(world, EDIT, GUARD)
    stronger = served("suggestions/1/preview?stronger=true")
    assert (stronger["preview"], "Use make new." in stronger["in_words"]) == ("", True)
    assert '"message"' in served("suggestions/1/preview?stronger=true&full=true")["preview"]
    do(world, 1, "--stronger")
    milder = served("suggestions/1/preview")
    assert milder["is_milder"] and milder["preview"] in do(world, 1, "--dry-run").stdout
    assert "+Run `make new`." in milder["preview"]


def test_a_fix_for_every_project_is_in_each_ones_results_and_is_never_called_idle(world):
    other = world.repository("other")
    with freeze_time("2027-03-01") as time:
        commanded(world, Command("release", "Release.", "Bump, log and tag."))
        time.move_to("2027-04-15")
        world.habit(proper_pytest, range(1, 41))
        world.habit(proper_pytest, [1], other)
        assert row(world)["idle"]
        assert world.json("results", "--project", other)["fixes"] == []
        do(world, 1, "--everywhere")
        time.move_to("2027-06-01")
        world.habit(proper_pytest, range(1, 41))
        assert [each["idle"] for each in world.json("results", "--project", other)["fixes"]] == [
            None
        ]


@pytest.mark.parametrize(("runner", "is_new"), [("uv", False), ("poetry", True)])
def test_a_rule_says_so_already_only_if_it_names_the_same_commands(world, runner, is_new):
    rule = "Run `uv run pytest`, never `pytest`, which fails here with command not found."
    old_file(world.claude / "CLAUDE.md", f"- {rule}\n", days_ago=0)

    def habit(session):
        session.run("pytest -x", "bash: pytest: command not found", 127)
        return session.run(f"{runner} run pytest -x", "4 passed")

    world.habit(habit)
    assert [each["remedy"]["kind"] for each in world.advice()] == ["rule"] * is_new


def test_a_monorepos_hook_is_previewed_in_a_few_lines(world):
    root = {"workspaces": ["packages/*"], "scripts": {"lint": "pnpm -r lint"}}
    old_file(world.project / "package.json", json.dumps(root))
    for number in range(35):
        scripts = {"lint": "eslint src" if number < 20 else f"eslint lib{number}"}
        package = json.dumps({"name": f"p{number}", "scripts": scripts})
        old_file(world.project / f"packages/p{number:02}/package.json", package)
    world.git(world.project, "add", "-A")
    planted(world, Hook("before_commit", "pnpm run lint"))
    said = do(world, 1, "--dry-run").stdout
    assert "and 19 more = eslint src" in said and len(said.splitlines()) < 22
    assert "lib34" not in said and "lib34" in do(world, 1, "--dry-run", "--full").stdout


def tried(world, verdict):
    counts = Steps(mistakes=5), Steps(mistakes=5)
    keep(world.store(), 1, Trial(verdict, "", 3, *counts, remedy=item(world).remedy.key))


def test_words_that_wait_offer_a_trial_until_they_have_had_one(world):
    world.habit(bare_pytest)
    assert "counsel do 1  or  counsel try 1" in world.run("report", "--no-judge").stdout
    assert "In a terminal, counsel try 1" in slash(world, "1")
    words = served("suggestions/1")["words"]
    assert (words["try"], words["apply"]) == ("counsel try 1", "counsel do 1")
    assert slash(world, "try 1").startswith("/counsel the first pending")
    assert "counsel try" not in world.run("ledger", "show", planted(world, Rule("Be kind."))).stdout
    tried(world, "no effect")
    assert "No effect: wrong in 5 of 5" in slash(world, "1")
    assert "Stronger Add a guard" in slash(world, "1")
    do(world, 1, "--stronger")
    assert world.json("ledger", "show", 1)["milder"] is None


def test_the_judges_answer_to_a_trial_outlasts_the_reviews_of_a_pending_suggestion(world):
    def globs(session):
        return session.run("grep -r a --include=*.py", "zsh: no matches found: --include=*.py", 1)

    world.habit(globs, range(1, 8))
    assert [each["stronger"] for each in world.advice()] == [None]
    tried(world, "no effect")
    assert "No judge has looked into it yet" in world.run("ledger", "show", 1).stdout
    hint = {"kind": "hint", "error": "no matches found", "text": "Quote the glob."}
    world.judge({"answer": diagnosis("did not work", hint, why="The rule comes too early.")})
    for _ in range(3):
        said = world.run("report").stdout
        assert "Quote the glob." in said and "counsel do 1 --stronger" in said
        world.habit(globs, [0.5])
    shown = world.json("ledger", "show", 1)
    assert (shown["status"], shown["trial"]["verdict"]) == ("pending", "no effect")
    assert "The rule comes too early." in world.run("ledger", "show", 1).stdout
    assert len(world.judge_calls("doubter")) == 1
    assert "WRITE: Add a hint" in slash(world, "apply 1")
