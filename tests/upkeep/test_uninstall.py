"""`counsel uninstall`."""

import pytest

from counsel.core.locks import locked
from tests.support.habits import accepted, files_in, old_file


def users_files(world):
    return files_in(world.home) | files_in(world.project)


def install_everywhere(world):
    for agent in ("claude-code", "codex", "cursor"):
        world.run("hook", "install", "--agent", agent)
        world.run("hook", "install", "--agent", agent, "--project")


def test_every_hook_goes_and_the_archive_stays(world, monkeypatch):
    old_file(world.claude / "settings.json", '{"model":"opus"}')
    world.save(world.session().prompt("hello"))
    world.store()
    before = users_files(world)
    install_everywhere(world)
    monkeypatch.chdir(world.home)
    world.run("uninstall", "--yes")
    assert {p: data for p, data in users_files(world).items() if data} == {
        p: data for p, data in before.items() if data
    }
    assert (world.state / "counsel.db").exists()
    assert "Nothing to remove." in world.run("uninstall").stdout


@pytest.mark.parametrize(("option", "answer", "code"), [(["--dry-run"], "y\n", 0), ([], "", 1)])
def test_nothing_changes_without_consent(world, option, answer, code):
    install_everywhere(world)
    before = users_files(world)
    assert "Erase" in world.run("uninstall", "--purge", *option, input=answer, exit=code).stdout
    assert users_files(world) == before
    assert (world.state / "counsel.db").exists()


def test_applied_remedies_are_listed_and_can_still_be_undone(world):
    number = accepted(world)
    world.run("do", number, input="y\n")
    world.run("do", number, "--stronger", input="y\n")
    assert f"counsel do {number} --undo" in world.run("uninstall", "--yes").stdout
    assert len(list(world.state.glob("guards/*"))) == 2
    assert not (world.project / ".claude/settings.local.json").exists()
    for _ in range(2):
        world.run("do", number, "--undo", input="y\n")
    assert list(world.state.glob("guards/*")) == []
    assert not (world.project / ".claude").exists()


def test_purge_erases_only_what_is_ours(world):
    accepted(world)
    install_everywhere(world)
    world.settings("days = 7")
    (world.state / "thesis.tex").write_text("mine")
    world.run("uninstall", "--purge", "--yes")
    assert sorted(path.name for path in world.state.iterdir()) == ["config.toml", "thesis.tex"]


def test_purge_leaves_the_users_files_in_folders_that_have_our_names(world):
    world.store()
    mine = {"models/tune.gguf", "llm/a/b/own.gguf", "cursor/notes.md", "models/a--b/own.onnx"}
    ours = ["models/a--b/model.onnx", "models/a--b/.cache/huggingface/download/model.onnx.metadata"]
    for name in (*mine, *ours):
        (world.state / name).parent.mkdir(parents=True, exist_ok=True)
        (world.state / name).write_text("x")
    world.run("llm", "clean")
    world.run("uninstall", "--purge", "--yes")
    left = {str(p.relative_to(world.state)) for p in world.state.rglob("*") if p.is_file()}
    assert left == mine


def test_purge_waits_for_the_server_to_stop(world):
    with locked(world.store().folder, "serve"):
        assert "counsel stop" in world.run("uninstall", "--purge", "--yes", exit=1).stderr
    assert (world.state / "counsel.db").exists()


def test_a_damaged_store_or_settings_file_does_not_stop_the_rest(world):
    install_everywhere(world)
    for file in world.state.glob("counsel.db*"):
        file.unlink()
    (world.state / "counsel.db").write_bytes(b"not a database" * 100)
    broken = (world.claude / "settings.json").read_text() + "}"
    (world.claude / "settings.json").write_text(broken)
    assert "not valid JSON" in world.run("uninstall", "--yes", exit=1).stderr
    assert (world.claude / "settings.json").read_text() == broken
    assert not (world.home / ".codex/hooks.json").exists()


def test_a_machine_that_never_ran_counsel_is_left_alone(world):
    world.run("uninstall", "--purge", "--yes")
    assert not world.state.exists()
