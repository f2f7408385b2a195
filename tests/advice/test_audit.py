"""The audit's marks against the logs, its costs and its fixes."""

import json

import pytest

from counsel.core import clock
from counsel.remedies.kinds.edit import Edit, Replacement
from tests.support.fixes import planted
from tests.support.habits import files_in, old_file
from tests.support.setups import commit, hooks


def marks(world, *args):
    return {mark["text"] or mark["place"]: mark for mark in world.json("rules", *args)}


BUILD = "Do not run `pnpm build`, `pnpm deploy` or migrations unless I ask"
TESTS = "Run `make test` before committing."


@pytest.mark.parametrize(
    ("rule", "script", "status"),
    [
        ("Use `pnpm`, never `npm` or `yarn`", lambda s: s.run("pnpm i").run("yarn"), "broken"),
        ("Never run `yarn`.", lambda s: s.run("cd /tmp/try && yarn"), "never relevant"),
        ("Never run `yarn`.", lambda s: s.prompt("try yarn once").run("yarn"), "never relevant"),
        (BUILD, lambda s: s.prompt("fix the typo").run("pnpm deploy"), "not checkable"),
        ("Use `make test`.", lambda s: s.run("make test"), "followed"),
        ("Use `make test`.", lambda s: s.run("make test", "1 failed", 1), "not checkable"),
        (
            TESTS,
            lambda s: s.edit("a.py").run("make test", "No", 2).run("git commit"),
            "not checkable",
        ),
        ("Never edit `dist/`.", lambda s: s.edit("dist/a.js"), "broken"),
        ("Never edit `dist/`.", lambda s: s.edit("src/a.js").read("dist/a.js"), "followed"),
        (TESTS, lambda s: s.run("make test").edit("a.py").run("git commit"), "broken"),
        (TESTS, lambda s: s.edit("a.py").run("make all").run("git commit"), "followed"),
        (TESTS, lambda s: s.edit("a.md").run("git commit"), "not checkable"),
    ],
)
def test_an_order_is_marked_by_what_the_agent_did(world, rule, script, status):
    old_file(world.project / "CLAUDE.md", f"- {rule}\n")
    old_file(world.project / "Makefile", "all:\n\tmake test\ntest:\n\tpytest\n")
    world.save(script(world.session()))
    assert marks(world)[rule]["status"] == status


def test_a_check_that_a_git_hook_runs_is_not_owed(world):
    text = f"- {TESTS}\n"
    commit(world, {"CLAUDE.md": text, ".husky/pre-commit": "make test\n"})
    world.habit(lambda s: s.edit("a.py").run("git commit"))
    assert {text: mark["status"] for text, mark in marks(world).items()} == {TESTS: "not checkable"}
    assert world.advice() == []


def test_a_rule_for_some_paths_holds_only_once_they_are_touched(world):
    old_file(world.project / ".claude/rules/web.md", "---\npaths: web/**\n---\nNever run `npm`.\n")
    world.save(world.session().run("npm i").read("web/a.ts").run("npm ci"))
    assert [e["quote"] for e in marks(world)["Never run `npm`."]["evidence"]] == ["npm ci"]


def test_a_rule_that_was_taken_out_is_counted_for_its_own_time(world):
    commit(world, {"CLAUDE.md": "- Never run `yarn`.\n"}, days_ago=20)
    commit(world, {"CLAUDE.md": "Hello.\n"}, days_ago=5)
    world.habit(lambda s: s.run("yarn"), days=(25, 10, 2))
    mark = marks(world)["Never run `yarn`."]
    assert (mark["broken"], mark["needs_attention"]) == (1, False)


def test_a_check_that_is_mostly_skipped_is_enforced_at_the_commit_and_named(world):
    commit(world, {"CLAUDE.md": f"- {TESTS}\n", "Makefile": "test:\n\tpytest\n"})
    world.habit(lambda s: s.edit("a.py").run("git commit"))
    (found,) = world.advice()
    assert "“Run `make test` before committing”" in found["title"]
    assert found["remedy"]["text"].startswith("Before the agent commits")
    world.habit(lambda s: s.edit("a.py").run("make test").run("git commit"), days=(4, 5, 6, 7))
    assert world.advice() == []
    assert "Before the agent commits" in world.run("rules", "--fix", input="n\n").stdout


def test_a_rule_that_the_person_can_waive_earns_no_guard(world):
    old_file(world.project / "CLAUDE.md", f"- {BUILD}\n")
    world.habit(lambda s: s.prompt("fix the typo").run("pnpm deploy"))
    assert (world.advice(), marks(world)[BUILD]["can_fix"]) == ([], False)


def test_a_command_that_never_works_is_harmful(world):
    old_file(world.project / "CLAUDE.md", "```sh\nmake test\n```\n")
    world.habit(lambda s: s.run("make test", "Error: Missing DATABASE_URL", 2))
    assert marks(world)["make test"]["status"] == "harmful"


@pytest.mark.parametrize("decision", ["accept", "dismiss"])
def test_a_line_that_a_suggestion_edits_is_not_followed_and_points_to_it(world, decision):
    old_file(world.project / "CLAUDE.md", "- Use `make a`.\n- Use `make b`.\n")
    world.save(world.session().run("make a").run("make b"))
    old = "- Use `make a`.\n- Use `make b`."
    number = planted(world, Edit((Replacement("CLAUDE.md", old, old.replace("b`", "c`")),)))
    world.run("ledger", decision, number)
    found = {mark["line"]: (mark["status"], mark["suggestion"]) for mark in world.json("rules")}
    status = "to mend" if decision == "accept" else "not checkable"
    assert found == {1: ("followed", None), 2: (status, number)}


@pytest.mark.parametrize(
    ("rule", "stronger"),
    [
        ("Never run `npm`, `yarn` or `git stash`.", "Stop `npm` and `yarn` and `git stash`,"),
        ("Never edit `dist/` or `api.json`.", "Stop edits to `dist/` and `api.json`,"),
        ("Run `make a` before pushing.", "Before the agent pushes"),
        ("Run `make a` before committing or pushing.", "Before the agent commits, pushes"),
        ("Never run `npm`. Never edit `dist/`.", None),
        ("Never run `npm` or migrations.", None),
    ],
)
def test_a_rule_with_several_parts_is_enforced_whole_or_not_at_all(world, rule, stronger):
    world.save(world.session().run("yarn").edit("api.json").edit("a.py").run("git push"))
    offer = world.json("ledger", "add", rule)["stronger"]
    assert (offer and offer["text"][: len(stronger)]) == stronger
    assert not offer or offer["backtest"]["caught"] == 1


def test_what_never_comes_up_is_unused_only_after_enough_sessions_and_is_never_cut(world):
    files = {f".claude/commands/{name}.md": "x" for name in ("ship", "audit")}
    files |= {
        ".mcp.json": '{"mcpServers": {"docs": {}, "db": {}}}',
        "CLAUDE.md": "Never run `yarn`.",
    }
    commit(world, files)
    ship = "<command-name>/ship</command-name>"
    world.save(world.session().prompt(ship).call("mcp__docs__find", {}, "ok"))
    assert "unused" not in [mark["status"] for mark in marks(world).values()]
    world.habit(lambda s: s.prompt("hi"), days=[2 + n / 2 for n in range(20)])
    assert {text: mark["status"] for text, mark in marks(world).items()} == {
        "/audit": "unused",
        "MCP server `db`": "unused",
        "/ship": "used",
        "MCP server `docs`": "used",
        "Never run `yarn`.": "never relevant",
    }
    assert "no fix" in world.run("rules", "--fix").stdout


def test_costs_come_from_the_users_own_requests_and_growth_from_git(world):
    commit(world, {"CLAUDE.md": "## A\n" + "x" * 395}, days_ago=40)
    commit(world, {"CLAUDE.md": "## A\n" + "x" * 395 + "\n## B\n" + "y" * 3594}, days_ago=20)
    world.save(world.session(15).prompt("hi").reply("a").reply("b"))
    ((model,),) = world.store().execute("SELECT DISTINCT model FROM requests")
    rates = "".join(f"{unit} = 1000\n" for unit in ("input", "output", "cache_read", "cache_write"))
    world.settings(f'[prices."{model}"]\n{rates}')
    (file,) = world.json("rules", "--cost")
    assert (file["tokens"], file["tokens_before"]) == (1000, 100)
    assert file["usd_a_month"] == pytest.approx(4, rel=0.01)  # $1 a request, two in half a month
    assert [(s["name"], s["tokens_before"]) for s in file["sections"]] == [("A", 100), ("B", 0)]
    assert f"+900 since {clock.day(clock.now() - 30 * clock.DAY)}" in world.run("rules").stdout


def troubled(world):
    code = "print('a long enough line to be known again')\n"
    files = {
        "CLAUDE.md": "- It starts in `src/app.py`.\n- Use `pnpm`, never `npm` or `yarn`.\n",
        "AGENTS.md": "- Check style through `bun run lint`.\n- Always run `bun run lint`.\n",
        ".claude/settings.json": json.dumps(hooks("true", "Bash(git push*)"), indent=2),
    }
    commit(world, files | {"src/app.py": code})
    commit(world, {"src/app.py": None, "src/main.py": code}, days_ago=9)
    missing = "cat: src/app.py: No such file or directory"
    world.save(world.session().run("cat src/app.py", missing, 1).run("yarn").run("bun run lint"))


def test_each_fix_is_offered_applied_through_the_ledger_and_undone(world):
    troubled(world)
    found, before = marks(world), (world.project / "CLAUDE.md").read_text()
    assert found["It starts in `src/app.py`."]["looks"] == 1
    assert found["Always run `bun run lint`."]["status"] == "not loaded"
    world.run("rules", "--fix", input="y\n" * 4)
    ledger = world.json("ledger")
    assert sorted(item["remedy"]["kind"] for item in ledger) == ["edit", "edit", "guard", "setting"]
    assert {item["fix"] for item in ledger} == {"applied"}
    assert "Stop `npm` and `yarn`" in json.dumps(ledger)
    after = before.replace("app.py", "main.py") + "\n@AGENTS.md\n"
    assert (world.project / "CLAUDE.md").read_text() == after
    world.run("rules", "--check")
    for item in ledger:
        world.run("do", item["id"], "--undo", input="y\n")
    assert world.git(world.project, "status", "--porcelain") == ""


def test_a_fix_that_is_declined_changes_nothing_and_stays_out_of_reports(world):
    troubled(world)
    before = files_in(world.project)
    for _ in range(2):
        assert world.run("rules", "--fix", input="n\n" * 4).stdout.count("Declined") == 4
    assert (world.advice(), files_in(world.project)) == ([], before)
    assert len(world.store().execute("SELECT id FROM suggestions").fetchall()) == 4
    world.run("ledger", "dismiss", 1)
    assert world.run("rules", "--fix", input="n\n" * 4).stdout.count("Declined") == 3


def test_a_long_section_about_one_folder_is_moved_whole_and_put_back(world):
    section = "## Design\n" + "".join(f"- `src/m{n}.py` {'does much ' * 70}\n" for n in range(9))
    text = f"# Shop\n\n{section}\n## Style\nBe kind.\n"
    commit(world, {f"src/m{n}.py": "" for n in range(9)} | {"CLAUDE.md": text})
    world.run("rules", "--fix", input="y\n")
    moved = world.project / ".claude/rules/design.md"
    assert moved.read_text() == f'---\npaths:\n  - "src/**"\n---\n\n{section}'
    loaded = [cost["tokens"] for cost in world.json("rules", "--cost") if cost["is_always_loaded"]]
    assert sum(loaded) < 50
    world.run("do", 1, "--undo", input="y\n")
    assert ((world.project / "CLAUDE.md").read_text(), moved.exists()) == (text, False)


def test_a_project_that_is_elsewhere_is_not_said_to_have_no_instructions(world):
    world.save(world.session(project="/elsewhere/app").prompt("hi"))
    assert "not on this machine" in world.run("rules", "--project", "app").stdout


def test_a_repeat_audit_reads_no_session_again_and_forgets_what_is_pruned(world, monkeypatch):
    old_file(world.project / "CLAUDE.md", "- Never run `yarn`.\n")
    world.save(world.session(10).run("yarn add left-pad"))
    first = marks(world)
    with monkeypatch.context() as patched:
        patched.delattr("counsel.store.record.event_rows")
        assert marks(world) == first
    world.run("prune", "--older-than", 5, "--force")
    assert world.store().execute("SELECT * FROM audits").fetchall() == []
