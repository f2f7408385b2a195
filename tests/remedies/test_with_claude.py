"""Each fix, as the real `claude` meets it. The mock API shows what reaches the model."""

import json

import pytest

from counsel.remedies.kinds.command import Command
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import STAY_AT_THE_ROOT, Option, Setting
from counsel.remedies.kinds.subagent import Subagent
from counsel.remedies.permission_rules import allows, holds_back, rules_for
from tests.support.fixes import (
    REMOTE,
    applied,
    call,
    changed_in_git,
    claude,
    do,
    planted,
    real_project,
    state,
    worktree,
)

RULE, TEAM = "Address the user as Captain.", "Speak like a librarian."
SHIP = Command("ship", "Ship a branch.", "Ship the branch $ARGUMENTS with care.", "[branch]")
TOOLS = ("--allowedTools", "Bash,Write,Edit")


@pytest.fixture(autouse=True)
def project(world):
    files = {"AGENTS.md": TEAM, ".claude/commands/tidy.md": "Run `make clean`, and ask me.\n"}
    real_project(world, files | {".gitignore": "deps/\n.env\n.claude/worktrees/\n"})


@pytest.fixture(params=["root", "subfolder", "sibling worktree", "--worktree"])
def start(request, world):
    """Runs the client from one of the places where people start it."""
    folders = {
        "subfolder": lambda: world.project / "src",
        "sibling worktree": lambda: worktree(world),
    }
    cwd = folders.get(request.param, lambda: world.project)()
    own = ["--worktree", "fix"] if request.param == "--worktree" else []

    def run(*options, **named):
        return claude(world, *own, *options, cwd=cwd, **named)

    run.root = world.project / ".claude/worktrees/fix" if own else cwd
    run.root = world.project if request.param == "subfolder" else run.root
    return run


def bash(*commands):
    return [call("Bash", command=command) for command in commands]


def results(request):
    messages = json.loads(request)["messages"]
    blocks = (b for m in messages if isinstance(m["content"], list) for b in m["content"])
    return [block for block in blocks if block["type"] == "tool_result"]


def permit(world, name, value):
    applied(world, Setting((Option(name, value),)))


def test_personal_fixes_reach_the_model_beside_the_teams_instructions(world, start):
    for remedy in (Rule(RULE), SHIP, Subagent("verifier", "Use it to verify carts.", "Verify.")):
        applied(world, remedy)
    with world.model_api():
        (sent,) = start(prompt="/ship blue-moon")
    for words in (RULE, TEAM, "Ship the branch blue-moon with care.", "Use it to verify carts."):
        assert words in sent
    assert (sent.count(RULE), changed_in_git(world)) == (1, "")


def test_a_hint_follows_its_failure_and_a_guard_stops_its_call(world, start):
    applied(world, Hint("no such table", "Run the migrations first."))
    applied(world, Guard("Use the safe script.", "wipe"))
    world.program("app", "echo 'Error: no such table: carts'; exit 1")
    world.program("wipe", f"touch {world.root}/wiped")
    with world.model_api(*bash("echo fine", "app", "app | tail -1", "wipe")):
        sent = start(*TOOLS)
    assert [request.count("Run the migrations first.") for request in sent] == [0, 0, 1, 2, 2]
    assert "Use the safe script." in sent[-1]
    assert not (world.root / "wiped").exists()


def test_a_checkout_is_prepared_once_and_an_edit_is_formatted(world, start):
    world.program("install-deps", "mkdir deps; echo ran >> deps/log")
    world.program("shout", 'sed -i s/quiet/LOUD/ "$1"')
    applied(world, Hook("new_worktree", "install-deps", absent="deps"))
    applied(world, Hook("after_edit", "shout {file}", ("src/**/*.py",)))
    files = [start.root / "src/it's new.py", start.root / "src/notes.txt"]
    with world.model_api(*(call("Write", file_path=str(f), content="quiet") for f in files)):
        sent = start(*TOOLS)
    assert "`install-deps` was run, so it is ready" in sent[0]
    assert (start.root / "deps/log").read_text() == "ran\n"
    assert [file.read_text() for file in files] == ["LOUD", "quiet"]


def test_a_permission_holds_for_just_what_its_backtest_counts(world, start):
    asked = {"git push -f": True, "git push origin --force": True, "git push o my-feature": False}
    allowed = {
        "python3 -m pytest": True,
        "python3 -m pytest -q 2>&1 | tail -3": True,
        "timeout 9 python3 -m pytest x": True,
        "python3 other.py -m pytest": False,
        "FOO=1 python3 -m pytest": False,
        "python3 -m pytest && python3 other.py": False,
    }
    for command, wanted in asked.items():
        assert holds_back(rules_for("ask", "git push -f"), command) == wanted
    for command, wanted in allowed.items():
        assert allows(rules_for("allow", "python3 -m pytest"), command) == wanted
    permit(world, "ask", "git push -f")
    permit(world, "allow", "python3 -m pytest")
    world.program("python3", "echo it ran")
    world.program("git", '[ "$1" = push ] && echo it ran || exec /usr/bin/git "$@"')
    with world.model_api(*bash(*asked, *allowed)):
        sent = start("--permission-mode", "default", "--allowedTools", "Bash(git push *)")
    ran = ["it ran" in str(result["content"]) for result in results(sent[-1])]
    assert ran == [not held for held in asked.values()] + list(allowed.values())


def test_a_denied_file_cannot_be_read(world, start):
    permit(world, "deny_read", ".env")
    (file := world.project / ".env").write_text("FRUIT=quince")
    paths = [file, start.root / ".env", start.root / "AGENTS.md"]
    copy = f"cp -n {file} {paths[1]}"
    world.program("copy-env", copy)
    with world.model_api(*bash("copy-env"), *(call("Read", file_path=str(p)) for p in paths)):
        sent = start("--allowedTools", "Read,Bash")
    assert paths[1].exists()
    assert "quince" not in sent[-1]
    assert TEAM in str(results(sent[-1])[-1])


@pytest.mark.parametrize("kind", ["general-purpose", "Explore"])
def test_a_subagent_gets_the_rule_and_the_hint(world, kind):
    applied(world, Rule(RULE))
    applied(world, Hint("no such table", "Run the migrations first."))
    world.program("app", "echo 'Error: no such table: carts'; exit 1")
    task = call("Agent", subagent_type=kind, description="Look", prompt="Count the walruses.")
    with world.model_api(task, call("Bash", command="app") | {"when": "Count the walruses."}):
        sent = claude(world, *TOOLS)
    own = [r for r in sent if "Count the walruses." in str(json.loads(r)["messages"][0])]
    assert RULE in own[0]
    assert "Run the migrations first." in own[-1]


def test_a_subagent_in_a_worktree_of_its_own_finds_it_prepared(world):
    (world.project / "deps").mkdir()
    world.program("install-deps", "mkdir deps; echo walrus > deps/log")
    applied(world, Hook("new_worktree", "install-deps", absent="deps"))
    given = {"description": "Look", "prompt": "Read the log.", "isolation": "worktree"}
    task = call("Agent", subagent_type="general-purpose", **given)
    with world.model_api(task, call("Bash", command="cat deps/log") | {"when": "Read the log."}):
        sent = claude(world, *TOOLS)
    assert any(result["content"] == "walrus" for r in sent for result in results(r))


def test_a_worktree_that_is_entered_during_a_session_is_prepared(world):
    (world.project / "deps").mkdir()
    world.program("install-deps", "mkdir deps")
    applied(world, Hook("new_worktree", "install-deps", absent="deps"))
    with world.model_api(call("EnterWorktree", name="fix")):
        sent = claude(world, "--allowedTools", "EnterWorktree")
    assert ["so it is ready" in request for request in sent] == [False, True]
    assert (world.project / ".claude/worktrees/fix/deps").is_dir()


def test_a_worktree_whose_own_folders_hide_the_main_ones_gets_a_copy(world):
    real_project(world, {".claude/skills/a/SKILL.md": "A.", ".claude/agents/a.md": "A."})
    number = planted(world, SHIP)
    assert f"make later needs counsel do {number} again" in do(world, number).stdout
    there = worktree(world)
    do(world, number)
    applied(world, Subagent("verifier", "Use it to verify carts.", "Verify."))
    with world.model_api():
        (sent,) = claude(world, prompt="/ship blue-moon", cwd=there)
    assert all(words in sent for words in ("the branch blue-moon with care", "to verify carts"))
    assert changed_in_git(world, there) == ""
    world.git(world.project, "worktree", "remove", there)
    assert state(world, number) == "applied"
    do(world, number, "--undo")
    assert not there.exists()


@pytest.mark.parametrize("layout", ["clone", "bare"])
def test_a_fix_reaches_another_clone_or_a_bare_layout_and_no_other_project(world, layout):
    world.git(world.project, "remote", "add", "origin", REMOTE)
    if layout == "clone":
        project, there = world.project, world.repository("shop-2", REMOTE)
        world.habit(lambda session: session.prompt("hello"), project=project)
    else:
        project, there = world.root / "bare", world.root / "bare/main"
        world.git(world.root, "clone", "-q", "--bare", world.project, project / ".bare")
        (project / ".git").write_text("gitdir: ./.bare\n")
        world.git(project, "worktree", "add", "-q", "main")
    world.save(world.session(project=there).prompt("hello"))
    for remedy in (Rule(RULE), SHIP, Setting((Option("env", "FRUIT=quince"),))):
        applied(world, remedy, project=project)
    if layout == "bare":
        number = planted(world, Rule("Be kind."), project=project)
        assert "a bare repository" in do(world, number, "--team", exit=1).stderr
    other = world.repository("other", "git@example.com:dev/other.git")
    with world.model_api(*(rule | {"when": "blue"} for rule in bash("printenv FRUIT") * 2)):
        here = claude(world, *TOOLS, prompt="/ship blue", cwd=there)[-1]
        elsewhere = claude(world, *TOOLS, prompt="blue", cwd=other)[-1]
    assert [words in here for words in (RULE, "Ship the branch blue", "quince")] == [True] * 3
    assert (RULE in elsewhere, "quince" in elsewhere) == (False, False)
    assert changed_in_git(world, there) == ""


@pytest.mark.parametrize("options", [[], ["--team"]], ids=["as a skill", "as a command"])
def test_the_model_cannot_start_a_command(world, options):
    applied(world, SHIP, *options)
    with world.model_api(call("Skill", skill="ship", args="blue-moon")):
        first, last = claude(world, "--allowedTools", "Skill")
    assert "Ship a branch." not in first
    assert "with care" not in last
    assert results(last)[0]["is_error"]


def test_an_edited_command_file_and_a_team_rule_are_what_the_model_gets(world):
    applied(world, Edit((Replacement(".claude/commands/tidy.md", ", and ask me", " at once"),)))
    applied(world, Rule(RULE), "--team")
    with world.model_api():
        (sent,) = claude(world, prompt="/tidy", cwd=world.project / "src")
    assert all(words in sent for words in ("Run `make clean` at once.", RULE, TEAM))
    assert "and ask me" not in sent


def test_the_shell_goes_back_to_the_root_once_it_is_told_to(world):
    folders = []
    for _ in range(2):
        with world.model_api(*bash("cd src", "pwd")):
            folders.append(results(claude(world, *TOOLS)[-1])[-1]["content"])
        permit(world, "env", STAY_AT_THE_ROOT)
    assert folders == [str(world.project / "src"), str(world.project)]


@pytest.mark.parametrize("when", ["before_stop", "before_commit", "before_push"])
def test_a_failing_check_goes_back_to_the_model_once(world, when):
    world.program("verify", f"echo ran >> {world.root}/runs; echo 'cart.py:3 is wrong'; exit 1")
    applied(world, Hook(when, "verify"))
    write = call("Write", file_path=str(world.project / "b.py"), content="x = 1")
    with world.model_api(write, *bash("git commit --dry-run", "git push --dry-run")):
        sent = claude(world, *TOOLS)
    told = ["cart.py:3 is wrong" in request for request in sent]
    assert told.index(True) == {"before_commit": 2, "before_push": 3, "before_stop": 4}[when]
    assert (world.root / "runs").read_text() == "ran\n"


@pytest.mark.parametrize(
    ("matcher", "condition"),
    [
        ("Bash(git status*)|Bash(git log*)", {}),
        ("Bash(git (status|log).*)", {}),
        ("Bash(git status), Bash(git log:*)", {}),
        ("Bash", {"if": "Bash(git status*)|Bash(git log*)"}),
    ],
)
def test_a_mended_matcher_makes_the_users_own_hook_fire(world, matcher, condition):
    hook = {"type": "command", "command": f"echo ran >> {world.root}/runs"} | condition
    groups = [{"matcher": matcher, "hooks": [hook]}]
    (world.project / ".claude/settings.json").write_text(
        "\ufeff" + json.dumps({"hooks": {"PreToolUse": groups}})
    )
    permit(world, "hook_matchers", ".claude/settings.json")
    with world.model_api(*bash("echo hi", "git status -s", "git log -1")):
        claude(world, *TOOLS)
    assert (world.root / "runs").read_text() == "ran\n" * 2


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_moved_section_loads_with_its_folder(world, newline):
    text = f"# Shop\n\n## Code\n\n{RULE}\n\n## Style\n".replace("\n", newline)
    real_project(world, {"CLAUDE.md": text, "src/a.py": "x = 1\n"})
    applied(world, Move("CLAUDE.md", "Code", "src"))
    with world.model_api(call("Read", file_path=str(world.project / "src/a.py"))):
        assert [RULE in request for request in claude(world)] == [False, True]


@pytest.mark.parametrize("place", ["checkout", "worktree", "worktree by cd"])
def test_a_failing_check_stops_a_commit_twice_running(world, place):
    world.program("verify", "! grep -n BAD src/a.py")
    applied(world, Hook("before_commit", "verify"))
    there = world.project if place == "checkout" else worktree(world)
    start = world.project if place == "worktree by cd" else there
    commit = f"cd {there} && git -c user.name=Dev -c user.email=dev@example.com commit -qam Work"
    edits = (f"echo {text} > {there}/src/a.py" for text in ("BAD", "good"))
    with world.model_api(*bash(next(edits), commit, commit, next(edits), commit)):
        last = claude(world, *TOOLS, "--add-dir", there, cwd=start)[-1]
    assert ["1:BAD" in str(each) for each in results(last)] == [False, True, True, False, False]
    assert world.git(there, "log", "--format=%s", "-p", "-1").endswith("+good")
