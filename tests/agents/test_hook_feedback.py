"""What hooks said is on record, and is never taken for the person's words."""

import pytest

from tests.support.rollouts import Rollout

KEY = "gh" + "p_" + "q7Xw2Lr9Tk4Zb8Nc1Vm6Hs3Jd5Fg0YaPuEiO"
BROKEN = "Failed with non-blocking status code: sh: notify: not found"
PADDING = "✓ fine\n" * 400


def report(session, kind, name="PostToolUse:Edit", **fields):
    named = {"type": kind, "hookName": name, "hookEvent": name.partition(":")[0]}
    return session.record("attachment", attachment=named | fields)


def hooks(world):
    return [(e.tool, e.outcome, e.text) for e in world.events() if e.kind == "hook"]


RECORDED = {
    "a stop, told three ways": (
        lambda s: (
            report(s, "hook_blocking_error", "Stop", blockingError={"blockingError": "Test it"})
            .prompt("Stop hook feedback:\n[./gate]: Test it", isMeta=True)
            .record("system", subtype="stop_hook_summary", hookErrors=["[./gate]: Test it"])
        ),
        ("Stop", "blocked", "[./gate]: Test it"),
    ),
    "a block after an edit": (
        lambda s: report(
            s, "hook_blocking_error", blockingError={"blockingError": "E1", "command": "./lint"}
        ),
        ("PostToolUse:Edit", "blocked", "[./lint]: E1"),
    ),
    "a failure, told twice": (
        lambda s: report(
            s, "hook_non_blocking_error", "Stop", stderr=BROKEN, command="notify"
        ).record("system", subtype="stop_hook_summary", hookErrors=[BROKEN]),
        ("Stop", "failed", "[notify]: sh: notify: not found"),
    ),
    "a failure in the background": (
        lambda s: report(s, "async_hook_response", "Stop", exitCode=127),
        ("Stop", "failed", "Exit code 127"),
    ),
    "a time-out": (
        lambda s: report(s, "hook_cancelled", command="./slow", timedOut=True, durationMs=30_000),
        ("PostToolUse:Edit", "failed", "[./slow]: Timed out"),
    ),
    "a warning": (
        lambda s: report(s, "hook_system_message", "PreToolUse:Bash", content="Use git rm"),
        ("PreToolUse:Bash", "ok", "Use git rm"),
    ),
    "an older client's line": (
        lambda s: s.record(
            "system",
            content="\x1b[1mStop\x1b[22m [fmt] failed with non-blocking status code 1: no",
        ),
        ("Stop", "failed", "[fmt]: no"),
    ),
}
LEFT_OUT = {
    "a success": lambda s: report(s, "hook_success", content="formatted", exitCode=0),
    "a success in the background": lambda s: report(s, "async_hook_response", exitCode=0),
    "a greeting": lambda s: report(s, "hook_system_message", "SessionStart", content="Hello"),
    "an interrupted hook": lambda s: report(s, "hook_cancelled", command="./slow"),
    "our own words": lambda s: s.prompt("Stop hook feedback:\nRun the tests. (counsel guard 3)"),
    "our own failure": lambda s: report(
        s, "hook_cancelled", command="python /lib/counsel/hook.py check /s", timedOut=True
    ),
    "a question about it": lambda s: s.prompt("Why the Stop hook feedback: again?"),
}


@pytest.mark.parametrize("name", RECORDED)
def test_what_a_hook_said_is_one_event_and_no_turn(world, name):
    script, expected = RECORDED[name]
    world.save(script(world.session().prompt("go")))
    assert hooks(world) == [expected]
    assert [event.text for event in world.events() if event.is_turn] == ["go"]


@pytest.mark.parametrize("name", LEFT_OUT)
def test_routine_and_our_own_hooks_leave_no_event(world, name):
    world.save(LEFT_OUT[name](world.session().prompt("go")))
    assert hooks(world) == []


def test_every_block_is_kept_and_a_broken_hook_once_even_across_syncs(world):
    session = world.session()
    for _ in range(3):
        report(session, "hook_non_blocking_error", stderr=BROKEN)
        world.save(session.prompt("Stop hook feedback:\nGo on"))
        world.store()
    assert [outcome for _, outcome, _ in hooks(world)] == ["failed", *["blocked"] * 3]


def test_a_hooks_words_are_redacted_and_bounded(world):
    world.save(world.session().prompt(f"Stop hook feedback:\n[T={KEY} a]: {KEY}\n{PADDING * 9}"))
    (event,) = world.events()
    assert KEY not in repr(event)
    assert len(event.text) < 2100


def test_codex_stop_feedback_is_recorded(world):
    text = '<hook_prompt hook_run_id="stop:0:/p/hooks.json">Run a &amp;&amp; b</hook_prompt>'
    content = [{"type": "input_text", "text": text}]
    Rollout(world).add("response_item", type="message", role="user", content=content).save()
    assert hooks(world) == [("Stop", "blocked", "[stop:0:/p/hooks.json]: Run a && b")]


def test_a_log_that_was_read_before_gains_its_hooks_in_their_place(world):
    session = world.session().prompt("go").reply("Done.")
    world.save(session.prompt("Stop hook feedback:\nTest it").reply("Tested."))
    db = world.store()
    with db.writing():
        db.execute("DELETE FROM events WHERE kind = 'hook'")
        db.execute("UPDATE sources SET version = 'older'")
    shown = world.run("show", session.id, "--events").stdout
    assert (
        shown.index("Done.") < shown.rindex("Stop hook [blocked] Test it") < shown.rindex("Tested.")
    )


@pytest.mark.parametrize(
    ("command", "line", "after", "outcome"),
    [
        ("git commit -m a | cat", "husky - pre-commit script failed (code 1)", "", "failed"),
        ("git commit -m a; ls", "ruff.........................Failed", "", "failed"),
        (
            "git push | cat",
            " ! [remote rejected] a -> a (pre-receive hook declined)",
            "error: failed to push",
            "failed",
        ),
        ("git commit -m a || git commit -am a", "ruff......Failed", "[main 1a2b3c4] a", "ok"),
        ("./ship", "BLOCKED: not from this branch", "", "ok"),
    ],
)
def test_a_refusal_within_a_call_that_exited_0_is_kept(world, command, line, after, outcome):
    world.save(world.session().run(command, f"{PADDING}{line}\n{PADDING}{after}"))
    (call,) = world.events()
    assert (call.outcome, line.strip() in call.output) == (outcome, True)


def test_a_file_that_quotes_a_refusal_is_no_refusal(world):
    world.save(world.session().run("cat log | head -999", f"{PADDING}BLOCKED: no\n{PADDING}"))
    (call,) = world.events()
    assert (call.outcome, "BLOCKED" in call.output) == ("ok", False)
