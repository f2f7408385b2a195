"""With both copies of a fix only one acts, and then the team's takes over."""

import json
import shutil

import pytest
from freezegun import freeze_time

from counsel.advice.verdicts import fixed_at
from counsel.core import clock
from counsel.remedies.applied import catches
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.store import ledger
from tests.support.fixes import (
    CODEX,
    applied,
    changed_in_git,
    do,
    planted,
    real_project,
    state,
    worktree,
)
from tests.support.habits import old_file
from tests.support.teams import BRANCH, answers, before, merge, review, share

RULE, GUARD = Rule("Ask @ops first."), Guard("Use pnpm.", "npm install")
OTHERS = (Command("ship", "Ship it.", "Ship."), Setting((Option("allow", "make test"),)))


@pytest.fixture(autouse=True)
def project(world):
    real_project(world, {"AGENTS.md": "Ours.\n", ".gitignore": "deps/\n"})


def shared(world, *remedies, **fields):
    for remedy in remedies:
        applied(world, remedy, **fields)
    share(world)


def is_personal(world):
    return any(world.state.glob("guards/*"))


def test_no_fix_fires_twice_for_a_person_who_has_both_copies(world):
    world.program("job", "echo $1 >> $HOME/runs; mkdir -p deps; test $1 != stop")
    hooks = [Hook("before_push", "job lint"), Hook("before_stop", "job stop")]
    hooks += [
        Hook("after_edit", "job edit", ("*.py",)),
        Hook("new_worktree", "job new", absent="deps"),
    ]
    shared(world, RULE, GUARD, Hint("no such table", "Migrate."), *hooks)
    merge(world)
    root, failure = world.project, {"tool_input": {"command": "a"}, "error": "no such table"}
    assert "Ask" not in "".join(answers(world, root, "SessionStart"))
    (root / "src/a.py").write_text("new")
    for _ in range(3):
        assert len(before(world, root, "npm install")) == 1
        assert len(answers(world, root, "PostToolUseFailure", **failure)) == 1
        answers(world, root, "Stop")
    answers(world, root, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/a.py"})
    before(world, root, "git push"), before(world, root, "git push")
    assert (world.home / "runs").read_text().split() == ["new", "stop", "edit", "lint"]


def test_the_personal_copy_acts_where_the_teams_does_not(world):
    shared(world, RULE, GUARD)
    merge(world)
    (world.project / ".claude/settings.json").write_text("{}")
    old_file(world.project / "CLAUDE.local.md", "This hides AGENTS.md.")
    review(world)
    assert len(before(world, world.project, "npm install")) == 1
    assert "Ask @ops" in answers(world, world.project, "SessionStart")[0]


def test_after_the_merge_the_personal_copies_go_and_the_clock_runs_on(world):
    with freeze_time(clock.iso(clock.now() - 9 * clock.DAY)):
        for remedy in (RULE, GUARD, *OTHERS):
            applied(world, remedy)
    db = world.store()
    started = [fixed_at(db, item) for item in ledger.suggestions(db)]
    share(world)
    review(world)
    assert is_personal(world)
    merge(world)
    review(world), review(world)
    assert not is_personal(world)
    assert not (world.project / ".claude/settings.local.json").exists()
    assert changed_in_git(world) == ""
    assert [item["fix"] for item in world.json("ledger")] == ["applied"] * 4
    assert [fixed_at(db, item) for item in ledger.suggestions(db)] == started
    assert world.run("ledger", "show", 2).stdout.count("yours was retired") == 1
    assert len(before(world, world.project, "npm install")) == 1
    for number in (1, 2, 3, 4):
        assert "already applied" in do(world, number).stdout
        do(world, number, "--undo")
    assert world.git(world.project, "diff", "--stat", "HEAD~4") == ""


def test_a_look_at_the_branch_or_a_worktree_that_lacks_it_retires_nothing(world):
    shared(world, GUARD)
    world.save(world.session(1, old := worktree(world)).prompt("Hello"))
    world.git(old, "merge", "-q", BRANCH)
    world.git(world.project, "switch", "-q", BRANCH)
    review(world)
    world.git(world.project, "switch", "-q", "main")
    world.git(old, "reset", "-q", "--hard", "main")
    merge(world)
    review(world)
    assert is_personal(world)
    shutil.rmtree(old)
    review(world)
    assert not is_personal(world)


def test_a_person_who_starts_claude_in_a_subfolder_keeps_the_copy_that_reaches_it(world):
    shared(world, GUARD)
    world.save(world.session(1, world.project / "src").prompt("Hello"))
    merge(world)
    review(world)
    assert is_personal(world)


def test_the_personal_copy_stays_until_codex_trusts_the_teams(world):
    shared(world, GUARD, agents=[CODEX])
    merge(world)
    review(world)
    assert is_personal(world)
    key = f"{world.project}/.codex/hooks.json:pre_tool_use:0:0"
    old_file(world.home / ".codex/config.toml", f'[hooks.state."{key}"]\ntrusted_hash = "x"\n')
    review(world)
    assert (is_personal(world), state(world)) == (False, "applied")


def test_a_fix_that_was_reworded_or_undone_since_is_left_so(world):
    shared(world, RULE, GUARD)
    world.run("ledger", "edit", 1, "--text", "Ask nobody.")
    do(world, 1), do(world, 2, "--undo")
    merge(world)
    review(world)
    assert "Ask nobody." in answers(world, world.project, "SessionStart")[0]
    assert state(world, 2) == "undone"


def test_a_fix_that_was_only_shared_counts_as_applied_once_it_is_merged(world):
    share(world, planted(world, GUARD))
    merge(world)
    review(world)
    assert state(world) == "applied"


def test_the_scripts_catches_are_counted_once_from_its_notes_or_from_the_logs(world):
    shared(world, GUARD)
    merge(world)
    review(world)
    (said,) = before(world, world.project, "npm install")
    reason = json.loads(said)["hookSpecificOutput"]["permissionDecisionReason"]
    for days in (0.0003, 1):  # The older one was in a clone that is gone.
        refusal = f"PreToolUse:Bash hook error: {reason}"
        world.save(world.session(days).call("Bash", {"command": "npm i"}, refusal, failed=True))
    review(world), review(world)
    assert len(catches(world.state, 1)) == 2


@pytest.mark.parametrize("look", [("--detach",), ("-b", "tweak")])
def test_a_look_at_the_branch_under_another_name_retires_nothing(world, look):
    shared(world, RULE, GUARD)
    world.git(world.project, "checkout", "-q", *look, BRANCH)
    review(world)
    assert len(list(world.state.glob("guards/*"))) == 2


def test_a_rule_whose_comments_a_reviewer_took_out_still_takes_over(world):
    shared(world, Rule("Use tabs."))
    merge(world)
    file = world.project / "AGENTS.md"
    file.write_text("".join(r for r in file.read_text().splitlines(True) if "<!--" not in r))
    world.git(world.project, "commit", "-qam", "Tidy")
    review(world)
    assert (is_personal(world), state(world)) == (False, "applied")


def test_a_teams_rule_that_was_changed_is_no_lesson_and_one_that_was_emptied_is_missing(world):
    applied(world, Rule("Use tabs."), "--team")
    written = (file := world.project / "AGENTS.md").read_text()
    file.write_text(written.replace("Use tabs.", "Use spaces."))
    assert "tabs" not in world.run("lessons").stdout
    file.write_text(written.replace("- Use tabs.\n", ""))
    assert state(world) == "missing"
    do(world, 1)
    assert file.read_text() == written


def test_do_team_moves_the_rule_once_its_guard_has_moved(world):
    do(world, number := planted(world, RULE, GUARD))
    for option in ("--stronger", "--team", "--team"):
        do(world, number, option)
    assert not is_personal(world)
    assert "- Ask `@ops` first." in (world.project / "AGENTS.md").read_text()


@pytest.mark.parametrize(
    "words", ["$HOME/private/a", "${HOME}/diary.md", "PROJECT/../taxes", "jane@client.com"]
)
def test_what_is_the_persons_own_is_not_shared(world, words):
    applied(world, Rule(f"See {words.replace('PROJECT', str(world.project))} first."))
    said = world.run("share", input="y\n", exit=1)
    assert "#1 is left out" in said.stderr


def test_a_teams_guard_on_a_missing_program_lets_those_who_have_it_go_on(world):
    applied(world, Guard("Use ci.", "frob", fails=True, not_installed=True), "--team")
    assert len(before(world, world.project, "frob it")) == 1
    world.program("frob", "true")
    assert before(world, world.project, "frob it") == []
