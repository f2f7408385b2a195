"""Opening the store for a command, with the logs read first."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from counsel.capture.projects.lookup import project_at
from counsel.capture.sync import Synced, enforce_exclusions, sync, sync_first
from counsel.cli.output import warn
from counsel.cli.progress import progress_bar
from counsel.core.paths import shown
from counsel.core.projects import live_root
from counsel.core.settings import Settings, load_settings
from counsel.store import record
from counsel.store.connection import Store, open_store
from counsel.upkeep.store_opening import ready_store

if TYPE_CHECKING:
    import subprocess

# Work on what has been stored so far, done while the workers read on.
Meanwhile = Callable[[Store], None]
_WORTH_A_BAR = 50_000_000


def opened_store() -> Store:
    return ready_store(warn)


def synced_store(meanwhile: Meanwhile | None = None) -> tuple[Store, Settings]:
    settings, db = load_settings(), opened_store()
    sync_aloud(db, settings, meanwhile)
    return db, settings


class RestOfTheLogs:
    """Recorded by another process while the judge thinks, or else at the end."""

    def __init__(self, db: Store, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        import subprocess

        null, command = subprocess.DEVNULL, [sys.executable, "-P", "-m", "counsel", "sync"]
        self._process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)

    def finish(self) -> None:
        if self._process:
            self._process.wait()
        sync_aloud(self._db, self._settings)  # It says what could not be read.


def store_for_a_report(*, is_judged: bool) -> tuple[Store, Settings, RestOfTheLogs | None]:
    """Inside a project, the judge need wait only for that project's logs."""
    settings, db = load_settings(), opened_store()
    if is_judged and settings.judge != "off" and live_root(os.getcwd()):
        with progress_bar("Reading logs", least=_WORTH_A_BAR) as advance:
            synced = sync_first(db, settings, project_at(db, os.getcwd()), advance)
        if synced.left and project_at(db, os.getcwd()) in record.projects(db):
            return db, settings, RestOfTheLogs(db, settings)
        if not synced.left:
            _tell(db, synced)
            return db, settings, None
    sync_aloud(db, settings)
    return db, settings, None


def private_store(*, is_hurried: bool = False) -> tuple[Store, Settings]:
    """Cleared of what is excluded, for a command that has no use for the agents' logs."""
    settings = load_settings()
    if is_hurried and not settings.exclude:  # With nothing to clear, it need wait for no writer.
        return open_store(), settings
    db = opened_store()
    synced = enforce_exclusions(db, settings)
    for problem in synced.problems + synced.notices:
        warn(problem)
    return db, settings


def sync_aloud(db: Store, settings: Settings, meanwhile: Meanwhile | None = None) -> Synced:
    with progress_bar("Reading logs", least=_WORTH_A_BAR) as advance:

        def stored(done: int, total: int) -> None:
            if meanwhile and done < total:
                meanwhile(db)
            advance(done, total)

        synced = sync(db, settings, stored)
    _tell(db, synced)
    return synced


def _tell(db: Store, synced: Synced) -> None:
    for problem in synced.problems + synced.notices:
        warn(problem)
    if not synced.logs and record.is_empty(db):
        places = "".join(f"\n  {shown(folder.path)}" for folder in synced.folders)
        warn(f"No agent logs found. Looked in:{places}")
