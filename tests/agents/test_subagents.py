"""Each subagent's task, call and report, in logs that the real clients wrote."""

import shutil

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
