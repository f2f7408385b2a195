"""Which judge sees what, and what becomes of two judges' advice."""

import json
import lzma
from pathlib import Path

import pytest

from counsel.core import clock
from counsel.core.suggestions import Probe
from counsel.store import judged_proposals
from counsel.store.judged_proposals import JudgedProposal
from tests.support.habits import mock_complaints, old_file
from tests.support.rollouts import Rollout

RELEASED = Path(__file__).parents[1] / "store/released/0.3.0.db.xz"


@pytest.mark.parametrize(
    ("requests", "sessions"),
    [
        (("more tests", "more tests"), [6]),
        (("more tests", "a release"), [3, 3]),
        (("", ""), [3, 3]),
    ],
)
def test_one_request_of_two_agents_is_one_suggestion(world, requests, sessions):
    mock_complaints(world)
    for day in (1, 2, 3):
        Rollout(world, day).prompt(f"why fake it, on day {day}").save()
    db, judges = world.store(), {"claude-code": "why mock", "codex": "why fake"}
    for (judge, words), request in zip(judges.items(), requests, strict=True):
        own = [event for event in world.events() if words in event.text]
        remedy = {"kind": "rule", "text": f"Test against the real database, in {judge}."}
        probe, seen_in = Probe([], [e.id for e in own]), [e.session for e in own]
        made = JudgedProposal(
            "You keep asking.", "No rule.", remedy, probe, 1, seen_in, stage="shown"
        )
        made.judge, made.asks_for, made.at = judge, request, clock.now()
        with db.writing():
            judged_proposals.save(db, str(world.project), made)
    assert [item["sessions"] for item in world.advice()] == sessions


def test_an_upgraded_store_keeps_the_judge_to_the_setup_until_its_owner_agrees(world, monkeypatch):
    world.state.mkdir()
    (world.state / "counsel.db").write_bytes(lzma.decompress(RELEASED.read_bytes()))
    folder = world.repository("app")
    old_file(folder / "a.js", "SOURCE-TEXT")
    world.git(folder, "add", ".")
    monkeypatch.chdir(folder)
    world.judge({"answer": {"topics": [], "calls": [("read", {"path": "a.js"})]}})

    def swept(error):
        world.habit(lambda session: session.run("make", f"fatal: {error}", 2), project=folder)
        said = world.run("sweep").stderr
        return "SOURCE-TEXT" in json.dumps(world.tool_results()), "To keep it to the setup" in said

    assert swept("the cache is locked") == (False, False)
    world.settings('judge_files = "tracked"')
    assert swept("no rule for that target") == (True, True)
