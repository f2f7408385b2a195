"""Cursor's transcripts and hook payloads, shaped as its documentation describes them."""

import json
import re
import subprocess
from functools import partial

import pytest

from counsel.capture import cursor_hook
from counsel.core import clock
from tests.support.habits import files_in

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def prompt(text, time=""):
    stamp = f"<timestamp>Friday, {time} (UTC-7)</timestamp>\n" if time else ""
    content = [{"type": "text", "text": f"{stamp}<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def use(tool, **given):
    content = [{"type": "tool_use", "name": tool, "input": given}]
    return {"role": "assistant", "message": {"content": content}}


def transcript(world, *records, name="c1/c1", project=None):
    slug = re.sub(r"\W|_", "-", str(project or world.project)).lstrip("-")
    path = world.home / f".cursor/projects/{slug}/agent-transcripts/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def payload(world, command, code=0, output="", **fields):
    return {
        "conversation_id": "c1",
        "hook_event_name": "postToolUse",
        "workspace_roots": [str(world.project)],
        "tool_name": "Shell",
        "tool_input": {"command": command},
        "tool_output": json.dumps({"exitCode": code, "output": output}),
    } | fields


def hook(world, *args, **fields):
    cursor_hook.record(payload(world, *args, **fields))


def calls(world):
    return [(e.command or e.action, e.outcome) for e in world.events() if e.kind == "call"]


def test_a_transcript_gives_words_calls_times_and_the_project(world):
    reply = {"role": "assistant", "message": {"content": [{"type": "text", "text": "On it."}]}}
    stopped = {"type": "turn_ended", "status": "aborted"}
    records = [prompt("fix it", "Jan 1, 2027, 3:28 PM"), reply, use("Shell", command="pytest")]
    transcript(world, *records, use("StrReplace", path="/a.py", new_string="x"), stopped)
    transcript(world, prompt("look around"), name="c1/subagents/s1")

    events = sorted(world.events(), key=lambda event: event.actor)
    assert [(e.session, e.actor, e.kind, e.action, e.text, e.outcome) for e in events] == [
        ("c1", "", "prompt", "", "fix it", ""),
        ("c1", "", "reply", "", "On it.", ""),
        ("c1", "", "call", "test", "pytest", ""),
        ("c1", "", "call", "write", "x", ""),
        ("c1", "", "interrupt", "", "", ""),
        ("c1", "s1", "brief", "", "look around", ""),
    ]
    assert (clock.iso(events[0].at), events[0].cwd) == ("2027-01-01T22:28:00Z", str(world.project))


def test_a_task_notice_is_not_the_persons_whatever_query_comes_with_it(world):
    notice = "<system_notification>\nThe following task has finished.\n</system_notification>\n"
    told = prompt("Perform any necessary follow-up actions.", "Jan 1, 2027, 3:29 PM")
    block = told["message"]["content"][0]
    block["text"] = block["text"].replace("<user_query>", f"{notice}<user_query>")
    transcript(world, told, prompt(f"{notice}Carry on."), prompt("What is <system_notification>?"))
    assert [event.text for event in world.events() if event.is_turn] == [
        "What is <system_notification>?"
    ]


def test_a_project_from_another_machine_is_recognised_in_its_paths(world):
    transcript(world, use("Read", path="/Users/me/my-shop/src/a.py"), project="/Users/me/my-shop")
    assert world.store().execute("SELECT project FROM sessions").fetchone() == (
        "/Users/me/my-shop",
    )


@pytest.mark.parametrize("order", ["ht", "hst", "tsh", "tshst"])
def test_outcomes_join_their_calls_once_in_any_order(world, order):
    def hooks():
        for _ in range(2):  # The user's and the project's hooks both fire.
            hook(world, "make", 2, "Error: boom", tool_use_id="1")
        hook(world, "", tool_name="Write", tool_input={"file_path": "/a.py"}, tool_output="")
        hook(world, "make", tool_use_id="2")
        hook(world, "rm x", hook_event_name="postToolUseFailure", failure_type="permission_denied")

    make = use("Shell", command="make")
    records = [
        prompt("go"),
        make,
        use("StrReplace", path="/a.py"),
        make,
        use("Shell", command="rm x"),
    ]
    for step in order:
        {"h": hooks, "s": world.store, "t": partial(transcript, world, *records)}[step]()

    assert calls(world) == [("make", "failed"), ("write", "ok"), ("make", "ok"), ("rm x", "denied")]
    failure = next(event for event in world.events() if event.outcome == "failed")
    assert (failure.exit_code, failure.error) == (2, "Error: boom")
    assert (world.events()[0].kind == "prompt") == (order != "hst")


def test_calls_from_before_the_hook_was_installed_take_no_later_outcome(world, monkeypatch):
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-01T17:00:30Z")
    hook(world, "make", 2)
    first, second = prompt("a", "Jan 1, 2027, 9:00 AM"), prompt("b", "Jan 1, 2027, 10:00 AM")
    transcript(world, first, use("Shell", command="make"), second, use("Shell", command="make"))
    assert calls(world) == [("make", ""), ("make", "failed")]


def test_the_installed_hook_is_silent_private_and_redacts(world):
    (world.home / ".cursor").mkdir()
    world.run("hook", "install", "--agent", "cursor")
    entries = json.loads((world.home / ".cursor/hooks.json").read_text())["hooks"]
    command = entries["postToolUse"][0]["command"].partition(" 2>")[0]
    good = payload(world, f"login {SECRET} \ud800", 1, SECRET, conversation_id="../../c1")
    for stdin in ("\ufeff" + json.dumps(good), "", "[]", '{"conversation_id": 1}'):
        done = subprocess.run(command, shell=True, input=stdin.encode(), capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")

    (spool,) = (world.state / "cursor").iterdir()
    assert spool.stat().st_mode & 0o777 == 0o600
    assert [outcome for _, outcome in calls(world)] == ["failed"]
    assert not any(SECRET.encode() in data for data in files_in(world.state).values() if data)


def test_an_excluded_project_is_neither_spooled_nor_recorded(world):
    world.settings(f'exclude = ["{world.project}"]')
    hook(world, "make")
    transcript(world, prompt("private"))
    assert (world.events(), (world.state / "cursor").exists()) == ([], False)


def test_friction_that_only_the_hook_saw_becomes_a_rule_that_cursor_reads(world, monkeypatch):
    now = clock.now()
    for day in (3, 2, 1):
        monkeypatch.setenv("COUNSEL_NOW", clock.iso(now - day * clock.DAY))
        hook(world, "pytest -x", 127, "bash: pytest: command not found", conversation_id=f"c{day}")
        hook(world, "uv run pytest -x", 0, "4 passed", conversation_id=f"c{day}")
    monkeypatch.delenv("COUNSEL_NOW")
    (found,) = world.advice()
    world.run("ledger", "accept", found["id"])
    world.run("do", found["id"], input="y\n")
    (rule,) = world.project.glob(".cursor/rules/*.mdc")
    assert "uv run pytest" in rule.read_text()
