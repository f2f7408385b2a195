"""Orders about a branch, a step after an edit or a file to read, each with its false alarms."""

import pytest

from tests.support.habits import old_file
from tests.support.setups import commit

MAIN = "**NEVER commit or push directly to `main`** - open a PR"
TO = "To example.com:a/b.git\n   1111111..2222222  "
FETCHED = "From example.com:a/b\n   1111111..2222222  main -> main\n"
GENERATE = "Run `make gen` after changing files in `api/`."
READ = "Read `docs/design.md` before changing code."
UNSURE = "not checkable"


def audited(world, text, *scripts, files=None):
    old_file(world.project / "CLAUDE.md", f"{text}\n")
    for name, body in ({"docs/design.md": "Layers.\n"} | (files or {})).items():
        old_file(world.project / name, body)
    for day, script in enumerate(scripts, 1):
        world.save(script(world.session(day).prompt("go on")).reply("Done."))
    return [mark for mark in world.json("rules") if mark["kind"] == "rule"]


def status(world, text, *scripts, **more):
    (mark,) = audited(world, text, *scripts, **more)
    return mark["status"]


def committed(session):
    return session.run("git commit -m a", "[main abc1234] a")


@pytest.mark.parametrize(
    ("rule", "script", "expected"),
    [
        (MAIN, committed, "broken"),
        (MAIN, lambda s: s.run("git push", f"{TO}fix -> main"), "broken"),
        (MAIN, lambda s: s.run("git commit -m main", "[main-menu abc1234] main"), "followed"),
        (MAIN, lambda s: s.run("git pull; git push", f"{FETCHED}{TO}a -> a"), "followed"),
        (MAIN, lambda s: s.run("git commit -qm a"), UNSURE),
        (MAIN, lambda s: s.run("cd /tmp/try && git commit", "[main abc1234] a"), UNSURE),
        (MAIN, lambda s: committed(s.prompt("commit it to main")), UNSURE),
        ("No direct commits to master or main.", committed, "broken"),
        ("Never push to main.", committed, UNSURE),
        ("Never commit secrets to main.", committed, UNSURE),
        ("Never commit to main without a review.", committed, UNSURE),
        ("Never commit to main. Typo fixes are fine.", committed, UNSURE),
    ],
)
def test_a_branch_is_judged_by_what_git_printed(world, rule, script, expected):
    assert status(world, rule, script) == expected


@pytest.mark.parametrize(
    ("rule", "script", "expected"),
    [
        (GENERATE, lambda s: s.edit("api/a.py").run("make gen"), "followed"),
        (GENERATE, lambda s: s.edit("api/a.py").run("make all"), "followed"),
        (GENERATE, lambda s: s.edit("api/a.py"), "broken"),
        (GENERATE, lambda s: s.edit("web/a.py").edit("api/notes.md"), UNSURE),
        (GENERATE, lambda s: s.edit("api/a.py").rejected("make gen"), UNSURE),
        (
            "Whenever you modify `.proto` files, run `buf build`.",
            lambda s: s.edit("a/b.proto"),
            "broken",
        ),
        ("After editing Python files, run `ruff check`.", lambda s: s.edit("a.py"), "broken"),
        ("After editing Python files, run `ruff check`.", lambda s: s.edit("a.ts"), UNSURE),
        (
            "Run `make gen` after changing public types in `api/`.",
            lambda s: s.edit("api/a.py"),
            UNSURE,
        ),
    ],
)
def test_a_step_is_owed_by_a_session_that_made_such_an_edit(world, rule, script, expected):
    assert (
        status(
            world, rule, script, files={"Makefile": "all:\n\tmake gen\ngen:\n\tx\n", "api/a.py": ""}
        )
        == expected
    )


def test_a_step_that_a_hook_runs_is_not_owed(world):
    commit(world, {".husky/pre-commit": "make gen\n", "api/a.py": ""})
    assert status(world, GENERATE, lambda s: s.edit("api/a.py")) != "broken"


@pytest.mark.parametrize(
    ("kept", "skipped", "expected"), [(3, 1, "followed"), (1, 2, UNSURE), (1, 3, "broken")]
)
def test_files_known_only_by_their_role_take_a_pattern(world, kept, skipped, expected):
    text = "Run `make gen` after modifying controllers."
    done = [lambda s: s.edit("UserController.ts").run("make gen")] * kept
    assert (
        status(
            world,
            text,
            *done,
            *[lambda s: s.edit("a.controller.ts")] * skipped,
            lambda s: s.edit("a.controller.spec.ts"),
        )
        == expected
    )


@pytest.mark.parametrize(
    ("rule", "script", "expected"),
    [
        (READ, lambda s: s.read("docs/design.md").edit("a.py"), "followed"),
        (READ, lambda s: s.run("cd docs && cat design.md").edit("a.py"), "followed"),
        (READ, lambda s: s.prompt("see @docs/design.md").edit("a.py"), "followed"),
        ("Read @docs/design.md first.", lambda s: s.edit("a.py"), "followed"),
        (READ, lambda s: s.edit("a.py").read("docs/design.md"), "broken"),
        (READ, lambda s: s.run("grep -n x docs/design.md").edit("a.py"), UNSURE),
        (READ, lambda s: s.edit("a.md"), UNSURE),
        ("Before editing `db/`, read `docs/design.md`.", lambda s: s.edit("db/a.py"), "broken"),
        ("Before editing `db/`, read `docs/design.md`.", lambda s: s.edit("a.py"), UNSURE),
        ("## Releases\nRead `docs/design.md` first.", lambda s: s.edit("a.py"), UNSURE),
        ("Read `docs/design.md` before any major change.", lambda s: s.edit("a.py"), UNSURE),
    ],
)
def test_a_file_is_to_be_read_before_the_first_edit(world, rule, script, expected):
    assert status(world, rule, script, files={"db/a.py": ""}) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **Demo** — `cargo run --bin demo <name>` draws a frame.", [(1, "followed")]),
        (
            "After changing `*.rs` files, run:\n\n```sh\ncargo run --bin demo\n```",
            [(1, "followed")],
        ),
        ("```sh\n# Always start with this.\ncargo run --bin demo\n```", [(2, "followed")]),
        ("- **Demo** — `cargo run --bin other` draws a frame.", []),
        ("- In CI: `cargo run --bin demo` draws a frame.", []),
        ("- `cargo run --bin demo` is not supported.", []),
    ],
)
def test_a_command_that_was_run_is_marked_where_it_is_prescribed(world, text, expected):
    found = audited(world, text, lambda s: s.edit("a.rs").run("cargo run --bin demo x"))
    assert [(mark["line"], mark["status"]) for mark in found] == expected


def test_these_orders_earn_no_suggestion_and_no_fix(world):
    scripts = [lambda s: committed(s.edit("api/a.py"))] * 4
    found = audited(world, f"- {MAIN}\n- {GENERATE}\n- {READ}", *scripts, files={"api/a.py": ""})
    assert [(mark["status"], mark["can_fix"]) for mark in found] == [("broken", False)] * 3
    assert world.advice() == []


@pytest.mark.parametrize(("skipped", "expected"), [(0, "followed"), (1, UNSURE)])
def test_a_large_change_with_no_reading_is_never_called_followed(world, skipped, expected):
    def large(session):
        return session.edit("a.py").edit("b.py").edit("c.py")

    scripts = [lambda s: large(s.read("docs/design.md"))] * 3 + [large] * skipped
    assert status(world, "Read `docs/design.md` before any major change.", *scripts) == expected
