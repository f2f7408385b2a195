import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.core.events import SHELL, Event
from counsel.core.matching.commands import action_of
from counsel.core.matching.touches import touches


def shell(command, outcome="ok"):
    event = Event("s", "call", 0, command, SHELL, action_of(command), outcome=outcome, cwd="/p")
    return [f"{touch.verb} {touch.path.removeprefix('/p/')}" for touch in touches(event)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat a.py 'b c.py' d\\ e.py", ["read a.py", "read b c.py", "read d e.py"]),
        ("sed -n '1,40p' a.py", ["read a.py"]),
        ("nl -ba a.py | sed -n '5,9p'", ["read a.py"]),
        ("head -n 20 a.py; tail -5 /var/x.log", ["read a.py", "read /var/x.log"]),
        ("cd src && cat ../a.py b.py", ["read a.py", "read src/b.py"]),
        ("bash -lc 'cat a.py'", ["read a.py"]),
        ("jq -r .name package.json", ["read package.json"]),
        ("awk -F , '{print $1}' a.csv", ["read a.csv"]),
        ("sed -i '' -e 's/a/b/' a.py", ["edit a.py"]),
        ("perl -pi -e 's/a/b/' a.py", ["edit a.py"]),
        ("cat > a.py <<'EOF'\ncat b.py > c.py\nEOF", ["create a.py"]),
        ("echo hi >> notes.md", ["edit notes.md"]),
        ("make | tee build.log", ["create build.log"]),
        ("mv a.py b.py && rm -f c.py", ["delete a.py", "create b.py", "delete c.py"]),
        ("rm -rf build; cp a.py src; mkdir x", []),
        ('cat "$FILE" *.py; cd $DIR; cat a.py', []),
        ("pytest 2>&1 >/dev/null | tail -n 20 | jq .a | sed 's/a/b/'", []),
        ("echo 'cat a.py > b.py'; rg cat a.py", []),
    ],
)
def test_files_are_found_in_shell_commands(command, expected):
    assert shell(command) == expected


def test_a_command_that_failed_or_never_ran_touched_nothing():
    assert shell("cat a.py", "failed") == shell("rm a.py", "rejected") == []


WORDS = "cat sed -n -i -e head tail cd bash -lc jq rm mv tee > >> | && ; ' \" a.py 1,2p $ ( \\"


@given(st.lists(st.sampled_from([*WORDS.split(), "''", "\n"]), max_size=10))
def test_any_command_gives_only_named_files(words):
    assert all(found.partition(" ")[2] for found in shell(" ".join(words)))


def story(world, script):
    world.save(script(world.session().prompt("go")))
    return world.json("show")


def labels(world, script):
    return {file["path"]: file["labels"] for file in story(world, script)["files"]}


def test_reading_is_labelled_by_depth_and_repetition(world):
    def script(s):
        s.read("glance.py").read("long.py", "x" * 9000).read("twice.py").run("head -5 twice.py")
        for lines in ("1,50", "51,99", "100,150"):
            s.run(f"sed -n {lines}p paged.py")
        return s.read("edited.py").edit("edited.py").read("edited.py")

    assert labels(world, script) == {
        "glance.py": [],
        "long.py": ["deep-read"],
        "twice.py": ["reread"],
        "paged.py": ["deep-read"],
        "edited.py": ["modified"],
    }


def test_only_an_existing_file_can_be_modified_without_reading(world):
    def script(s):
        s.call("Write", {"file_path": f"{s.cwd}/new.py", "content": "x"}).edit("new.py")
        s.call("Edit", {"file_path": f"{s.cwd}/missed.py"}, "String not found", failed=True)
        return s.edit("blind.py").run("cat seen.py").edit("seen.py")

    assert labels(world, script) == {
        "new.py": ["modified"],
        "blind.py": ["modified", "modified-without-reading"],
        "seen.py": ["modified"],
    }


def test_a_file_is_verified_only_by_checks_that_pass_after_its_last_change(world):
    found = labels(world, lambda s: s.edit("a.py").edit("b.py").run("pytest").edit("b.py"))
    assert ["verified" in found[name] for name in ("a.py", "b.py")] == [True, False]


def test_a_passing_linter_does_not_verify_what_the_tests_reject(world):
    found = labels(world, lambda s: s.edit("a.py").run("pytest", "1 failed", 1).run("ruff check"))
    assert "verified" not in found["a.py"]


def fix(s):
    s.run("ls").run("rg total").read("cart.py").read("test_cart.py")
    s.edit("cart.py").edit("test_cart.py").run("pytest", "1 failed", 1)
    s.read("cart.py").read("other.py").edit("cart.py").run("pytest", "2 passed")
    return s.run("git commit -m fix").reply("Done.")


def test_a_fix_has_its_phases_labels_and_recap(world):
    found = story(world, fix)
    assert [(phase["name"], phase["calls"]) for phase in found["phases"]] == [
        ("explore", 4),
        ("edit", 2),
        ("verify", 1),
        ("debug", 3),
        ("verify", 1),
        ("ship", 1),
    ]
    cart, _, other = found["files"]
    assert cart["labels"] == ["modified", "verified", "rechecked-after-failure"]
    assert (cart["worked_with"][0], other["labels"]) == ("test_cart.py", [])
    assert found["recap"] == (
        "Read 3 files, changed 2 files (cart.py, test_cart.py), ran 5 commands and made 1 commit. "
        "Tests passed when last run."
    )


def test_files_of_different_turns_were_not_worked_on_together(world):
    found = story(world, lambda s: s.edit("a.py").edit("b.py").prompt("next").edit("c.py"))
    assert found["links"] == [{"one": "a.py", "other": "b.py", "times": 1}]


def test_a_recap_says_when_code_changed_after_the_last_check(world):
    def recap(path):
        return story(world, lambda s: s.run("pytest", "1 passed").edit(path))["recap"]

    assert recap("cart.py").endswith("Tests passed when last run. Code was changed after that.")
    assert recap("README.md").endswith("Tests passed when last run.")


def test_clearing_temporary_files_away_changes_nothing(world):
    session = world.session().prompt("Review it").run("rm -f /tmp/auth.test.exe old.py")
    world.save(session)
    assert "Changed 1 file (old.py)" in world.run("show", session.id).stdout


def test_a_short_answer_to_a_command_is_not_the_sessions_title(world):
    session = world.session()
    for name, arguments in (("/model", "opus"), ("/release", "patch")):
        session.prompt(
            f"<command-name>{name}</command-name><command-args>{arguments}</command-args>"
        )
    world.save(session.reply("Go ahead?").prompt("approved"))
    assert [each["title"] for each in world.json("sessions")] == ["/release patch"]
