"""What `exclude` covers leaves the store, and comes back if that was a mistake."""

import shutil

import pytest

from counsel.capture import cursor_hook
from counsel.capture.judgeable import judgeable
from counsel.core.settings import load_settings
from counsel.store import record
from tests.support.habits import files_in
from tests.support.rollouts import Rollout
from tests.support.terminals import ran
from tests.support.terminals import record as record_terminal

SECRET = "zebrafish"


@pytest.fixture
def acme(world):
    return world.repository("clients/acme", "git@github.com:acme/plans.git")


@pytest.fixture(params=["before", "after"])
def excluding(request, world):
    """Excludes a folder before or after the logs are first read, and returns what is left."""

    def exclude(folder):
        if request.param == "after":
            world.run("search", "anything"), world.run("sessions")
            shutil.rmtree(world.claude, ignore_errors=True)
        world.settings(f"exclude = ['{folder}']")
        left = [event.text for event in world.events()]
        assert not is_on_disk(world)
        return left

    return exclude


def is_on_disk(world):
    return any(b"ebrafish" in data for data in files_in(world.state).values() if data)


@pytest.mark.parametrize(
    "command",
    [
        "cd acme && cat plan",
        "(cd $HOME/clients/acme; cat plan)",
        "cat ../clients/acme/plan",
        "cat ~/clients/acme/plan",
        'cat "${HOME}"/clients/acme/plan',
        "cat */plan",
        "sort < acme/plan",
        "git -C acme log",
        "D=acme; cat $D/plan",
        "bash -c 'cd acme && cat plan'",
        "python -c \"print(open('acme/plan').read())\"",
        "cat link/plan",
    ],
)
def test_a_command_that_reaches_in_from_outside_is_left_out(world, acme, excluding, command):
    (acme.parent / "link").symlink_to(acme)
    session = world.session(project=acme.parent).prompt("look").reply("Looking.")
    session.run(command, SECRET).reply(f"It says {SECRET}.").run("ls acme-two").prompt("thanks")
    world.save(session.record("ai-title", aiTitle=SECRET))
    assert excluding(acme) == ["look", "Looking.", "ls acme-two", "thanks"]


def test_other_tools_that_reach_in_are_left_out(world, acme, excluding):
    session = world.session(project=acme.parent).prompt("look")
    session.edit("acme/x.py", SECRET).call("Grep", {"pattern": "a"}, f"acme/x.py:1:{SECRET}")
    session.call("mcp__files__read", {"where": f"{acme}/x"}, SECRET)
    world.save(session.prompt(f"{SECRET} here", cwd=str(acme / "src")))
    Rollout(world).call("exec_command", {"cmd": f"cat {SECRET}", "workdir": str(acme)}, "").save()
    assert excluding(acme) == ["look"]


def test_a_subfolder_is_excluded_in_every_worktree(world, acme, excluding):
    world.git(acme, "worktree", "add", "-q", tree := world.home / "tree")
    for checkout in (acme, tree):
        world.save(world.session(project=checkout / "deal").prompt(SECRET))
        world.save(world.session(project=checkout).prompt("open"))
    assert excluding(acme / "deal") == ["open", "open"]


def test_a_deleted_worktree_is_excluded_by_its_layout_or_its_remote(world, acme, excluding):
    world.save(world.session(project=f"{acme}.worktrees/fix").prompt(SECRET))
    pushing = world.session(project=world.home / "gone").prompt(SECRET)
    world.save(pushing.run("git push", "To github.com:acme/plans.git"))
    assert excluding(acme) == []


def test_a_worktree_stays_excluded_once_git_has_forgotten_it(world, acme):
    world.settings(f"exclude = ['{acme.parent}']")
    world.git(acme, "worktree", "add", "-q", tree := world.home / "tree")
    world.save(session := world.session(project=tree).prompt(SECRET))
    world.store()
    world.git(acme, "worktree", "remove", tree)
    world.save(session.prompt(SECRET), world.session().run(f"cat {tree}/plan", SECRET))
    assert world.events() == []
    assert not is_on_disk(world)


def test_a_subagent_is_as_private_as_its_parent_and_its_report_as_what_it_read(
    world, acme, excluding
):
    def subagent(parent):
        child = world.session(name=parent.id, isSidechain=True, agentId="a1")
        return child, world.claude / f"projects/x/{parent.id}/subagents/agent-a1.jsonl"

    inside, outside = world.session(2, acme).prompt("go"), world.session().prompt("ask")
    (first, _), (second, _) = children = subagent(inside), subagent(outside)
    first.prompt(SECRET), second.run(f"cat {acme}/plan", SECRET)
    outside.at += 60_000
    for child, file in children:
        file.parent.mkdir(parents=True)
        file.write_bytes(b"".join(child.lines()))
    world.save(inside, outside.call("Agent", {"description": "Look"}, SECRET))
    assert excluding(acme) == ["ask"]


def test_a_recorded_terminal_and_cursors_spool_are_cleared_too(world, acme):
    record_terminal(
        ran("cat plan", SECRET, cwd=acme),
        ran(f"cat {acme}/plan", SECRET),
        ran("(cd $SOMEWHERE && cat plan)", SECRET),
        ran("ls", "fine"),
    )
    call = {"tool_name": "Shell", "tool_input": {"command": SECRET}, "cwd": str(acme)}
    cursor_hook.record(call | {"conversation_id": "c"})
    world.store()
    world.settings(f"exclude = ['{acme}']")
    assert [each["command"] for each in world.json("log")] == ["ls"]
    assert not is_on_disk(world)
    world.settings("")
    assert world.json("log", 1)["output"] == SECRET


def test_a_windows_folder_is_excluded_however_it_is_spelled(world, excluding):
    world.save(world.session(project=r"\\?\C:\Clients\acme\src").prompt(SECRET))
    world.save(world.session(project=r"c:\clients").run(r"type .\acme\plan", SECRET).prompt("a"))
    assert excluding("/mnt/c/clients/acme") == ["a"]


def test_another_live_clone_is_not_excluded_and_becomes_the_project(world, acme, excluding):
    clone = world.repository("mine", "git@github.com:acme/plans.git")
    world.save(*(world.session(project=acme).prompt(SECRET) for _ in "ab"))
    world.save(world.session(project=clone).prompt("mine"))
    assert excluding(acme) == ["mine"]
    assert record.projects(world.store()) == [str(clone)]


def test_a_mistaken_exclusion_loses_nothing_though_the_logs_are_gone(world, acme):
    world.save(world.session(2, acme).prompt(SECRET).reply("Done."))
    world.save(world.session().run(f"cat {acme}/a", SECRET).record("ai-title", aiTitle="A title"))
    before = world.events(), world.json("sessions"), len(world.json("search", SECRET))
    shutil.rmtree(world.claude)
    world.settings(f"exclude = ['{acme}']")
    assert "prune --excluded" in world.run("sync").stderr
    assert world.json("search", SECRET) == []
    set_aside = world.store().execute("SELECT event FROM set_aside")
    assert {row[0] for row in set_aside} == {event.id for event in before[0]}
    world.settings("")
    assert (world.events(), world.json("sessions"), len(world.json("search", SECRET))) == before
    assert list((world.state / "excluded").iterdir()) == []


@pytest.mark.parametrize("how", [["--excluded"], ["--project", "acme"], ["--older-than", 0]])
def test_prune_erases_what_was_set_aside(world, acme, how):
    world.save(world.session(project=acme).prompt(SECRET))
    world.store()
    world.settings(f"exclude = ['{acme}']")
    assert world.json("prune", *how, "--force")["deleted"]
    world.settings("")
    assert world.events() == []


def test_the_claude_judge_gets_only_what_claude_ran_for_this_user(world):
    def allowed(is_local=False):
        return judgeable(world.store(), load_settings(), None if is_local else ["claude-code"])

    for name, models in {"own": ["claude-opus-5"], "mixed": ["claude-opus-5", "glm-5"]}.items():
        session = world.session(name=name)
        for session.model in models:
            session.prompt("go").reply("Done.")
        world.save(session)
    world.run("import", world.session(name="sent").prompt("go").save(world.root / "mail"))
    world.session(name="bobs").prompt("go").save(world.root / "bob")
    Rollout(world, id="codex").prompt("go").save()
    folders = f"log_folders = [{{path = '{world.root}/bob', user = 'bob'}}]\n"
    world.settings(folders)
    assert allowed() == {"own"}
    assert allowed(is_local=True) == {"own", "mixed", "sent", "bobs", "codex"}
    world.settings(f"{folders}judge_also = ['bob', 'glm-*']")
    assert allowed() == {"own", "mixed", "bobs"}
