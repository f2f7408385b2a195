"""Each subagent's task, call and report, in logs that the real clients wrote."""

import json
import shutil

import pytest

from tests.support.rollouts import Rollout
from tests.support.world import SAMPLES


def started(events):
    return [(e.text, e.output) for e in events if e.subagent]


def test_claudes_calls_name_their_subagents_and_hold_their_reports(world):
    shutil.copytree(SAMPLES / "claude", world.claude)
    events = world.events()
    assert ("Audit\nAudit cart.py for bugs.", "Quantity is ignored.") in started(events)
    assert any("Only test_cart.py calls total()." in report for _, report in started(events))
    assert {e.actor for e in events if e.actor} <= {e.subagent for e in events}


def test_a_background_report_may_arrive_in_a_later_sync(world):
    launched = {"toolUseResult": {"agentId": "a1", "isAsync": True}}
    session = world.session().call("Agent", {"description": "Audit"}, "Launched.", **launched)
    world.save(session)
    assert started(world.events()) == [("Audit", "Launched.")]
    report = "A finding. " * 300 + "The end."
    notice = f"<task-id>a1</task-id><status>completed</status><result>{report}</result>"
    world.save(session.prompt(f"<task-notification>{notice}</task-notification>"))
    assert started(world.events()) == [("Audit", report)]


def test_codexs_call_names_its_subagent_whose_last_reply_is_the_report(world):
    shutil.copytree(SAMPLES / "codex", world.home / ".codex")
    events = world.events()
    (call,) = [event for event in events if event.subagent]
    assert "Audit cart.py for bugs." in call.text
    assert [e.kind for e in events if e.actor == call.subagent][-1] == "reply"


def pairs(world, session):
    (subagent,) = world.json("show", session.id)["subagents"]
    tasks = [(task["task"], task["report"]) for task in subagent["tasks"]]
    assert (subagent["task"], subagent["report"]) == tasks[0]
    return tasks


def spawned(world):
    parent = Rollout(world).prompt("review it")
    return parent.call("spawn_agent", {"message": "Review A."}, '{"agent_id":"t1"}')


def send(parent, task):
    return parent.call("send_input", {"target": "t1", "message": task}, '{"submission_id":"s"}')


def wait(parent, report):
    status = {"status": {"t1": {"completed": report}}}
    return parent.call("wait_agent", {"targets": ["t1"]}, json.dumps(status))


def notify(parent, report):
    said = json.dumps({"agent_path": "t1", "status": {"completed": report}})
    text = f"<subagent_notification>\n{said}\n</subagent_notification>"
    return parent.add("response_item", type="message", role="user", content=[{"text": text}])


def test_each_of_a_codex_subagents_tasks_has_its_own_report(world):
    parent = spawned(world)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    child = Rollout(world, id="t1", source=source)
    child.at = parent.at
    child.prompt("Review A.").reply("Looking.").run("ls").reply("A is fine.")
    parent.at = child.at
    child.at = send(parent, "Review B.").at
    child.prompt("Review B.").run("ls").prompt("Review C.").reply("C is broken.").save()
    parent.save()  # It stops before the third task.
    expected = [("Review A.", "A is fine."), ("Review B.", ""), ("Review C.", "C is broken.")]
    assert pairs(world, parent) == expected
    for options in ([], ["--markdown"]):
        lines = world.run("show", parent.id, *options).stdout.splitlines()
        assert any("Review C." in line and "C is broken." in line for line in lines)


@pytest.mark.parametrize("hear", [wait, notify])
def test_without_its_own_log_the_reports_are_what_the_parent_heard(world, hear):
    long = "A finding. " * 200 + "The end."
    (parent := spawned(world)).save()
    assert pairs(world, parent) == [("Review A.", "")]
    hear(send(hear(parent, long), "Review B."), "B is fine.").save()
    assert pairs(world, parent) == [("Review A.", long), ("Review B.", "B is fine.")]


def test_a_late_notice_is_no_answer_to_the_next_task(world):
    parent = notify(send(wait(spawned(world), "No findings."), "Review B."), "No findings.")
    parent.save()
    assert pairs(world, parent) == [("Review A.", "No findings."), ("Review B.", "")]
    wait(parent, "No findings.").save()
    assert pairs(world, parent)[1] == ("Review B.", "No findings.")


def test_a_newer_codex_names_the_subagent_in_items_and_delivers_reports_as_messages(world):
    parent = Rollout(world).prompt("review it")
    for tool, task in [("spawn_agent", "A"), ("followup_task", "B")]:
        given = json.dumps({"message": f"Review {task}."})
        parent.add("response_item", type="function_call", name=tool, arguments=given, call_id=task)
        names = {"agent_thread_id": "t1", "agent_path": "/root/audit"}
        parent.event("item_completed", item={"type": "SubAgentActivity", "id": task} | names)
        parent.add("response_item", type="function_call_output", output="", call_id=task)
        content = [{"text": f"Message Type: FINAL_ANSWER\nPayload:\n{task} is fine."}]
        parent.add("response_item", type="agent_message", author="/root/audit", content=content)
    parent.save()
    assert pairs(world, parent) == [("Review A.", "A is fine."), ("Review B.", "B is fine.")]


def test_a_claude_subagent_that_is_resumed_keeps_each_report(world):
    session, named = world.session(), {"toolUseResult": {"agentId": "a1"}}
    session.call("Agent", {"description": "Audit"}, "One bug.", **named)
    queued = {"toolUseResult": {"agentId": "a1", "status": "queued_to_running"}}
    session.call("Agent", {"description": "Hurry", "resume": "a1"}, "Queued.", **queued)
    world.save(session.call("Agent", {"description": "Fix", "resume": "a1"}, "Fixed.", **named))
    assert pairs(world, session) == [("Audit", "One bug."), ("Fix", "Fixed.")]


def test_a_message_that_resumes_a_claude_subagent_is_its_next_task(world):
    session, own = world.session(), {"isSidechain": True, "agentId": "a1"}

    def work(task, report, **fields):
        session.prompt(task, **own, **fields).reply(report).records[-1].update(own)

    launched = {"toolUseResult": {"agentId": "a1", "isAsync": True}}
    session.call("Agent", {"description": "Audit", "prompt": "Audit it."}, "Launched.", **launched)
    work("Audit it.", "One bug.")
    resumed = {"toolUseResult": {"resumedAgentId": "a1"}}
    session.call("SendMessage", {"to": "a1", "message": "Fix it."}, "Resuming.", **resumed)
    said = "The coordinator sent a message while you were working:\nFix it."
    work(said, "Fixed.", isMeta=True, origin={"kind": "coordinator"})
    world.save(session)
    assert pairs(world, session) == [("Audit it.", "One bug."), ("Fix it.", "Fixed.")]
