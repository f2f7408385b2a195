"""Paths as Windows and macOS let them be written."""

import ntpath
import os
from unicodedata import normalize

import pytest

from counsel.core import path_spellings
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.setup.places import places
from counsel.store import record
from tests.support.fixes import applied, fire, is_denied
from tests.support.habits import old_file


@pytest.fixture
def cafe(world):
    """A project, and another way to write it. Run pytest with --basetemp on such a disk."""
    project = world.root / "Code/Café"
    (project / ".git/info").mkdir(parents=True)
    other = str(world.root / "code/CAFÉ")
    if not os.path.exists(other):
        pytest.skip("this disk tells cases apart")
    world.project = project
    return next(filter(os.path.exists, (normalize("NFD", other), other)))


@pytest.mark.parametrize("log_has_it_right", [True, False])
def test_a_project_is_found_however_it_is_spelled(world, cafe, log_has_it_right):
    logged, typed = (world.project, cafe) if log_has_it_right else (cafe, world.project)
    world.save(world.session(project=logged).prompt("Hello"))
    for given in (typed, os.path.basename(typed), os.path.join(typed, "src")):
        assert "Hello" in world.run("sessions", "--project", given).stdout


def test_two_spellings_are_one_project(world, cafe):
    world.save(world.session().prompt("One"), world.session(project=cafe).prompt("Two"))
    assert len(record.projects(world.store())) == 1


def test_an_exclusion_covers_every_spelling(world, cafe):
    world.save(world.session().prompt("PLANTED"))
    world.settings(f"exclude = ['''{cafe}''']")
    assert world.events() == []


def test_hooks_act_in_every_spelling(world, cafe):
    world.needs("git")
    applied(world, Guard("Use uv.", "pytest"))
    applied(world, Hook("after_edit", "git init -q seen", ("src/*.py",)))
    old_file(world.project / "src/a.py", "")
    assert is_denied(world, "pytest", cwd=cafe)
    fire(world, "PostToolUse", tool_name="Edit", tool_input={"file_path": f"{cafe}/SRC/a.py"})
    assert (world.project / "seen").exists()


@pytest.mark.parametrize("name", ["justfile", "Justfile", "makefile"])
def test_a_task_file_is_listed_once_by_its_own_name(world, cafe, name):
    old_file(world.project / name, "test:\n\tpytest\n")
    assert [p.path.name for p in places(str(world.project)) if p.kind == "tasks"] == [name]


def test_where_case_matters_two_names_stay_two(world):
    for name in ("Shop", "sHOP"):
        if (world.home / name).exists():
            pytest.skip("this disk ignores case")
        (world.home / name).mkdir()
    assert path_spellings.real_path(str(world.home / "sHOP")) == str(world.home / "sHOP")


def test_a_project_that_is_gone_is_found_in_another_case_and_form(world):
    world.save(world.session(project=world.root / "Café").prompt("Hello"))
    for given in (world.root / normalize("NFD", "café"), normalize("NFD", "café")):
        assert "Hello" in world.run("sessions", "--project", given).stdout


def test_a_path_on_another_drive_has_no_relative_form(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(os, "path", ntpath)
        windows.setattr(os, "sep", "\\")
        found = [path_spellings.relative(path, "D:\\shop") for path in ("D:\\shop\\a\\b", "C:\\c")]
    assert found == ["a/b", "C:/c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("written", [r'"D:\temp\new\x"', r'"D:\\temp\\new\\x"', r"'D:\temp\new\x'"])
def test_a_windows_path_in_the_settings_is_what_was_meant(world, written, encoding):
    world.settings("")
    (world.state / "config.toml").write_bytes(f"exclude = [{written}]\r\n".encode(encoding))
    assert load_settings().exclude == (r"D:\temp\new\x",)


def test_a_path_with_only_some_backslashes_doubled_is_refused(world):
    world.settings(r'exclude = ["D:\\work\taxes"]')
    with pytest.raises(CounselError, match="not doubled"):
        load_settings()
