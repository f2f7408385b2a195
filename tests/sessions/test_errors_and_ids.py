"""The line that is shown as a call's error, phases that tell of failure, and finding an id."""

import json

from counsel.capture import reclassifying
from counsel.core import clock
from tests.mcp.test_server import ask

FIELDS = 'Unknown JSON field: "merged"\nAvailable fields:\n  author\n  url'
ERRORS = [
    ("gh pr view --json merged", FIELDS, 'Unknown JSON field: "merged"'),
    ("deploy qa", "Pick a stage first\nStages:\n\tdev\n\tlive", "Pick a stage first"),
    ("sleep x", "sleep: bad interval\nUnits are s and m.", "sleep: bad interval"),
    ("gh pr checks", "lint\tfail\t19s\ndocs\tpass\t4s", "lint\tfail\t19s"),
    ("bun test", " 7 pass\n 1 fail\nRan 8 tests.", "1 fail"),
    ("npm run lint", "Summary: 0 error(s)\n[warn] Style issues", "[warn] Style issues"),
    ("ls README.md docs 2>/dev/null", "README.md", ""),
    ('./a.sh; echo "== b =="; ./b.sh', "fine\n== b ==", ""),
    ("./validate", '{\n  "low": 0\n}', ""),
    ("git commit -m x", "On branch main\nnothing to commit", "nothing to commit"),
]


def test_an_error_is_the_line_that_states_it_or_else_nothing(world):
    session = world.session()
    for command, output, _ in ERRORS:
        session.run(command, output, 1)
    session.call("mcp__web__click", {}, "### Error\nNo such button", failed=True)
    world.save(session.call("Skill", {}, "It has this issue:\nNo name", failed=True))
    errors = [error for *_, error in ERRORS] + ["No such button", "It has this issue: No name"]
    assert [event["error"] for event in world.json("show", "--events")["events"]] == errors


def test_reading_stored_calls_again_mends_an_error_but_not_one_that_a_trace_stated(
    world, monkeypatch
):
    line = {"command": "make", "error": "Out of cheese", "output": "bye", "timestamp": clock.now()}
    (trace := world.root / "trace.jsonl").write_text(json.dumps(line) + "\n")
    world.run("import", trace)
    world.save(world.session().run("gh pr view", FIELDS, 1))
    world.store().execute("UPDATE events SET error = 'url' WHERE text LIKE 'gh%'")
    monkeypatch.setattr(reclassifying, "VERSION", reclassifying.VERSION + 1)
    assert [e.error for e in world.events()] == ['Unknown JSON field: "merged"', "Out of cheese"]


def test_a_phase_of_passing_checks_holds_nothing_that_went_wrong(world):
    session = world.session().prompt("Go").run("pytest a", "1 passed").run("./smoke.sh", "no", 1)
    session.run("pytest b", "1 passed").run("pytest c", "1 failed", 1).prompt("Again")
    world.save(
        session.run("pytest d", "1 passed").run("pytest e", "no tests ran").rejected("pytest")
    )
    phases = [(p["name"], p["calls"], p["failures"]) for p in world.json("show")["phases"]]
    passed = ("verify", 1, 0)
    assert phases == [passed, ("run", 1, 1), passed, ("verify", 1, 1), passed, ("run", 2, 0)]


def test_no_test_verifies_no_file_and_an_excuse_is_quoted_from_a_word(world):
    session = world.session().edit("a.py").run("pytest", "no tests ran")
    world.save(session.reply("Otherwise " * 30 + "the failure is pre-existing."))
    shown = world.json("show")
    assert "verified" not in shown["files"][0]["labels"]
    assert any("“…Otherwise Otherwise" in each["text"] for each in shown["friction"])


def test_search_puts_the_session_with_that_id_before_those_that_mention_it(world):
    wanted, foreign = "c6533991-5707-4094-a756-614132c9eb65", "dddddddd-0000"
    world.save(
        world.session(5, name=wanted).prompt("feed the walrus"),
        world.session(name="mentions").prompt(f"resume {wanted}"),
        world.session(name=foreign, project=world.root / "other").prompt("elsewhere"),
    )
    for given in (wanted, wanted[:8], wanted[:8].upper()):
        hits = world.json("search", given)
        assert [(h["session"], h["kind"]) for h in hits] == [(wanted, "id"), ("mentions", "prompt")]
    assert [hit["session"] for hit in world.json("search", wanted, "--days", 3)] == ["mentions"]
    assert world.json("search", "dddd") == []
    assert ask(world, "search", query=wanted[:8])["results"][0]["session"] == wanted[:8]
    assert ask(world, "search", query=foreign)["results"] == []
