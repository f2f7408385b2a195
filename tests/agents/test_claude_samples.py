"""Logs written by the real client, against their true counts."""

import json
import shutil
from collections import Counter

import pytest

from counsel.core.events import key_of
from tests.support.world import SAMPLES

FILES = json.loads((SAMPLES / "claude/expected.json").read_text())["files"]
OUTCOMES = {
    "rejected_by_person": "rejected",
    "stopped_while_running": "stopped",
    "needs_approval_headless": "denied",
    "deny_rule": "denied",
    "hook_block": "blocked",
}


@pytest.mark.parametrize("fork_first", [False, True])
def test_counts_match_the_client_whichever_file_is_read_first(world, fork_first):
    if fork_first:
        fork = next(SAMPLES.glob("claude/projects/*/2222*.jsonl"))
        (folder := world.claude / "projects" / fork.parent.name).mkdir(parents=True)
        shutil.copy2(fork, folder)
        world.store()
    shutil.copytree(SAMPLES / "claude", world.claude, dirs_exist_ok=True)
    events, db = world.events(), world.store()

    for expected in FILES:
        session, _, agent = expected["file"].split("/", 2)[2].partition("/subagents/agent-")
        where = (session.removesuffix(".jsonl"), agent.removesuffix(".jsonl"))
        own = [event for event in events if (event.session, event.actor) == where]
        said = {kind: [e.text for e in own if e.kind == kind] for kind in {e.kind for e in events}}
        assert said["prompt"] == expected["human_prompts"]
        assert len(said["call"]) == expected["tool_calls"]
        assert [text.split()[0] for text in said["slash"]] == expected.get("slash_commands", [])
        assert said["feedback"] == expected.get("rejection_feedback", [])
        assert said["shell"] == expected.get("shell_inputs", [])
        assert len(said["compaction"]) == expected.get("compactions", 0)
        assert len(said["api_error"]) == expected.get("api_errors", 0)
        assert sum(e.has("approved") for e in own) == expected.get("approved_by_person", 0)

        errors = Counter()
        for kind, number in expected.get("errors_by_kind", {}).items():
            errors[OUTCOMES.get(kind, "failed")] += number
        assert Counter(e.outcome for e in own if e.outcome not in ("", "ok")) == errors

        tokens = expected["tokens_in_transcript"]
        sums = ", ".join(f"total({name})" for name in tokens)
        query = f"SELECT count(*), {sums} FROM requests WHERE session = ? AND actor = ?"
        assert db.execute(query, where).fetchone() == (expected["responses"], *tokens.values())


def test_coverage_counts_plain_prompts_and_the_judge_is_not_shown_headless_ones(world, monkeypatch):
    shutil.copytree(SAMPLES / "claude", world.claude)
    monkeypatch.setenv("COUNSEL_NOW", "2027-01-02")
    coverage = world.json("report", "--no-judge")["coverage"]
    assert coverage["prompts"] == sum(len(file["human_prompts"]) for file in FILES)
    payload = world.run("sweep", "--show-payload").stdout
    assert "also update the README" in payload
    assert "use the release script" in payload
    assert "The cart total ignores quantity" not in payload


def test_reading_a_line_at_a_time_gives_the_same_events_as_reading_at_once(world):
    sample = next(SAMPLES.glob("claude/projects/*/4444*.jsonl"))
    (log := world.claude / "projects/p/log.jsonl").parent.mkdir(parents=True)
    for line in sample.read_bytes().splitlines(keepends=True):
        with log.open("ab") as file:
            file.write(line)
        world.store().close()
    gradual = world.events()
    shutil.rmtree(world.state)
    for event in (at_once := world.events()) + gradual:
        event.id = 0
    assert gradual == at_once
    assert at_once[0].source == key_of(str(log))
