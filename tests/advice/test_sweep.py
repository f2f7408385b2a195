import json
import os
import signal
import subprocess
import sys
import time

import pytest

from counsel.agents.claude.judge import ClaudeJudge
from tests.support.habits import bare_pytest, mock_complaints, old_file, pattern
from tests.support.world import SHARED


@pytest.fixture
def small_batches(monkeypatch):
    """A batch holds only a few padded turns."""
    monkeypatch.setattr(ClaudeJudge, "batch_bytes", 4400)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_the_judge_words_a_suggestion_and_the_store_counts_and_quotes_it(world):
    mock_complaints(world)
    world.judge({"answer": pattern()})
    report = world.json("report")
    (found,) = report["suggestions"]
    assert found["title"] == "You keep telling the agent not to mock the database."
    assert (found["sessions"], found["occurrences"], found["cost"]["turns"]) == (3, 3, 3)
    assert [item["quote"] for item in found["evidence"]] == [f"why mock aa{c}" for c in "bcd"]
    assert report["coverage"]["judged_prompts"] == 3


def test_each_turn_is_judged_once_even_if_its_log_is_rewritten(world):
    mock_complaints(world)
    world.judge()
    world.run("sweep")
    for log in world.claude.rglob("*.jsonl"):
        log.write_bytes(b"\n" + log.read_bytes())
    mock_complaints(world, [4])
    world.run("sweep")
    world.run("report")
    assert [call["prompt"].count("why mock") for call in world.judge_calls("reader")] == [3, 1]


def test_a_report_that_follows_a_finished_one_does_not_load_the_investigation(world):
    def loads_it():
        command = [sys.executable, "-X", "importtime", "-m", "counsel", "report"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return "counsel.judge.investigator" in done.stderr

    mock_complaints(world)
    world.judge({"answer": pattern()})
    assert [loads_it(), loads_it()] == [True, False]
    mock_complaints(world, [4])
    assert [loads_it(), loads_it()] == [True, False]


def test_a_report_is_one_pass_and_says_how_much_it_covered(world, small_batches):
    mock_complaints(world, range(1, 9), padding=2)
    world.judge()
    done = world.run("report")
    assert "Sending up to 24 turns" in done.stderr
    said, (call,) = done.stdout, world.judge_calls("reader")
    assert f"judge has read {call['prompt'].count('person')} of those prompts" in said
    assert "24 prompts" in said
    assert "counsel sweep --full" in said


def test_a_sweep_takes_the_densest_batches_first(world, small_batches):
    mock_complaints(world, range(1, 5), padding=2)
    world.save(world.session(9).run("ls").rejected("rm a", "never delete files here"))
    world.judge()
    world.run("sweep", "--batches", 1)
    (call,) = world.judge_calls("reader")
    assert "never delete files here" in call["prompt"]
    assert world.json("sweep", "--full")["coverage"]["judged_prompts"] == 12


def test_a_topic_spread_over_daily_sweeps_adds_up(world):
    for day in (3, 2, 1):
        mock_complaints(world, [day])
        known = {"topics": [{"known": "~not to mock", "events": ["~why mock"]}]}
        world.judge(
            {"when": '"known":"t', "asks": "reader", "answer": known}, {"answer": pattern()}
        )
        found = world.json("sweep")["suggestions"]
        assert [s["sessions"] for s in found] == ([3] if day == 1 else [])


def test_each_batch_sees_the_topics_that_this_sweep_has_named(world, small_batches):
    mock_complaints(world, padding=3)
    world.judge({"asks": "reader", "answer": pattern()})
    world.run("sweep")
    readings = world.judge_calls("reader")
    assert ["not to mock" in call["prompt"] for call in readings] == [False, True, True]


def test_a_sweep_with_nothing_new_sends_nothing(world):
    mock_complaints(world)
    world.habit(bare_pytest)
    world.judge({"answer": pattern()})
    first, sent = world.json("sweep")["suggestions"], len(world.judge_calls())
    assert world.json("sweep", "--full")["suggestions"] == first
    assert world.json("report")["suggestions"] == first
    assert len(world.judge_calls()) == sent


def test_a_lead_is_diagnosed_again_only_when_it_has_grown_by_half(world):
    world.judge()
    asked = []
    for days in ((9, 8, 7, 6), (5,), (4,)):
        world.habit(lambda s: s.run("npm start", "Error: listen EADDRINUSE", 1), days)
        world.run("sweep")
        asked.append(len(world.judge_calls("investigator")))
    assert asked == [1, 1, 2]


def test_local_findings_appear_before_the_judge_answers(world):
    world.habit(lambda s: bare_pytest(s.prompt("test it")))
    world.judge({"sleep": 600})
    report = world.spawn("report")
    try:
        assert "Found so far" in report.stdout.readline()
        assert (
            "`pytest` fails in all of the last 3 Claude Code sessions" in report.stdout.readline()
        )
    finally:
        report.terminate()
        report.communicate()


@pytest.mark.parametrize(("command", "most"), [(["report"], 100_000), (["sweep"], 300_000)])
def test_a_judge_that_always_wants_more_stays_within_the_tokens(world, command, most):
    old_file(world.project / "CLAUDE.md", "".join(f"- Mind part {n}.\n" for n in range(9000)))
    mock_complaints(world, range(1, 29), padding=9)
    world.judge({"answer": pattern() | {"calls": [["read", {"path": "CLAUDE.md"}]] * 30}})
    world.run(*command)
    assert "No more can be shown" in world.tool_results("read")[-1]
    sent = "".join(call["prompt"] + "".join(call["args"]) for call in world.judge_calls())
    sent += "".join(world.tool_results())
    assert len(sent.encode()) / 3 < most


def test_show_payload_prints_exactly_what_is_sent_and_sends_nothing(world, small_batches):
    mock_complaints(world, padding=2)
    world.judge()
    shown = world.run("sweep", "--show-payload").stdout
    assert world.judge_calls() == []
    world.run("sweep")
    calls = world.judge_calls("reader")
    assert shown.count("=== request") == len(calls) + 1 == 3  # and the investigation
    for call in calls:
        sent = [
            call["args"][call["args"].index(f) + 1] for f in ("--system-prompt", "--json-schema")
        ]
        assert all(part in shown for part in [call["prompt"], *sent])


def test_a_turn_is_read_with_what_the_agent_had_just_done(world):
    session = world.session().edit("a.py").run("make test", "1 failed", 1).reply("All set.")
    world.save(session.prompt("look at @/etc/passwd"))
    payload = world.run("report", "--show-payload").stdout
    assert "edited a.py; make test FAILED; said: All set." in payload
    assert "@" not in payload.partition("=== request")[2]


def test_instructions_that_only_another_agent_reads_are_neither_held_against_claude_nor_sent(world):
    old_file(world.home / ".codex/AGENTS.md", "- Never use `npm`, says the client.\n")
    world.habit(lambda s: s.prompt("hi").run("npm i"))
    assert world.advice() == []
    payload = world.run("sweep", "--show-payload").stdout
    assert '"lead":"L' in payload
    assert "says the client" not in payload


def test_a_project_that_is_excluded_after_it_was_recorded_is_not_sent(world):
    mock_complaints(world)
    world.run("sync")
    world.settings(f'exclude = ["{world.project}"]')
    assert "why mock" not in world.run("sweep", "--show-payload").stdout


def test_a_digest_of_many_projects_with_long_instructions_stays_small(world):
    for number in range(20):
        lines = "".join(
            f"- Always do thing {n} of project {number} with care.\n" for n in range(500)
        )
        folder = old_file(world.root / f"p{number}/CLAUDE.md", lines).parent
        world.save(world.session(project=folder).prompt("hello"))
    assert len(world.run("report", "--show-payload").stdout) < 40_000


def test_an_answer_outside_the_schema_is_refused_and_the_work_stays_queued(world):
    mock_complaints(world)
    world.judge({"answer": {"topics": "none"}})
    report = world.json("sweep", exit=1)
    assert (report["suggestions"], report["coverage"]["judged_prompts"]) == ([], 0)


def test_a_failed_judge_is_a_failure_with_the_local_findings_and_never_an_all_clear(world):
    mock_complaints(world)
    limit = {"is_error": True, "api_error": "usage_limit_reached", "result": "Resets at 5pm"}
    world.judge({"result": limit, "exit": 1})
    result = world.run("report", exit=1)
    assert "Resets at 5pm" in result.stderr
    assert "no all-clear" in result.stdout
    world.habit(bare_pytest)
    assert "`pytest` fails" in world.run("report", exit=1).stdout


def test_with_no_claude_a_report_is_local_and_says_so(world):
    world.habit(bare_pytest)
    said = " ".join(world.run("report").stdout.split())
    assert "none of claude, codex, copilot, opencode and gemini is installed" in said


def test_the_user_is_told_who_pays(world, monkeypatch):
    mock_complaints(world)
    world.judge()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    assert "ANTHROPIC_API_KEY, not a subscription" in world.run("sweep").stderr


def test_a_large_spend_is_confirmed_on_a_terminal(world):
    mock_complaints(world)
    world.judge()
    world.settings("confirm_tokens = 10")
    ours, theirs = os.openpty()
    os.write(ours, b"n\n")
    out, err = world.spawn("sweep", stdin=theirs).communicate()
    assert "Go ahead?" in err
    assert "you declined" in out
    assert world.judge_calls() == []


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_an_interrupted_sweep_leaves_no_child_and_the_next_one_resumes(world, ending):
    mock_complaints(world, [1, 2], padding=110)
    world.judge({"when": "mock aab", "sleep": 600})
    sweep = world.spawn("sweep")
    wait_for(lambda: any("mock aab" in call["prompt"] for call in world.judge_calls()))
    sweep.send_signal(getattr(signal, ending))
    sweep.communicate()
    first = world.judge_calls()
    wait_for(lambda: not any(is_alive(call["pid"]) for call in first))
    world.judge()
    coverage = world.json("sweep")["coverage"]
    assert coverage["judged_prompts"] == coverage["prompts"]
    assert not any("mock aac" in call["prompt"] for call in world.judge_calls()[len(first) :])


def test_two_sweeps_at_once_judge_nothing_twice(world):
    mock_complaints(world)
    world.judge({"sleep": 1})
    sweeps = [world.spawn("sweep") for _ in range(2)]
    assert [(sweep.communicate(), sweep.returncode)[1] for sweep in sweeps] == [0, 0]
    assert [call["asks"] for call in world.judge_calls()] == ["reader", "investigator"]


def test_background_sweeps_wait_for_turns_cool_down_and_stop_at_the_daily_cap(world, monkeypatch):
    def sweep_at(time):
        monkeypatch.setenv("COUNSEL_NOW", f"2027-03-{time}")
        world.run("sweep", "--background")
        return len(world.judge_calls("reader"))

    monkeypatch.setenv("COUNSEL_NOW", "2027-03-10T09:00")
    usage = {
        "structured_output": {"topics": [], "suggestions": []},
        "usage": {"input_tokens": 149_000},
    }
    world.judge({"result": usage})
    mock_complaints(world, range(1, 10))
    assert sweep_at("10T09:00") == 0
    mock_complaints(world, [10])
    assert sweep_at("10T09:14") == 0
    assert sweep_at("10T09:16") == 1
    mock_complaints(world, range(11, 22))
    assert sweep_at("10T12:00") == 1
    assert sweep_at("11T09:30") == 2


def test_the_judge_sees_nearly_every_real_correction_for_few_bytes(world, real_logs):
    command = [sys.executable, SHARED / "tools/judge_coverage.py", real_logs, "--"]
    done = subprocess.run([*command, "counsel-sweep", "--full"], capture_output=True, check=True)
    measured = json.loads(done.stdout)
    assert measured["shown"] >= 0.95 * measured["corrections"] > 0
    assert measured["bytes"] <= 1_089_645 / 4
