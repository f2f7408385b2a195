"""`counsel doctor` names what is broken, and how to mend it."""

import pytest

from counsel.sweep.pipeline import LAST_ERROR
from counsel.terminal.presence import note_problem
from tests.support.habits import accepted


@pytest.fixture(autouse=True)
def healthy(world):
    world.save(world.session().prompt("hello"))
    world.program("claude", """echo '{"loggedIn": true}'""")
    world.run("hook", "install")


def failures(world):
    checks = world.json("doctor", exit=1)["checks"]
    return {c["name"]: f"{c['detail']} | {c['fix']}" for c in checks if not c["passed"]}


def test_a_healthy_machine_passes_and_is_told_who_pays(world, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    said = world.run("doctor").stdout
    assert (said.count("PASS"), said.count("counsel setup")) == (10, 1)
    assert "behind ANTHROPIC_API_KEY" in " ".join(said.split())


@pytest.mark.parametrize(
    ("answer", "fix"),
    [("""echo '{"loggedIn": false}'; exit 1""", "claude auth login"), ("exit 2", "claude update")],
)
def test_a_judge_that_cannot_work_fails_unless_it_is_off(world, answer, fix):
    world.program("claude", answer)
    assert failures(world)["judge"].endswith(fix)
    world.settings('judge = "off"')
    world.run("doctor")


def test_the_real_client_is_seen_to_be_logged_out_and_then_in(world, monkeypatch):
    (world.bin / "claude").unlink()
    world.needs("claude")
    with world.model_api():
        world.run("doctor")
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        assert "not logged in" in failures(world)["judge"]


def test_one_fault_does_not_hide_another(world):
    world.settings("dayz = 3")
    for file in world.state.glob("counsel.db*"):
        file.unlink()
    (world.state / "counsel.db").write_bytes(b"not a database" * 100)
    (world.claude / "settings.json").write_text("{")
    assert list(failures(world)) == ["settings", "store", "hooks: claude-code"]


def test_a_damaged_page_is_found(world):
    db = world.store()
    (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'requests'").fetchone()
    (size,) = db.execute("PRAGMA page_size").fetchone()
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    db.close()
    with (world.state / "counsel.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * 100)
    assert ".recover" in failures(world)["store"]


def test_a_store_that_others_can_read_fails(world):
    (world.state / "counsel.db").chmod(0o644)
    assert "chmod 600" in failures(world)["store"]


def test_a_mistyped_log_folder_and_an_unreadable_log_fail(world):
    world.settings('log_folders = ["~/devbocks"]')
    assert "no folder ~/devbocks" in failures(world)["logs"]
    world.settings("")
    (world.claude / "projects/gone.jsonl").symlink_to("nowhere")
    assert "gone.jsonl" in failures(world)["logs"]


def test_hooks_of_a_counsel_that_has_moved_fail_until_they_are_installed_again(world):
    file = world.claude / "settings.json"
    file.write_text(file.read_text().replace("bin/python", "old/python"))
    assert "counsel setup" in failures(world)["hooks: claude-code"]
    world.run("hook", "install")
    world.run("doctor")


def test_a_guard_without_its_hook_fails_and_the_fix_mends_it(world):
    number = accepted(world)
    world.run("do", number, "--stronger", input="y\n")
    assert "1 applied fix in place, with 1 guard" in world.run("doctor").stdout
    (world.project / ".claude/settings.local.json").unlink()
    fix = failures(world)["guards"].rpartition("| counsel ")[2]
    world.run(*fix.split(), input="y\n")
    world.run("doctor")


def test_a_failed_background_sweep_is_reported(world):
    world.store().put(LAST_ERROR, "The judge failed: usage limit")
    assert "usage limit" in failures(world)["background"]


def test_a_lost_terminal_command_is_reported(world):
    note_problem("the disk is full")
    assert "the disk is full" in failures(world)["terminal"]


def test_a_local_judge_needs_a_model(world):
    world.settings('judge = "local"')
    assert "counsel llm" in failures(world)["judge"]
