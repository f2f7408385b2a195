"""What is wrong with a setup, with no logs: `counsel rules --check`."""

import json

import pytest

from tests.support.habits import old_file
from tests.support.setups import commit, hooks

CODE = {"src/app.py": "print('a long enough line to be known again')\n"}
SETTINGS = ".claude/settings.json"


def checked(world, exit=1):
    return world.json("rules", "--check", exit=exit)


def test_a_sound_setup_passes_and_no_store_is_made(world):
    text = (
        "- Start in `src/app.py`, or `app.py` for short. Run `npm run lint` or `pnpm vitest`.\n"
        "- Create `src/new.py` for a feature, e.g. `src/cart.py`.\n"
        "- The bundle is `src/out/app.js`, and `src/gone.py` was removed.\n"
        "- Branch from `origin/main`.\n"
    )
    files = {"package.json": '{"scripts": {"lint": "x"}}', ".gitignore": "out/\n"}
    commit(world, CODE | files | {"CLAUDE.md": text, SETTINGS: json.dumps(hooks("jq ."))})
    old_file(world.claude / "settings.json", "{the user's own mistake")
    assert checked(world, exit=0) == []
    assert not (world.state / "counsel.db").exists()


def test_a_moved_path_is_stale_with_its_new_name(world):
    commit(world, CODE | {"CLAUDE.md": "# Map\n- It starts in `src/app.py`.\n"})
    commit(world, {"src/app.py": None, "src/main.py": CODE["src/app.py"]}, days_ago=9)
    (mark,) = checked(world)
    assert (mark["status"], mark["line"], mark["likely"]) == ("stale", 2, "src/main.py")
    assert "1 fault in the setup" in world.run("rules", "--check", exit=1).stdout


def test_a_folder_that_was_split_has_no_new_name(world):
    texts = {name: f"the long and particular text of {name}\n" * 9 for name in "ab"}
    files = {f"Shop.Demos/{name}.cs": text for name, text in texts.items()}
    commit(world, files | {"Shop/c.cs": "", "CLAUDE.md": "- Demos are in `Shop.Demos/`.\n"})
    moved = {"Shop.Web/a.cs": texts["a"], "Shop.Core/b.cs": texts["b"]}
    commit(world, dict.fromkeys(files) | moved, days_ago=9)
    (world.project / "Shop.Demos").rmdir()
    assert [(mark["status"], mark["likely"]) for mark in checked(world)] == [("stale", "")]


def test_an_instruction_file_with_a_lower_case_name_is_read(world):
    commit(world, CODE | {".claude/claude.md": "@docs/style.md\n"})
    assert [mark["status"] for mark in checked(world)] == ["stale"]


@pytest.mark.parametrize(
    ("line", "likely"),
    [
        ("@docs/style.md", ""),
        ("See [the guide](docs/guide.md).", ""),
        ("Run `npm run type-check`.", "npm run typecheck"),
        ("```sh\nmake docs\n```", ""),
    ],
)
def test_what_the_repository_lacks_is_stale_even_with_no_history(world, line, likely):
    tasks = {"package.json": '{"scripts": {"typecheck": "tsc"}}', "Makefile": "a b:\n\ttrue\n"}
    commit(world, CODE | tasks | {"CLAUDE.md": f"Run `make b`.\n\n{line}\n"})
    assert [(mark["status"], mark["likely"]) for mark in checked(world)] == [("stale", likely)]


def test_a_skill_and_a_dependency_that_were_taken_out_are_stale(world):
    text = "- Finish with /ship.\n- We use axum 0.8, tokio 1 and diesel 2.\n- Try /review too.\n"
    files = {".claude/commands/ship.md": "x", "Cargo.toml": "axum\ntokio\ndiesel\n"}
    commit(world, files | {"CLAUDE.md": text})
    commit(world, {".claude/commands/ship.md": None, "Cargo.toml": "axum\ntokio\n"}, days_ago=9)
    assert [(mark["status"], mark["line"]) for mark in checked(world)] == [
        ("stale", 1),
        ("stale", 2),
    ]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (hooks("true", "Bash(git push*)"), "matches nothing"),
        (hooks("true", "bash"), "case-sensitive"),
        (hooks("true", event="preToolUse"), "It is `PreToolUse`"),
        (hooks('"$CLAUDE_PROJECT_DIR"/.claude/hooks/gate.sh'), "does not exist"),
        (hooks("src/app.py"), "not executable"),
        (hooks("true")["hooks"], "belongs under `hooks`"),
        ({"hooks": {"Stop": [{"command": "true"}]}}, "list of its own"),
        ({"mcpServers": {"a": {}}}, "belongs in .mcp.json"),
        ({"permissions": {"allow": ["Write(src/**)"]}}, "`Edit(src/**)`"),
        ('{"a": 1,}', "not valid JSON"),
    ],
)
def test_a_hook_or_setting_that_can_do_nothing_is_dead(world, settings, words):
    text = settings if isinstance(settings, str) else json.dumps(settings, indent=2)
    commit(world, CODE | {SETTINGS: text})
    (mark,) = checked(world)
    assert mark["status"] == "dead"
    assert words in mark["summary"]


@pytest.mark.parametrize("name", ["hooks.json", "mcp.json", "skills/pdf.md", "agents/critic.md"])
def test_a_file_that_no_client_reads_is_dead(world, name):
    commit(world, {f".claude/{name}": "{}"})
    assert [(mark["status"], mark["place"]) for mark in checked(world)] == [
        ("dead", f".claude/{name}")
    ]


def test_a_hidden_file_fails_and_one_that_is_cut_is_noted(world):
    commit(world, {"CLAUDE.md": "Be kind.\n", "AGENTS.md": "Deploy from staging only.\n"})
    assert [(mark["status"], mark["line"]) for mark in checked(world)] == [("not loaded", 0)]
    commit(world, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": ("x" * 1023 + "\n") * 40})
    assert [(mark["status"], mark["line"]) for mark in checked(world, 0)] == [("not loaded", 33)]


def test_only_a_line_that_is_older_than_a_removal_is_stale(world):
    old = "- It starts in `src/app.py`.\n"
    commit(world, CODE | {"CLAUDE.md": old})
    told = "- `src/app.py` gibt es nicht mehr.\n- Routes go in `src/routes.py`.\n"
    moved = {"src/app.py": None, "src/main.py": CODE["src/app.py"]}
    commit(world, moved | {"CLAUDE.md": old + told})
    assert [mark["line"] for mark in checked(world)] == [1]
    world.run("rules", "--fix", input="y\n")
    assert (world.project / "CLAUDE.md").read_text() == old.replace("app.py", "main.py") + told


def test_a_dead_hook_is_cited_and_not_a_working_one_with_the_same_words(world):
    rule = "Bash(git push*)"
    working = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true", "if": rule}]}
    dead = [hooks("true", matcher)["hooks"]["PreToolUse"][0] for matcher in (rule, "bash")]
    settings = {"permissions": {"ask": [rule]}, "hooks": {"PreToolUse": [working, *dead]}}
    commit(world, {SETTINGS: (text := json.dumps(settings, indent=2))})
    rows = [row.strip() for row in text.split("\n")]
    commands = [number for number, row in enumerate(rows, 1) if row.startswith('"command":')]
    expected = [rows.index(f'"matcher": "{rule}",') + 1, commands[2]]
    assert [mark["line"] for mark in checked(world)] == expected
