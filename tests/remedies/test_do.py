import errno
import json
import os
import stat

import pyperclip
import pytest

from counsel.advice import ledger
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.remedies import apply as acting
from counsel.remedies import plan as plans
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from tests.support.fixes import applied, changed_in_git, do, planted, real_project, state
from tests.support.habits import accepted, bare_pytest, files_in, old_file

RULE = "Run `uv run pytest`, never `pytest`"


def audit(world, number=1):
    return [action["result"] for action in world.json("ledger", "show", number)["actions"]]


def approved_check(session):
    return session.run("make test", permissionDecision={"source": "user_temporary"})


def test_one_yes_accepts_and_applies_and_a_no_leaves_it_pending(world):
    world.habit(bare_pytest)
    assert "Next      counsel do 1  or  counsel try 1\n" in world.run("report", "--no-judge").stdout
    world.run("do", 1, input="n\n")
    assert [(s["status"], s["fix"]) for s in world.json("ledger")] == [("pending", "not applied")]
    assert do(world, 1).stderr.count("[y/N]") == 1
    assert [(s["status"], s["fix"]) for s in world.json("ledger")] == [("accepted", "applied")]
    assert json.loads((world.state / "pending.json").read_text()) == []


@pytest.mark.parametrize("status", ["dismissed", "withdrawn"])
def test_what_was_set_aside_is_not_applied(world, status):
    planted(world, Rule("Be kind."), status=status)
    assert "counsel ledger reopen 1" in do(world, 1, exit=1).stderr
    assert audit(world) == ["refused"]


def test_several_are_confirmed_one_by_one_and_a_refusal_stops_no_other(world):
    for text, status in zip("ABCD", ("pending", "dismissed", "pending", "accepted"), strict=True):
        planted(world, Rule(f"Rule {text}."), status=status)
    assert "no suggestion 9" in world.run("do", 1, 9, input="y\n", exit=1).stderr
    assert "To apply it: counsel do 1 3 --team" in do(world, 1, 3, "--team", "--dry-run").stdout
    done = world.run("do", 1, "#2", 3, 4, 1, "--team", input="y\nn\ny\n", exit=1)
    assert "#2: Suggestion 2 is dismissed" in done.stderr
    assert [s["fix"] == "applied" for s in world.json("ledger")] == [True, False, False, True]
    world.run("do", 1, 4, "--undo", input="y\ny\n")
    assert not (world.project / "CLAUDE.md").exists()


def test_a_dry_run_needs_no_acceptance_and_starts_no_measurement(world):
    world.habit(bare_pytest)
    world.advice()
    assert "To apply it: counsel do 1" in do(world, 1, "--dry-run").stdout
    (item,) = world.advice()
    assert (item["status"], item["fix"], item["verdict"]) == ("pending", "not applied", None)


def test_a_dry_run_a_no_and_no_stdin_change_nothing_and_are_audited(world):
    accepted(world)
    before = files_in(world.project)
    assert RULE in world.run("do", 1, "--dry-run").stdout
    world.run("do", 1, input="n\n")
    assert "Declined" in world.spawn("do", 1).communicate()[0]
    assert files_in(world.project) == before
    assert audit(world) == ["previewed", "declined", "declined"]
    assert "apply WRITE: declined" in world.run("ledger", "show", 1).stdout


def test_a_rule_goes_once_to_the_project_it_came_from(world, monkeypatch):
    accepted(world)
    (elsewhere := world.root / "other/src").mkdir(parents=True)
    (elsewhere.parent / ".git").mkdir()
    monkeypatch.chdir(elsewhere)
    world.run("do", 1, input="y\n")
    assert "already applied" in world.run("do", 1, input="y\n").stdout
    (file,) = world.state.glob("guards/*")
    assert json.loads(file.read_text())["project"] == str(world.project)
    assert "\n/.claude/settings.local.json" in (world.project / ".git/info/exclude").read_text()
    assert not (elsewhere.parent / ".claude").exists()


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("mine", [None, "", "Mine", "\ufeffMine\r\n\r\n"])
def test_undo_restores_every_byte_in_any_order(world, order, mine):
    if mine is not None:
        old_file(world.project / "CLAUDE.md", mine)
    before = files_in(world.project)
    for text in ("Be kind.", "Be brief."):
        applied(world, Rule(text), "--team")
    assert (world.project / "CLAUDE.md").read_text().count("<!-- /counsel") == 2
    for number in order:
        do(world, number, "--undo")
    assert files_in(world.project) == before
    assert "Nothing is left" in do(world, 1, "--undo", exit=1).stderr


def test_undo_keeps_the_users_own_edits_and_refuses_to_take_an_edited_block(world):
    do(world, accepted(world), "--team")
    ours = (file := world.project / "CLAUDE.md").read_text()
    file.write_text(ours.replace("uv run", "poetry run"))
    assert "edited since" in do(world, 1, "--undo", exit=1).stderr
    file.write_text(f"Top\n{ours}Bottom\n")
    do(world, 1, "--undo")
    kept = [line for line in file.read_text().splitlines() if "counsel" not in line]
    assert kept == ["Top", "Bottom"]


def test_personal_files_stay_out_of_git_after_an_undo_and_in_a_submodule(world):
    real_project(world)
    number = applied(world, Rule("Be kind."))
    (world.project / "CLAUDE.local.md").write_text("My private note\n")
    do(world, number, "--undo")
    world.run("hook", "install", "--project")
    assert changed_in_git(world) == ""
    add = ["-c", "protocol.file.allow=always", "submodule", "add", world.repository("lib"), "lib"]
    world.git(world.project, *add)
    applied(world, Rule("Be kind."), project=world.project / "lib")
    assert (world.project / "lib/.claude/settings.local.json").exists()
    assert changed_in_git(world, world.project / "lib") == ""


def test_the_team_file_is_written_on_request_and_agents_md_is_not_hidden(world):
    agents = old_file(world.project / "AGENTS.md", "Be kind.\n")
    accepted(world)
    world.run("do", 1, "--team", input="y\n")
    assert RULE in agents.read_text()
    assert list(world.project.glob("CLAUDE*")) == []


def test_a_file_that_changed_since_the_preview_is_refused(world):
    accepted(world)
    db = world.store()
    plan = plans.plan_for(db, Settings(), ledger.find(db, 1), team=True)

    def consent():
        assert audit(world) == ["asked"]
        return old_file(world.project / "CLAUDE.md", "Just written")

    with pytest.raises(CounselError, match="changed since the preview"):
        acting.carry_out(db, Settings(), plan, consent)
    assert (world.project / "CLAUDE.md").read_text() == "Just written"


@pytest.mark.parametrize("target", ["../home/.bashrc", ".git/config"])
def test_a_link_that_leaves_the_project_is_refused(world, target):
    accepted(world)
    victim = old_file(world.project / target, "mine")
    (world.project / "CLAUDE.md").symlink_to(target)
    assert "leaves the project" in do(world, 1, "--team", exit=1).stderr
    assert victim.read_text() == "mine"


def test_a_full_disk_leaves_every_file_as_it_was(world, monkeypatch):
    accepted(world)
    before, calls, fsync = files_in(world.project), [], os.fsync

    def fills_up(handle):
        if len(calls) == 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        calls.append(fsync(handle))

    monkeypatch.setattr(os, "fsync", fills_up)
    assert "No space left" in world.run("do", 1, input="y\n", exit=1).stderr
    assert files_in(world.project) == before
    assert audit(world) == ["failed"]


def test_execution_off_disables_write_but_not_the_preview(world, monkeypatch):
    accepted(world)
    monkeypatch.setenv("COUNSEL_EXECUTION", "off")
    world.run("do", 1, "--dry-run")
    assert "Execution is off" in world.run("do", 1, input="y\n", exit=1).stderr
    assert not (world.project / ".claude").exists()


def test_copy_goes_to_the_clipboard_or_else_is_printed(world, monkeypatch):
    planted(world, Repair("Pin node in `.nvmrc`."))
    said = do(world, 1).stdout
    assert all(words in said for words in ("no clipboard", "Pin node"))
    assert (audit(world), state(world)) == (["printed"], "not applied")
    copied = []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    do(world, 1)
    assert (copied, state(world)) == (["Pin node in `.nvmrc`."], "handed over")
    assert "written nothing" in do(world, 1, "--undo", exit=1).stderr


def test_a_project_on_another_machine_gets_text_to_paste(world):
    world.habit(bare_pytest, project="/gone/away")
    world.advice()
    world.run("ledger", "accept", 1)
    assert "not on this machine" in world.run("do", 1, "--dry-run").stdout


def test_run_is_a_fixed_command_shown_verbatim_with_a_time_limit(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.bin))
    world.program("brew", f'echo "$@" > {world.root}/ran')
    accepted(world, lambda s: s.run("rg 'x; reboot'", "bash: rg: command not found", 127))
    monkeypatch.setenv("COUNSEL_EXECUTION", "off")
    world.run("do", 1, input="y\n", exit=1)
    monkeypatch.delenv("COUNSEL_EXECUTION")
    assert not (world.root / "ran").exists()
    assert "\nbrew install ripgrep\n" in world.run("do", 1, input="y\n").stdout
    assert (world.root / "ran").read_text() == "install ripgrep\n"
    world.program("brew", "exec /bin/sleep 60")
    monkeypatch.setattr(acting, "RUN_SECONDS", 0.2)
    assert "was stopped" in world.run("do", 1, input="y\n", exit=1).stderr
    assert audit(world) == ["refused", "done", "failed"]


def test_a_permission_is_narrow_and_undone_to_the_byte(world):
    settings = old_file(world.project / ".claude/settings.local.json", '{ "env": {"A": "1"} }')
    settings.chmod(0o600)
    accepted(world, approved_check)
    before = files_in(settings.parent)
    assert "would have spared 3 approvals" in world.run("do", 1, input="y\n").stdout
    assert json.loads(settings.read_text())["permissions"] == {"allow": ["Bash(make test *)"]}
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600
    world.run("do", 1, "--undo", input="y\n")
    assert files_in(settings.parent) == before


def test_a_permission_that_the_user_already_had_is_not_ours_to_remove(world):
    allowed = json.dumps({"permissions": {"allow": ["Bash(make test *)"]}})
    old_file(world.project / ".claude/settings.local.json", allowed)
    planted(world, Setting((Option("allow", "make test"),)))
    assert "already in place" in do(world, 1).stdout
    assert "written nothing" in world.run("do", 1, "--undo", input="y\n", exit=1).stderr
