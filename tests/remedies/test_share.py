"""`counsel share` makes a branch from what is committed, and touches nothing else."""

from unittest import mock

import pytest

from counsel.core.suggestions import Evidence, Period, Verdict
from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.store import ledger
from tests.support.fixes import CODEX, applied, do, planted, real_project, state, worktree
from tests.support.habits import old_file
from tests.support.teams import BRANCH, files_of, fresh_clone, merge, on_branch, share

GUIDE = "# Shop\n\n## Commands\n\n- Run `make check`.\n\n## Licence\n\nMIT.\n"
RULE, GUARD = Rule("Be brief."), Guard("Use pnpm.", "npm install")
EDIT = Edit((Replacement("CLAUDE.md", "make check", "make verify"),))
SHIP = Command("ship", "Ship it.", "Ship $ARGUMENTS.")
SCRIPT_FILES = [
    *(f".agent-hooks/{name}" for name in (".gitattributes", "fixes.py", "generated.py")),
    ".claude/settings.json",
    ".codex/hooks.json",
]


@pytest.fixture(autouse=True)
def unwrapped(world, monkeypatch):
    monkeypatch.delenv("COLUMNS")


def project(world, files=None):
    real_project(world, {"CLAUDE.md": GUIDE} | (files or {}))


def everything(world):
    """All in the project but git's objects and the new branch."""
    files = (path for path in world.project.rglob("*") if path.is_file())
    kept = (path for path in files if "objects" not in path.parts and path.name != BRANCH)
    return {path: path.read_bytes() for path in kept}


def subjects(world, branch=BRANCH):
    return world.git(world.project, "log", "--reverse", "--format=%s", f"HEAD..{branch}").split(
        "\n"
    )


def test_each_fix_is_a_commit_and_a_dirty_checkout_stays_as_it_is(world):
    project(world)
    (world.project / "src/a.py").write_text("stashed")
    world.git(world.project, "stash")
    for remedy in (EDIT, RULE, GUARD, SHIP):
        applied(world, remedy)
    with (world.project / "CLAUDE.md").open("a") as file:
        file.write("My private note.\n")
    (world.project / "src/a.py").write_text("staged")
    world.git(world.project, "add", "src")
    for name in (
        "pre-commit",
        "commit-msg",
        "post-commit",
        "reference-transaction",
        "post-index-change",
    ):
        old_file(world.project / ".git/hooks" / name, "#!/bin/sh\ntouch ran; exit 1\n").chmod(0o755)
    was = everything(world)
    done = share(world)
    assert everything(world) == was
    assert subjects(world) == [
        "Correct CLAUDE.md",
        "Add a rule: Be brief.",
        "Stop agents' use of `npm install`",
        "Add the command /ship",
    ]
    assert set(files_of(world)) == {*SCRIPT_FILES, "CLAUDE.md", ".claude/commands/ship.md"}
    text = on_branch(world, "CLAUDE.md")
    assert ("make verify" in text, "Be brief." in text, "private" in text) == (True, True, False)
    assert done.stdout.startswith("# 4 fixes")
    assert "Your own changes to CLAUDE.md are not in it" in done.stderr


@pytest.mark.parametrize(("answer", "options"), [("n\n", []), ("", []), ("y\n", ["--dry-run"])])
def test_without_a_yes_not_even_an_object_is_written(world, answer, options):
    project(world)
    applied(world, GUARD)
    was = sorted(world.project.rglob("*"))
    assert "othing was changed" in world.run("share", *options, input=answer).stderr
    assert sorted(world.project.rglob("*")) == was


def test_nothing_is_written_while_execution_is_off(world, monkeypatch):
    project(world)
    applied(world, RULE)
    monkeypatch.setenv("COUNSEL_EXECUTION", "off")
    assert "Execution is off" in share(world, exit=1).stderr
    assert BRANCH not in world.git(world.project, "branch")


def test_the_text_has_figures_and_nothing_from_the_logs_unless_asked(world):
    project(world)
    world.settings(f'exclude = ["{world.home}/client"]')
    item = ledger.existing(db := world.store(), applied(world, GUARD))
    item.title, item.why = "You told Zelda twice.", f"See {world.home}/notes."
    item.session_ids, item.sessions, item.of_sessions, item.occurrences = ["s-77"], 9, 21, 14
    quotes = ("No, you walrus!", f"As in {world.home}/client/plan.md")
    item.evidence = [Evidence(1, "s-77", 0, quote) for quote in quotes]
    item.verdict = Verdict("adopted", 0, Period(21, 9), Period(18, 1), model_change="opus")
    ledger.save(db, item)
    with mock.patch("counsel.advice.ledger.bring_up_to_date"):
        text = share(world).stdout
    assert "adopted" not in share(world, "--dry-run").stdout  # No log bears that verdict out.
    assert "14 times, in 9 of 21 sessions" in text
    assert "adopted, since the friction dropped. Before: 9 of 21 sessions. After: 1 of 18" in text
    every = text + world.git(world.project, "log", "-p", f"HEAD..{BRANCH}")
    assert not [
        word for word in ("Zelda", "walrus", "s-77", "opus", str(world.root)) if word in every
    ]
    asked = share(world, "--quotes").stdout
    assert "You told Zelda twice. See ~/notes.\n\n> No, you walrus!" in asked
    assert "client" not in asked


def test_what_cannot_be_shared_is_left_out_with_its_reason(world):
    project(world)
    world.settings(f'exclude = ["{world.project}/vault"]')
    world.save(session := world.session().prompt("Hello"))
    old_file(world.project / "CLAUDE.local.md", "Mine.\n")
    old_file(world.project / "CLAUDE.md", f"{GUIDE}A draft.\n")
    reasons = {
        planted(world, Rule(f"Use {world.home}/bin/t.")): "which your team does not have",
        planted(world, Guard("Use ~/tools/t.", "t")): "which your team does not have",
        planted(world, Rule("Read vault/plan.md first.")): "a place that you have excluded",
        planted(world, Rule(f"As in {session.id}.")): "one of your sessions",
        planted(world, Rule("Use [redacted:token].")): "holds a secret",
        planted(world, Repair("Mend `a.py`.")): "commit it as you would any change",
        planted(world, RULE, project=""): "all of your projects",
        planted(world, RULE, status="dismissed"): "counsel ledger reopen",
        planted(world, Edit((Replacement("CLAUDE.local.md", "Mine", "X"),))): "is not committed",
        planted(world, Edit((Replacement("CLAUDE.md", "A draft", "X"),))): "not in the committed",
    }
    assert "nothing to share" in share(world, *reasons, exit=1).stderr
    said = share(world, *reasons, planted(world, Rule(f"Run {world.project}/bin/t."))).stderr
    for number, reason in reasons.items():
        assert reason in said.partition(f"#{number} is left out.")[2].partition("\n")[0]
    assert subjects(world) == ["Add a rule: Run ./bin/t."]


def test_sharing_twice_makes_no_second_copy(world):
    project(world)
    for remedy in (Edit((Replacement("CLAUDE.md", "", "Ask first."),)), RULE, GUARD):
        applied(world, remedy)
    first = share(world)
    assert "Your own copy of the fix is uncommitted in CLAUDE.md" in first.stderr
    again = world.run("share")
    assert (again.stdout, "these very commits" in again.stderr) == (first.stdout, True)
    assert "already a branch called" in share(world, "--branch", BRANCH, exit=1).stderr
    world.git(world.project, "restore", "CLAUDE.md")
    merge(world)
    assert state(world) == "applied"
    assert share(world, exit=1).stderr.count("It is already in main.") == 3
    applied(world, Guard("No.", "wipe"))
    share(world)
    assert files_of(world, f"{BRANCH}-2") == [".agent-hooks/fixes.py"]


@pytest.mark.parametrize("name", ["main", "main/x", "a..b", "-x", "HEAD", "@{-1}"])
def test_a_name_that_is_taken_or_wrong_is_refused_before_the_question(world, name):
    project(world)
    applied(world, RULE)
    assert "[y/N]" not in share(world, f"--branch={name}", exit=1).stderr


def test_a_repository_needs_a_commit_but_no_branch_and_no_identity(world):
    world.git(world.project, "init", "-qb", "main")
    applied(world, RULE)
    assert "has no commit" in share(world, exit=1).stderr
    project(world)
    world.git(world.project, "checkout", "-q", "--detach")
    assert "author is counsel" in share(world).stderr
    world.git(world.project, "config", "user.name", "Ada")
    world.git(world.project, "config", "user.email", "ada@example.com")
    share(world, "--branch", "team/agents")
    assert world.git(world.project, "log", "-1", "--format=%an", "team/agents") == "Ada"


def test_in_a_worktree_it_builds_on_that_one_and_says_what_rides_along(world, monkeypatch):
    project(world)
    applied(world, RULE)
    head = world.commit(folder := worktree(world))
    monkeypatch.chdir(folder / "src")
    assert "that main lacks, which the branch would carry too" in share(world).stderr
    assert world.git(folder, "rev-parse", f"{BRANCH}~") == head
    share(world, "--base", "main", "--branch", "clean")
    assert subjects(world, "clean") == ["Add a rule: Be brief."]


def test_each_project_gets_a_branch_of_its_own(world, monkeypatch):
    project(world)
    other = world.repository("other")
    numbers = applied(world, RULE), applied(world, GUARD, project=other)
    assert "a branch is in one" in share(world, *numbers, exit=1).stderr
    share(world)
    assert files_of(world) == ["CLAUDE.md"]
    monkeypatch.chdir(world.home)
    assert "Run it in" in share(world, exit=1).stderr
    assert f"git -C {other} push" in share(world, numbers[1]).stderr


def test_line_ends_links_and_modes_stay_as_they_are_committed(world):
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    old_file(world.project / "AGENTS.md", GUIDE.replace("\n", "\r\n")).chmod(0o755)
    real_project(world)
    applied(world, EDIT), applied(world, RULE, agents=[CODEX])
    share(world)
    assert files_of(world) == ["AGENTS.md"]
    text = on_branch(world, "AGENTS.md")
    assert (text.count("Be brief."), text.count("\n")) == (1, text.count("\r\n"))
    assert world.git(world.project, "ls-tree", BRANCH, "AGENTS.md").startswith("100755")


def test_a_checkout_with_other_line_ends_changes_only_the_lines_of_its_fix(world):
    project(world, {".gitattributes": "*.md text eol=crlf\n"})
    (world.project / "CLAUDE.md").unlink()
    world.git(world.project, "restore", "CLAUDE.md")
    applied(world, EDIT)
    share(world)
    assert on_branch(world, "CLAUDE.md") == GUIDE.replace("check", "verify")


def test_a_link_out_of_the_project_and_a_filtered_file_are_not_written(world):
    (world.project / "CLAUDE.md").symlink_to(mine := old_file(world.home / "mine.md", "Mine."))
    real_project(world, {".gitattributes": "*.json filter=crypt\n"})
    said = share(world, applied(world, RULE), applied(world, GUARD), exit=1).stderr
    assert "#1 is left out. CLAUDE.md is a link that leaves the project." in said
    assert "#2 is left out. git passes .claude/settings.json through a filter" in said
    assert mine.read_text() == "Mine."


def test_an_ignored_folder_is_opened_for_the_shared_files_alone(world):
    project(world, {".gitignore": ".claude/\n"})
    applied(world, GUARD), applied(world, SHIP)
    assert (
        "git ignored `.claude/settings.json` and `.claude/commands/ship.md`" in share(world).stdout
    )
    clone = fresh_clone(world)
    for name in ("settings.local.json", "commands/mine.md", "plans/a.md"):
        old_file(clone / ".claude" / name, "Mine.")
    assert world.git(clone, "status", "--porcelain") == ""
    assert world.git(clone, "ls-files", "-ci", "--exclude-standard") == ""


def test_an_ignored_file_that_a_merge_would_overwrite_holds_its_fix_back(world):
    project(world)
    applied(world, SHIP)
    with (world.project / ".claude/commands/ship.md").open("a") as file:
        file.write("Then tell me.\n")
    assert "would overwrite that" in share(world, exit=1).stderr


def test_settings_moves_and_both_remedies_of_a_suggestion_are_shared(world):
    project(world)
    do(world, number := planted(world, RULE, GUARD))
    do(world, number, "--stronger")
    applied(world, Setting((Option("allow", "make test"),)))
    applied(world, Move("CLAUDE.md", "Commands", "src"))
    share(world)
    assert len(subjects(world)) == 3
    assert "Bash(make test *)" in on_branch(world, ".claude/settings.json")
    assert "make check" in on_branch(world, ".claude/rules/commands.md")
    assert "npm install" in on_branch(world, ".agent-hooks/fixes.py")
    assert "Be brief." in on_branch(world, "CLAUDE.md")
