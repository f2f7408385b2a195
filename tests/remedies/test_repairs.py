"""A repair goes to the person's own agent, only after a yes, and they say when it is done."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing

import pytest

from counsel.advice import ledger
from counsel.cli.slash import answer
from counsel.core import clock
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.rule import Rule
from counsel.store import ledger as stored
from tests.support.fixes import CODEX, applied, call, claude, do, planted, real_project, state
from tests.support.habits import bare_pytest, proper_pytest
from tests.support.rollouts import Codex
from tests.support.terminals import Terminal

TASK = "Pin node to the walrus release in `.nvmrc`."
# Each of these would be acted on by a client, a shell or an option parser.
ODD = (
    "--dangerously-skip-permissions /ship $(touch ran) `cat @notes.txt ` and $ship, in `a.py`.\n"
    "@notes.txt 。@notes.txt $HOME \x1b[31m"
)


@pytest.fixture(autouse=True)
def project(world):
    skill = "---\nname: ship\ndescription: Ship.\n---\nShip the quince.\n"
    real_project(world, {"notes.txt": "quince", ".agents/skills/ship/SKILL.md": skill})
    world.settings('judge = "off"\nbackground_tokens = 0')


def at_a_terminal(*args, **options):
    return closing(Terminal([sys.executable, "-m", "counsel", *args], **options))


def stand_in(world, name="claude", then=""):
    """An agent that notes how it was started."""
    note = "import json, os, sys; print(json.dumps([os.getcwd(), os.isatty(0), *sys.argv[1:]]))"
    world.program(name, f'{sys.executable} -c "{note}" "$@" > {world.root}/{name}.json\n{then}')
    return world.root / f"{name}.json"


def standing(world):
    (item,) = world.json("ledger")
    return item["status"], item["fix"]


def hand_over(world, *answers, **options):
    with at_a_terminal("do", 1, **options) as person:
        for each in answers:
            person.expect(b"[y/N]")
            person.type(f"{each}\r")
        return person.wait(), person.seen.decode()


def slash(world, typed):
    payload = {"command_name": "counsel", "command_args": typed, "session_id": "s"}
    return answer(payload | {"cwd": str(world.project)})


def confirmed_by_slash(world, number=1):
    code = re.search(r"apply \d+ \w{4}", slash(world, f"apply {number}")["reason"])[0]
    return slash(world, code)


def test_the_real_claude_is_started_with_the_task_only_after_a_yes(world):
    planted(world, Repair(f"{TASK} {ODD}"), status="pending")
    world.needs("node"), world.needs("claude")
    trusted = {str(world.project): {"hasTrustDialogAccepted": True}}
    known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    (world.home / ".claude.json").write_text(json.dumps(known | {"projects": trusted}))
    world.claude.mkdir(exist_ok=True)
    (world.claude / "settings.json").write_text('{"permissions": {"deny": ["Bash(touch *)"]}}')
    reply = {"reply": [{"text": "Finished-now"}], "when": "tool_result"}
    with world.model_api(call("Bash", command="touch ran"), reply):
        hand_over(world, "n")
        assert not (world.root / "api.jsonl").exists()
        assert standing(world) == ("pending", "not applied")
        with at_a_terminal("do", 1, cwd=world.home) as person:
            person.expect(b"Start it? [y/N]")
            assert not (world.root / "api.jsonl").exists()
            person.type("y\r")
            person.expect(b"Finished-now")
            person.type("/exit")
            person.expect(b"/exit")
            person.type("\r")
            person.expect(b"Is the repair done? [y/N]")
            assert person.leave("y") == 0
    sent = json.dumps([body for body in world.api_requests() if body.get("tools")][-1])
    assert TASK in sent and str(world.project) in sent and '"is_error": true' in sent
    assert "quince" not in sent and not (world.project / "ran").exists()
    assert standing(world) == ("accepted", "applied")


def test_the_real_claude_is_given_the_task_in_its_session_only_for_the_code(world):
    planted(world, Repair(TASK), status="pending")
    world.needs("node")
    session = "11111111-1111-4111-8111-111111111111"

    def typed(words):
        command = [world.needs("claude"), "-p", words, "--resume", session]
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, timeout=120, check=True, **pipes).stdout

    with world.model_api():
        world.run("setup", "--yes", "--agent", "claude")
        claude(world, "--session-id", session)
        confirmation = re.search(r"/counsel apply 1 \w{4}", preview := typed("/counsel apply 1"))[0]
        assert TASK in preview and "nothing was done" in typed("/counsel apply 1 code")
        claude(world, "--resume", session)
        assert TASK not in json.dumps(world.api_requests())
        assert standing(world) == ("pending", "not applied")
        assert TASK in claude(world, "--resume", session, prompt=confirmation)[-1]
        assert standing(world) == ("accepted", "handed over")
        assert "marked as done" in typed("/counsel done 1")
    assert standing(world) == ("accepted", "applied")


@pytest.mark.parametrize(
    ("agent", "option", "mention"),
    [
        ("copilot", "--interactive", "(@a.txt"),
        ("opencode", "--prompt", "(@a.txt"),
        ("gemini", "--prompt-interactive", "(\\@a.txt"),  # It would send that file.
    ],
)
def test_another_client_is_started_in_its_own_way(world, agent, option, mention):
    planted(world, Repair(f"{TASK} (@a.txt"), agents=[agent])
    stand_in(world)
    started = stand_in(world, agent)
    hand_over(world, "y", "n")
    _, _, given, task = json.loads(started.read_text())
    assert given == option and f"{TASK} {mention}" in task


def test_the_real_codex_takes_the_task_as_text(world):
    planted(world, Repair(f"{TASK} {ODD}"), agents=[CODEX])
    started = stand_in(world, "codex")
    hand_over(world, "y", "n")
    (world.bin / "codex").unlink()
    with world.model_api() as api:
        Codex(world, api).exec(*json.loads(started.read_text())[2:])
    sent = json.dumps(world.api_requests()[-1])
    assert TASK in sent and "quince" not in sent


def test_the_agent_that_had_the_friction_gets_one_argument_which_is_what_was_shown(world):
    planted(world, Repair(ODD), agents=[CODEX])
    other, started = stand_in(world), stand_in(world, "codex")
    _, seen = hand_over(world, "y", "n", cwd=world.home)
    folder, has_terminal, task = json.loads(started.read_text())
    assert (folder, has_terminal, other.exists()) == (str(world.project), True, False)
    assert task.startswith("Make this repair:") and task in seen.replace("\r\n", "\n")
    assert "$HOME" in task and "\x1b" not in task and not (world.project / "ran").exists()
    assert standing(world) == ("accepted", "handed over")
    assert "Next      counsel ledger done 1" in world.run("ledger", "show", 1).stdout


def test_an_agent_that_fails_was_handed_nothing(world):
    planted(world, Repair(TASK))
    stand_in(world, then="exit 3")
    code, seen = hand_over(world, "y")
    assert (code, state(world)) == (1, "not applied")
    assert "exited with 3" in seen and "counsel ledger done 1" in seen


def test_ctrl_c_is_for_the_agent(world):
    planted(world, Repair(TASK))
    world.program("claude", "trap 'exit 0' INT; echo working; while :; do sleep 0.05; done")
    with at_a_terminal("do", 1) as person:
        person.expect(b"[y/N]")
        person.type("y\r")
        person.expect(b"working")
        person.type("\x03")
        person.expect(b"Is the repair done?")


def test_it_is_not_asked_about_once_it_was_marked_from_inside_the_session(world):
    planted(world, Rule("Be kind."), Repair(TASK))
    do(world, 1)
    stand_in(world, then="counsel ledger done 1")
    with at_a_terminal("do", 1, "--stronger") as person:
        person.expect(b"[y/N]")
        assert person.leave("y") == 0
    item = world.json("ledger")[0]
    assert item["done_by_hand"] and item["remedy"]["kind"] == "repair"


@pytest.mark.parametrize("why", ["no terminal", "no client", "--copy", "execution", "elsewhere"])
def test_otherwise_it_is_copied(world, why):
    planted(world, Repair(TASK), project="/gone/away" if why == "elsewhere" else None)
    started = world.root / "none" if why == "no client" else stand_in(world)
    env = os.environ | ({"COUNSEL_EXECUTION": "off"} if why == "execution" else {})
    if why == "no terminal":
        seen = do(world, 1).stdout
    else:
        with at_a_terminal("do", 1, *[why] * (why == "--copy"), env=env) as person:
            person.expect(b"clipboard? [y/N]")
            person.leave("y")
            seen = person.seen.decode()
    assert f"\n{TASK}" in seen and "counsel ledger done 1" in seen and not started.exists()


@pytest.mark.parametrize("why", ["execution", "too long"])
def test_the_session_gets_no_task_that_it_may_not_have_or_would_get_in_part(world, why):
    planted(world, Repair(TASK + " Really." * (1240 if why == "too long" else 1)))
    world.settings(f"execution = {json.dumps(why != 'execution')}")
    assert confirmed_by_slash(world)["decision"] == "block"


def test_a_code_does_not_confirm_a_task_that_was_reworded_since(world):
    planted(world, Repair(TASK))
    code = re.search(r"apply 1 \w{4}", slash(world, "apply 1")["reason"])[0]
    world.run("ledger", "edit", 1, "--text", "Delete `a.py`.")
    assert "nothing was done" in slash(world, code)["reason"]


def days_later(monkeypatch, days):
    monkeypatch.setenv("COUNSEL_NOW", clock.iso(clock.now() + days * clock.DAY))


def measured_since(world):
    return clock.day(world.json("ledger", "show", 1)["verdict"]["since"])


def test_a_fix_made_by_hand_is_measured_from_then_and_that_can_be_taken_back(world, monkeypatch):
    world.habit(bare_pytest)
    world.advice()
    world.run("accept", 1)
    accepted_on = clock.day(clock.now())
    days_later(monkeypatch, 5)
    assert "will say whether it works" in world.run("ledger", "done", 1).stdout
    made_on = clock.day(clock.now())
    days_later(monkeypatch, 2)
    world.run("ledger", "done", 1)
    assert (state(world), measured_since(world)) == ("applied", made_on)
    for options in ([], ["--undo"]):
        assert "counsel ledger done 1 --undo" in do(world, 1, *options, exit=1).stderr
    world.run("ledger", "done", 1, "--undo")
    assert (state(world), measured_since(world)) == ("not applied", accepted_on)
    assert "not marked" in world.run("ledger", "done", 1, "--undo", exit=1).stderr


def test_marking_the_wrong_one_leaves_no_trace_in_its_status(world):
    planted(world, Repair(TASK), status="pending")
    assert world.json("ledger", "done", 1)["status"] == "accepted"
    assert world.json("ledger", "done", 1, "--undo")["status"] == "pending"
    planted(world, Repair(TASK), status="dismissed")
    world.run("ledger", "done", 1, 2, exit=1)
    assert state(world) == "not applied"


def test_saying_late_that_it_was_done_keeps_the_verdict_that_it_has_earned(world, monkeypatch):
    world.habit(bare_pytest, days=range(1, 13))
    world.advice()
    world.run("accept", 1)
    accepted_on = clock.day(clock.now())
    days_later(monkeypatch, 15)
    world.habit(proper_pytest, days=range(1, 13))
    assert world.json("ledger", "show", 1)["status"] == "adopted"
    assert world.json("ledger", "done", 1)["status"] == "adopted"
    assert (measured_since(world), state(world)) == (accepted_on, "applied")


def test_what_counsel_wrote_is_done_by_hand_only_once_it_has_gone_missing(world):
    applied(world, Rule("Be kind."), "--team")
    assert "applied #1 itself" in world.run("ledger", "done", 1, exit=1).stderr
    (world.project / "CLAUDE.md").write_text("Be kind, in my own words.\n")
    assert state(world) == "missing"
    world.run("ledger", "done", 1)
    assert state(world) == "applied"


def test_undoing_a_stronger_fix_leaves_the_repair_that_was_made(world):
    planted(world, Repair(TASK), Rule("Be kind."))
    world.run("ledger", "done", 1)
    do(world, 1, "--stronger")
    do(world, 1, "--undo")
    item = ledger.find(world.store(), 1)
    assert (item.fix.state, item.step) == ("applied", 0)


def test_a_handover_whose_terminal_was_closed_still_counts(world):
    planted(world, Repair(TASK))
    db = world.store()
    stored.start_attempt(db, stored.begin_attempt(db, 1, "apply", "RUN", 0), b"[]", team=False)
    world.advice()
    assert state(world) == "handed over"
