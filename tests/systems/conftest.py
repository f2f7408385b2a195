import os
import shutil
import tempfile
from pathlib import Path

import pytest

_DRIVE = os.environ.get("COUNSEL_OTHER_DRIVE")


@pytest.fixture
def tmp_path(tmp_path):
    """Every path here has a space, an accent, an apostrophe and a letter of no ANSI page."""
    (folder := tmp_path / "Zoë O'Dea 山").mkdir()
    return folder


@pytest.fixture
def world(world, monkeypatch):
    """Its project is on the drive that COUNSEL_OTHER_DRIVE names a folder of, if that is set."""
    if _DRIVE:
        above = Path(tempfile.mkdtemp(prefix="café ", dir=_DRIVE)).resolve()
        world.project = above / "shop"
        (world.project / ".git/info").mkdir(parents=True)
        monkeypatch.chdir(world.project)
    yield world
    if _DRIVE:
        os.chdir(_DRIVE)
        shutil.rmtree(above, ignore_errors=True)
