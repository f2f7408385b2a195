import errno
import json
import stat
from unittest import mock

import pytest

from tests.support.habits import files_in, old_file

THEIRS = {"type": "command", "command": "notify-send hi"}


@pytest.fixture
def settings(world):
    return world.claude / "settings.json"


def test_install_is_idempotent_backed_up_and_undone_to_the_byte(world, settings):
    old_file(settings, mine := '\ufeff{\r\n\t"model": "opus", "hooks": {"Stop": []}\r\n}')
    assert "not installed" in world.run("hook", "status").stdout
    world.run("hook", "install")
    installed = settings.read_bytes()
    assert "already installed" in world.run("hook", "install").stdout
    assert settings.read_bytes() == installed
    assert installed.decode().startswith(mine.partition("}")[0])
    assert "installed for SessionStart, SessionEnd" in world.run("hook", "status").stdout
    assert [path.read_bytes().decode() for path in world.state.glob("settings-backups/*")] == [mine]
    world.run("hook", "uninstall")
    assert settings.read_bytes().decode() == mine


def test_project_scope_leaves_the_users_settings_alone(world, settings):
    before = files_in(world.project)
    world.run("hook", "install", "--project")
    assert world.json("hook", "status", "--project")[0]["complete"]
    assert not settings.exists()
    world.run("hook", "uninstall", "--project", world.project)
    assert files_in(world.project) == before


@pytest.mark.parametrize(
    "text",
    [
        "{oops",
        "[]",
        '{"hooks": []}',
        '{"hooks": {"SessionEnd": {}}}',
        '{"a": 1, "a": 2}',
        "{} // x",
    ],
)
def test_odd_settings_are_refused_and_left_untouched(world, settings, text):
    old_file(settings, text)
    assert "untouched" in world.run("hook", "install", exit=1).stderr
    assert settings.read_text() == text


def test_a_linked_private_settings_file_keeps_its_link_and_mode(world, settings):
    target = old_file(world.home / "dotfiles/claude.json", "{}")
    target.chmod(0o600)
    world.claude.mkdir()
    settings.symlink_to(target)
    world.run("hook", "install")
    assert settings.is_symlink()
    assert "SessionEnd" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_another_hook_in_our_group_is_kept_through_an_update_and_an_uninstall(world, settings):
    world.run("hook", "install")
    data = json.loads(settings.read_text().replace(" -I -S ", " -I -S /old"))
    data["hooks"]["SessionEnd"][0]["hooks"].insert(0, THEIRS)
    settings.write_text(json.dumps(data))
    assert "out of date" in world.run("hook", "status").stdout
    world.run("hook", "install")
    (group,) = json.loads(settings.read_text())["hooks"]["SessionEnd"]
    assert group["hooks"][0] == THEIRS
    assert " -S /old" not in group["hooks"][1]["command"]
    world.run("hook", "uninstall")
    assert json.loads(settings.read_text()) == {"hooks": {"SessionEnd": [{"hooks": [THEIRS]}]}}


def test_a_disk_that_fills_leaves_the_settings_untouched(world, settings, monkeypatch):
    old_file(settings, '{"model": "opus"}')
    before = files_in(world.claude)
    full = OSError(errno.ENOSPC, "No space left on device")
    monkeypatch.setattr("os.fsync", mock.Mock(side_effect=[None, full]))
    assert "No space left" in world.run("hook", "install", exit=1).stderr
    assert files_in(world.claude) == before
