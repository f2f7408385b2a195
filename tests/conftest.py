import os
import shutil
import sys
import tarfile
from pathlib import Path

import freezegun
import pytest
from filelock import FileLock
from hypothesis import settings

from counsel.store import connection
from tests.support.world import SHARED, World

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# Freezing time touches every attribute of every module, and these import more when touched.
freezegun.configure(extend_ignore_list=["supermemory", "huggingface_hub", "PySide6", "anyio"])
if hasattr(tarfile, "data_filter"):  # Python 3.11.2 has none.
    tarfile.TarFile.extraction_filter = staticmethod(tarfile.data_filter)

_KEPT = ("LANG", "TMPDIR", "SYSTEMROOT", "CI", "PYTEST_CURRENT_TEST")
if os.name == "nt":
    _KEPT += ("COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME", "WINDIR")

_RUN_ON_WINDOWS = """systems/ core/test_shell core/test_matcher usage/test_days usage/test_prices
store/test_released store/test_stamps store/test_batches"""


def pytest_collection_modifyitems(items):
    for item in items if os.name == "nt" else ():
        name = item.path.relative_to(Path(__file__).parent).as_posix()
        if not name.startswith(tuple(_RUN_ON_WINDOWS.split())):
            why = "it needs a PTY" if name.startswith("terminal/") else "its fixtures assume POSIX"
            item.add_marker(pytest.mark.skip(reason=f"{why}; tests/systems covers Windows"))


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A scratch home and a clean environment, in which there is no `claude`."""
    outer_path = os.environ["PATH"]
    for name in [name for name in os.environ if name not in _KEPT]:
        monkeypatch.delenv(name)
    made = World(tmp_path.resolve(), outer_path)
    tools = [made.bin, Path(sys.executable).parent, "/usr/bin", "/bin"]
    if os.name == "nt":
        git = shutil.which("git", path=outer_path)
        tools[2:] = [
            Path(os.environ["SYSTEMROOT"], "System32"),
            *([Path(git).parent] if git else []),
        ]
        monkeypatch.setenv("USERPROFILE", str(made.home))
        monkeypatch.setenv("APPDATA", str(made.home / "AppData/Roaming"))
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, tools)))
    monkeypatch.setenv("HOME", str(made.home))
    monkeypatch.setenv("COUNSEL_HOME", str(made.state))
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.chdir(made.project)
    yield made
    # A command leaves its store open until it exits, and here all commands share one process.
    for db in [db for db in connection._OPENED if db.folder == made.state]:
        db.close_if_ours()
    for name in [name for name in os.environ if name not in _KEPT]:
        del os.environ[name]


def _unpacked(tmp_path_factory, archive, name, only=""):
    """Once for all workers. Without the archive the test skips, but fails in CI."""
    if not (SHARED / archive).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"../shared/{archive} is not here")
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with FileLock(folder / f"{name}.lock"):
        if not (folder / name).exists():
            with tarfile.open(SHARED / archive) as tar:
                wanted = (each for each in tar if each.name.startswith(only))
                tar.extractall(folder, wanted)
    return folder / name


@pytest.fixture(scope="session")
def real_logs(tmp_path_factory):
    """The public logs, one folder for each source."""
    return _unpacked(tmp_path_factory, "logs/real-logs.tar.xz", "real-logs")


@pytest.fixture(scope="session")
def histories(tmp_path_factory):
    """The practice histories that are not held out."""
    _unpacked(tmp_path_factory, "practice/histories.tar.xz", "histories")
    one = "histories/cc-backend"  # The others in its archive are held out.
    return _unpacked(tmp_path_factory, "practice/more-histories.tar.xz", one, only=one).parent
