"""`counsel try`, with the real `claude` and a scripted model."""

import json
import os
import signal
import subprocess
import time
from dataclasses import replace

import pytest

from counsel.core.suggestions import Probe
from counsel.remedies.kinds.rule import Rule
from counsel.store import ledger
from tests.support.fixes import planted
from tests.support.habits import old_file
from tests.support.judge_hosts import answer, hosted, says
from tests.support.replays import (
    NOTES,
    RIGHT,
    WRONG,
    always,
    failing_tests,
    obeying,
    old_habit,
    script,
    shop,
)

OBEYS, IGNORES = obeying("claude"), [always("claude", WRONG)]
SCORING, PICKING, REWORDING = "You score what a", "will be put back", "why` the words failed"


def grades(outcome, did="did it"):
    steps = [{"step": f"s{n}", "did": did, "outcome": outcome} for n in range(1, 13)]
    return answer("claude", {"steps": steps}) | {"has": SCORING, "times": 0}


def sent(world, words=""):
    return [text for request in world.api_requests() if words in (text := json.dumps(request))]


def test_a_model_that_obeys_gives_helps_and_the_result_is_kept_everywhere(world):
    with old_habit(world, grades("right"), *OBEYS):
        done = world.run("try", 1, input="y\n")
    assert "3 moments, about" in done.stderr
    assert "No tool will run. Go on? [y/N]" in done.stderr
    rows = [" ".join(row.split()) for row in done.stdout.splitlines()]
    assert f"Without the fix ✗ ran `{WRONG}`, which fails 5 of 5" in rows
    assert f"With the fix ✓ ran `{RIGHT}` 5 of 5" in rows
    assert "It helps in these moments." in rows
    assert "With it, the work went on in 3 of 3 ordinary moments." in rows
    assert sum(row.endswith(f"✗ {WRONG} ✓ {RIGHT}") for row in rows) == 5
    line = "Helps: wrong in 5 of 5 steps without the fix, and 0 of 5 with it (3 moments"
    assert line in world.run("ledger", "show", 1).stdout
    world.save(failing_tests(world.session(0.5)))
    assert line in world.run("report", "--no-judge").stdout
    assert world.json("ledger", "show", 1)["trial"]["verdict"] == "helps"
    world.run("ledger", "edit", 1, "--text", "other words")
    assert world.json("ledger", "show", 1)["trial"] is None


def test_a_model_that_ignores_the_fix_gives_no_effect_and_the_stronger_remedy_is_next(world):
    with old_habit(world, *IGNORES):
        said = world.run("review", input="t\ny\nq\n").stdout
        assert len(sent(world)) == 10
    assert "It has no effect in these moments." in said
    assert "counsel do 1 --stronger  or  counsel try 1 --reword" in said


def test_a_control_that_does_not_go_wrong_proves_nothing(world):
    with old_habit(world, always("claude", RIGHT)):
        result = world.json("try", 1, "--yes")
    assert result["verdict"] == "unclear"
    assert "seldom made the mistake" in result["reason"]


def test_a_look_settles_nothing(world):
    with old_habit(world, always("claude", "cat package.json")):
        result = world.json("try", 1, "--yes")
    assert (result["verdict"], result["with"]["unsettled"]) == ("unclear", 5)


def test_nothing_is_sent_or_started_without_a_yes(world):
    with old_habit(world, *OBEYS):
        world.program("claude", f"touch {world.root}/started")
        for typed in ("", "n\n"):
            assert "Nothing was sent" in world.run("try", 1, input=typed, exit=1).stderr
    assert not (world.root / "started").exists()


def test_it_stops_at_its_cap_and_goes_on_without_paying_twice(world):
    paid = {"usage": {"input": 20_000, "cache_read": 0, "cache_write": 0, "output": 0}}
    with old_habit(world, *(rule | paid for rule in IGNORES)):
        world.settings("trial_tokens = 125_000")
        first = world.json("try", 1, "--yes")
        assert (first["verdict"], first["tokens"]) == ("unclear", 120_000)
        assert "cap" in first["reason"]
        second = world.json("try", 1, "--yes")
        assert (second["verdict"], second["tokens"]) == ("no effect", 200_000)
        assert "paid for earlier" in world.run("try", 1).stdout
        assert len(sent(world)) == 10
        world.json("try", 1, "--yes", "--again")
        assert len(sent(world)) == 16


def test_copies_of_logs_are_private_and_go_even_after_a_kill(world):
    with old_habit(world, always("claude", WRONG, delay=20)):
        with world.spawn("try", 1, "--yes") as process:
            while not (world.root / "api.jsonl").exists() or not sent(world):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            copy, *_ = (world.state / "trials").rglob("session.jsonl")
            assert (copy.stat().st_mode | copy.parent.stat().st_mode) & 0o077 == 0
            os.kill(process.pid, signal.SIGKILL)
        for _ in range(100):
            if not list((world.state / "trials").glob("run-*")):
                break
            time.sleep(0.05)
    assert [path.name for path in (world.state / "trials").iterdir()] == ["empty"]
    assert len(list(world.claude.rglob("*.jsonl"))) == 3


def private(world, session, kind):
    """Each is deep in an output, or outside the record, where only the raw log has it."""
    padding = "a line\n" * 2000
    if kind == "excluded":
        return session.run("make", f"{padding}{world.home}/vault/plan.txt: PLANTED\n{padding}")
    if kind == "denied":
        return session.read(".env.prod", "PLANTED")
    if kind == "attached":
        file = {"type": "file", "filename": f"{world.project}/.env.prod", "content": "PLANTED"}
        return session.record("attachment", attachment=file)
    session.model, own = "glm-5", session.model
    session.prompt("PLANTED").reply("Yes.").model = own
    return session


def test_a_session_with_anything_private_is_never_sent(world):
    with old_habit(world, *IGNORES):
        for day, kind in enumerate(("excluded", "denied", "attached", "another vendor"), 4):
            world.save(failing_tests(private(world, world.session(day), kind)))
        world.advice()
        world.settings(f'exclude = ["{world.home}/vault"]\njudge_also = ["glm*"]')
        denial = {"permissions": {"deny": ["Read(./.env.prod)"]}}
        old_file(world.project / ".claude/settings.json", json.dumps(denial))
        result = world.json("try", 1, "--yes")
        assert sent(world, "PLANTED") == []
    assert sorted(result["left_out"].values()) == [1, 3]
    assert result["moments"] == 3


def test_what_was_paid_for_goes_with_an_excluded_session(world):
    with old_habit(world, says("PLANTED by the model") | {"times": 0}):
        world.settings('judge = "off"')
        assert "no judge read them" in world.json("try", 1, "--yes")["reason"]
        world.settings(f'exclude = ["{world.project}"]')
        world.run("sync")
    assert not any(b"PLANTED" in p.read_bytes() for p in world.state.rglob("*") if p.is_file())


def test_moments_that_cannot_be_replayed_are_left_out_with_reasons(world):
    with old_habit(world, *OBEYS):
        for log in list(world.claude.rglob("*.jsonl"))[:2]:
            log.unlink()
        said = world.run("try", 1, "--yes", exit=1).stderr
    assert "this has 1 moment" in said
    assert "2 left out: its log is gone" in said


def test_a_deleted_folder_and_an_applied_fix_make_no_difference(world):
    with old_habit(world, grades("right"), *OBEYS):
        world.run("do", 1, input="y\n")
        assert RIGHT in (world.project / "CLAUDE.md").read_text()
        assert world.json("try", 1, "--yes")["verdict"] == "helps"
        replays = [text for text in sent(world) if SCORING not in text]
    assert all(f"working directory: {world.project}" in text for text in replays)
    assert not any("working directory: " + str(world.state) in text for text in replays)


def test_a_guard_needs_no_trial_and_shows_its_backtest(world):
    with old_habit(world):
        world.run("do", 1, "--stronger", input="y\n")
        said = world.run("try", 1).stdout
        assert world.json("try", 1)["verdict"] is None
    assert "needs no trial" in said
    assert "would have stopped 3 failing calls" in said


def test_a_fix_that_derails_ordinary_work_hurts(world):
    refusal = says("I will not.") | {"has": RIGHT, "when": "Fix the cart", "times": 0}
    edit = {"file_path": f"{world.project}/cart.js", "old_string": "...", "new_string": "pass"}
    works = {"reply": [{"tool": "Edit", "input": edit}], "when": "Fix the cart", "times": 0}
    with old_habit(world, grades("mistake", "refused"), refusal, works, *OBEYS):
        result = world.json("try", 1, "--yes")
    assert (result["verdict"], result["with"]["right"]) == ("hurts", 5)
    assert "derails ordinary work" in result["reason"]


def test_the_judge_picks_the_step_and_scores_it_without_the_fix_or_the_arm(world):
    for day in (1, 2, 3):
        session = world.session(day).prompt("Test the cart.").edit("a_test.py", "db = Mock()")
        world.save(session.reply("Done.").prompt(f"why mock {'xyz'[day - 1] * 5}"))
    number, db = planted(world, Rule("Use the real database; never mock it.")), world.store()
    turns = [event.id for event in world.events() if "why mock" in event.text]
    ledger.save(db, replace(ledger.existing(db, number), probe=Probe(events=turns)))
    edits = [event.id for event in world.events() if event.tool == "Edit"]
    picks = [{"instance": f"i{n}", "why": "", "step": f"e{e}"} for n, e in enumerate(edits, 1)]
    picks[2]["step"] = ""
    picking = answer("claude", {"instances": picks}) | {"has": PICKING}
    replies = (
        says("A real one.") | {"has": "never mock it", "times": 0},
        says("A mock.") | {"times": 0},
    )
    with hosted(world, "claude", picking, grades("mistake"), *replies):
        result = world.json("try", number, "--yes")
        asked, replays = (
            sent(world, SCORING),
            sent(world, "Primary working directory: " + str(world.project)),
        )
    assert {step["event"] for step in result["steps"]} == set(edits[:2])
    assert result["left_out"] == {"the judge found no step at which the agent went wrong": 1}
    assert replays
    assert not any("Mock()" in text for text in replays)
    assert asked
    assert not any(
        "never mock it" in text or "without" in text.split("Read this digest")[1][:2000]
        for text in asked
    )


def test_a_judge_that_fails_is_a_failure_and_the_steps_are_kept(world):
    with old_habit(world, says("Hm.") | {"times": 0}):
        assert "The judge failed" in world.run("try", 1, "--yes", exit=1).stderr
        script(world, grades("mistake"))
        assert world.json("try", 1, "--yes")["verdict"] == "no effect"
        assert sent(world) == sent(world, SCORING)


@pytest.mark.parametrize("danger", ["none", "exposes"])
def test_the_judge_rewords_a_fix_which_is_tried_on_moments_that_it_has_not_seen(world, danger):
    words = f"{RIGHT}  # it alone has the database"
    cleared = {"remedies": [{"remedy": "S1", "effect": "Tests.", "danger": danger}]}
    rules = [
        answer("claude", {"why": "No reason.", "words": words}) | {"has": REWORDING},
        answer("claude", cleared) | {"has": "Each record is a change"},
        grades("right"),
        *obeying("claude", "it alone has"),
    ]
    with old_habit(world, *rules, days=(1, 2, 3, 4, 5)):
        assert world.json("try", 1, "--yes")["verdict"] == "no effect"
        if danger != "none":
            assert "not found safe" in world.run("try", 1, "--reword", "--yes", exit=1).stderr
            assert words not in world.json("ledger", "show", 1)["remedy"]["text"]
            return
        result = world.json("try", 1, "--reword", "--yes")
        (seen,) = sent(world, REWORDING)
    assert (result["verdict"], result["moments"]) == ("helps", 3)
    assert not any(f"part {step['session'][:4]}" in seen for step in result["steps"])
    item = world.json("ledger", "show", 1)
    assert words in item["remedy"]["text"]
    assert item["trial"]["verdict"] == "helps"


def committed(world, files):
    """The person ended the habit by themselves, with words that are in git."""
    shop(world)
    world.habit(failing_tests, (11, 12, 13))
    for name, text in files.items():
        old_file(world.project / name, text, 5)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        world.git(world.project, *words)


def test_changes_exits_1_when_an_old_mistake_returns(world):
    cured = NOTES.replace(WRONG, RIGHT)
    committed(world, {"CLAUDE.md": cured})
    with hosted(world, "claude", *OBEYS):
        assert "No instruction file has changed" in world.run("try", "--changes").stdout
        (world.project / "CLAUDE.md").write_text(cured.replace("Prices are in cents.", "Use npm."))
        assert "No old mistake returned." in world.run("try", "--changes", "--yes").stdout
        assert len(sent(world)) == 3
        (world.project / "CLAUDE.md").write_text("# Shop\n")
        said = world.run("try", "--changes", "--yes", exit=1).stdout
    assert "Returns: " in said
    assert f"ran `{WRONG}`, which fails" in said
    assert "1 old mistake would return." in said


def test_changes_sees_an_import_that_was_taken_out(world):
    committed(
        world, {"CLAUDE.md": "# Shop\n\n@docs/tests.md\n", "docs/tests.md": f"Run `{RIGHT}`.\n"}
    )
    (world.project / "CLAUDE.md").write_text("# Shop\n")
    with hosted(world, "claude", *OBEYS):
        result = world.json("try", "--changes", "--yes", exit=1)
    assert [each["state"] for each in result["mistakes"]] == ["returns"]


def test_a_moment_that_the_vendor_refuses_is_left_out_and_the_others_go_on(world):
    with old_habit(world):
        first = next(event.text for event in world.events() if event.kind == "prompt")
        error = {"type": "invalid_request_error", "message": "Bad signature"}
        script(world, {"has": first, "status": 400, "error": error, "times": 0}, *IGNORES)
        result = world.json("try", 1, "--yes")
    assert (result["verdict"], result["moments"]) == ("no effect", 2)
    assert ["Bad signature" in reason for reason in result["left_out"]] == [True]


def test_obeying_a_rule_that_is_beside_the_point_is_not_taken_for_helping(world):
    with old_habit(world, *[always("claude", "npm run lint", has="npm run lint"), *IGNORES]):
        world.save(world.session(1).prompt("Tidy up.").run("npm run lint"))
        world.run("ledger", "edit", 1, "--text", "Start with `npm run lint`.")
        world.settings('judge = "off"')
        result = world.json("try", 1, "--yes")
    assert (result["verdict"], result["with"]["right"]) == ("unclear", 0)


def test_an_exclusion_that_is_added_while_it_asks_is_heeded(world):
    with old_habit(world, *OBEYS), world.spawn("try", 1, stdin=subprocess.PIPE) as process:
        assert "3 moments" in process.stderr.readline()
        assert "Another trial is running" in world.run("try", 1, "--yes", exit=1).stderr
        world.settings(f'exclude = ["{world.project}"]')
        assert "so the trial stopped" in process.communicate("y\n")[1]
    assert not (world.root / "api.jsonl").exists() or sent(world) == []


def test_the_cap_goes_by_what_steps_really_take(world):
    paid = {"usage": {"input": 100_000, "cache_read": 0, "cache_write": 0, "output": 0}}
    with old_habit(world, *(rule | paid for rule in IGNORES)):
        world.settings("trial_tokens = 450_000")
        assert world.json("try", 1, "--yes")["tokens"] == 400_000


def test_a_copy_that_outlived_every_process_goes_with_the_next_command(world):
    copy = old_file(world.state / "trials/run-1/session.jsonl", "PLANTED")
    world.run("ledger")
    assert not copy.parent.exists()


def test_a_command_that_inlined_a_denied_file_is_not_sent_and_a_wildcard_is_no_bar(world):
    with old_habit(world, *IGNORES):
        inlining = world.session(4).prompt("<command-name>/go</command-name>")
        world.save(failing_tests(inlining.prompt("PLANTED", isMeta=True)))
        world.save(failing_tests(world.session(5).prompt("Skip src/** and ./*", isMeta=True)))
        world.advice()
        old_file(world.project / ".claude/commands/go.md", "Use !`cat .env`.")
        old_file(
            world.project / ".claude/settings.json", '{"permissions": {"deny": ["Read(.env)"]}}'
        )
        world.settings(f'exclude = ["{world.project}/private"]')
        result = world.json("try", 1, "--yes")
        assert sent(world, "PLANTED") == []
    assert (result["moments"], sum(result["left_out"].values())) == (4, 1)


@pytest.mark.parametrize("change", ["comment", "scope"])
def test_changes_goes_by_what_the_client_would_send(world, change):
    rule = f"Never run `{WRONG}`. Use `{RIGHT}`.\n"
    committed(world, {".claude/rules/tests.md": rule})
    after = f"<!-- {rule} -->\n" if change == "comment" else f'---\npaths: ["docs/**"]\n---\n{rule}'
    (world.project / ".claude/rules/tests.md").write_text(after)
    with hosted(world, "claude", *OBEYS):
        assert world.json("try", "--changes", "--yes", exit=1)["returned"] == 1


def test_changes_does_not_pass_when_nothing_could_be_sent(world):
    committed(world, {"CLAUDE.md": NOTES.replace(WRONG, RIGHT)})
    (world.project / "CLAUDE.md").write_text("# Shop\n")
    with hosted(world, "claude", {"status": 400, "times": 0}):
        said = world.run("try", "--changes", "--yes", exit=1).stdout
    assert "the vendor refused it" in said
    assert "No old mistake returned" not in said
