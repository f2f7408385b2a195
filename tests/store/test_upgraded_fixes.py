"""What the real 0.1.0 decided and wrote, under this version. `release.py` made it."""

import json
import shutil
from pathlib import Path

import pytest

from counsel.core.settings import Settings
from counsel.mcp import advice as tools
from counsel.mcp.access import Access
from tests.store.release import FIXES, NOW, OWN_FILES, PROJECTS, TOKEN
from tests.support.fixes import claude, do, fire, is_denied, users_files
from tests.support.relocation import unpack


@pytest.fixture(autouse=True)
def old(world, monkeypatch):
    """The ledger as 0.1.0 listed it, by the name of each project."""
    monkeypatch.setenv("COUNSEL_NOW", NOW)
    unpack(FIXES, world)
    return by_project(json.loads((world.state / "ledger.json").read_text()))


def by_project(items):
    return {Path(item["project"]).name: item for item in items}


def enter(world, name):
    world.project = world.home / name


@pytest.mark.parametrize("logs", ["kept", "gone"])
def test_decisions_stay_and_what_the_new_checks_refuse_is_withdrawn_or_flagged(world, old, logs):
    if logs == "gone":
        shutil.rmtree(world.claude / "projects")
    for _ in range(2):
        now = by_project(world.json("ledger"))
        decided = {name: (item["id"], item["status"]) for name, item in old.items()}
        decided["silly"] = (old["silly"]["id"], "withdrawn")
        assert {name: (item["id"], item["status"]) for name, item in now.items()} == decided
        assert [item["id"] for item in world.advice()] == [old["pending"]["id"]]
    written = {name for name, (_, steps, _) in PROJECTS.items() if steps} - {"undone"}
    assert {name for name, item in now.items() if item["applied"]} == written
    assert now["undone"]["fix"] == "undone"
    refused = {name for name, item in now.items() if "not suggest" in (item["warning"] or "")}
    assert refused == {"harmful", "harmful-accepted", "skill"}
    undo = f"counsel do {old['harmful']['id']} --undo"
    assert all(undo in world.run(command).stdout for command in ("ledger", "report"))
    assert now["guard"]["verdict"]["before"]["hits"] == 3
    assert not any(TOKEN.encode() in file.read_bytes() for file in world.state.glob("*.db*"))


def test_an_agent_is_served_the_sound_lessons_only_even_before_any_sweep(world):
    with (access := Access(Settings(), None)).store() as db:
        served = json.dumps(tools.lessons(db, access))
    assert all(words in served for words in ("uv run pytest", "never mock it"))
    assert not any(words in served for words in ("publish", "squash", "last passed"))


def test_its_guards_and_hooks_work_before_the_store_is_ever_opened(world):
    enter(world, "guard")
    assert "waiting" in fire(world, "SessionStart")["systemMessage"]
    commands = ["pytest -x", "uv run pytest", ".venv/bin/pytest", ". .venv/bin/activate; pytest"]
    assert [is_denied(world, command) for command in commands] == [True, False, False, False]
    enter(world, "broken-rule")
    assert is_denied(world, "/usr/bin/git stash")
    enter(world, "stop-guard")
    world.program("make", f"touch {world.root}/ran")
    (world.project / "a.py").touch()
    assert "since `make test` last passed" in fire(world, "Stop")["reason"]
    assert not (world.root / "ran").exists()
    assert world.json("hook", "status", "--agent", "claude-code")[0]["complete"]


@pytest.mark.parametrize("is_written_again", [False, True])
def test_every_kind_of_fix_can_be_undone(world, old, is_written_again):
    for item in world.json("ledger"):
        if is_written_again and item["applied"]:
            do(world, item["id"])
        while (world.json("ledger", "show", item["id"])["applied"] or {}).get("files"):
            do(world, item["id"], "--undo")
    world.run("hook", "uninstall")
    left = {
        str(path.relative_to(world.home)): data.decode()
        for path, data in users_files(world).items()
        if path.suffix != ".jsonl" and data != b"# git's own\n"
    }
    assert left == OWN_FILES


def test_a_loose_permission_and_a_misplaced_rule_are_repaired_with_consent(world, old):
    now = by_project(world.json("ledger"))
    for name in ("allow", "ask", "deny", "guard", "topic", "codex"):
        number = old[name]["id"]
        assert now[name]["warning"].endswith(f"counsel do {number}")
        before = users_files(world)
        world.run("do", number, input="n\n")
        assert users_files(world) == before
        do(world, number)
    world.advice()
    now = by_project(world.json("ledger"))
    warned = {name for name, item in now.items() if item["warning"]}
    assert warned == {"harmful", "harmful-accepted", "skill", "codex"}
    assert "once you trust it" in now["codex"]["warning"]
    settings = json.loads((world.home / "allow/.claude/settings.local.json").read_text())
    assert settings == {"permissions": {"allow": ["Bash(python3 -m pytest *)"]}}
    assert not (world.home / "guard/CLAUDE.local.md").exists()
    assert not (world.home / ".codex/AGENTS.md").exists()
    enter(world, "guard")
    assert is_denied(world, "pytest")
    assert now["guard"]["remedy"]["kind"] == "guard"
    (world.project / "src").mkdir()
    world.run("hook", "uninstall", "--agent", "claude-code")
    with world.model_api():
        (sent,) = claude(world, cwd=world.project / "src")
    assert all(words in sent for words in ("Be kind.", "Run `uv run pytest` instead of"))


def test_an_install_that_it_offered_can_still_be_run(world, old, monkeypatch):
    monkeypatch.setenv("PATH", str(world.bin))
    world.program("brew", "true")
    assert "Ran brew install poppler." in do(world, old["install"]["id"]).stdout


def test_a_damaged_guard_file_stops_neither_the_others_nor_the_upgrade(world, old):
    for number, text in enumerate(("{}", "[]", "null", '{"id": 1, "message": 2}', "{"), 90):
        (world.state / f"guards/{number}.guard.json").write_text(text)
    (world.state / "guards/99.guard.json").mkdir()
    (world.state / "catches.log").mkdir()  # It cannot be written, as on a read-only disk.
    enter(world, "guard")
    before = users_files(world)
    assert is_denied(world, "pytest")
    assert users_files(world) == before
    (world.state / "catches.log").rmdir()
    assert by_project(world.json("ledger"))["guard"]["fix"] == "applied"
    assert is_denied(world, "pytest")


def test_the_mood_quotes_nothing_from_before_the_upgrade(world):
    assert "Upgrading" not in world.run("state", "--line").stderr
    assert "Upgrading" in world.run("state").stderr
