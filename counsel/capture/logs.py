"""Finding log files."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counsel.agents.registry import AGENTS
from counsel.core.errors import CounselError
from counsel.core.projects import is_within
from counsel.core.settings import Settings


class Folder(NamedTuple):
    path: Path
    agent: str
    user: str


class Log(NamedTuple):
    path: str
    agent: str
    user: str
    size: int
    modified: int  # nanoseconds
    imported: bool = False

    @property
    def is_database(self) -> bool:
        return AGENTS[self.agent].is_database(self.path)


def log_at(path: str, agent: str, user: str, status: os.stat_result | None = None) -> Log:
    """The log as it is now."""
    # A folder's listing may lag behind a database that is open.
    is_database = AGENTS[agent].is_database(path)
    status = status if status and not is_database else os.stat(path)
    size, modified = status.st_size, status.st_mtime_ns
    if is_database:
        with suppress(FileNotFoundError):
            # New rows wait there, often for as long as the client runs. An empty one says nothing.
            if (wal := os.stat(f"{os.path.realpath(path)}-wal")).st_size:
                size, modified = size + wal.st_size, max(modified, wal.st_mtime_ns)
    return Log(path, agent, user, size, modified)


def parts_of(database: Log) -> list[Log]:
    """Its sessions, each as a log of its own."""
    parts = AGENTS[database.agent].reader_class().parts(database.path)
    return [database._replace(path=p.path, size=p.size, modified=p.modified) for p in parts]


def account_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "me"


def log_folders(settings: Settings) -> list[Folder]:
    me = account_name()
    folders = [Folder(path, name, me) for name, a in AGENTS.items() for path in a.folders()]
    for extra in settings.log_folders:
        if extra.agent not in AGENTS:
            raise CounselError(
                f"Setting log_folders: there is no agent called {extra.agent}.",
                f"Use one of: {', '.join(AGENTS)}",
            )
        folders.append(Folder(Path(extra.path).expanduser(), extra.agent, extra.user or me))
    return folders


def find_logs(
    folders: list[Folder], problems: list[str], names: list[str] | None = None
) -> Iterator[Log]:
    """Every log in the folders, once. What cannot be listed is added to `problems`.

    Files in which the agents keep sessions' names are added to `names`.
    """
    seen: set[str] = set()
    names = [] if names is None else names
    # A folder from the settings comes last, and says whose its logs are.
    for folder in reversed(folders):
        path, agent, user = folder
        real, known = os.path.realpath(path), AGENTS[agent]
        for entry in _walk(top := str(path), known.may_hold_logs, problems):
            found = entry.path
            if entry.name in known.name_files:
                names.append(found)
                continue
            if not known.is_log(found):
                continue
            try:
                stat = entry.stat()
                is_link = entry.is_symlink()
                place = os.path.realpath(found) if is_link else real + found.removeprefix(top)
                if entry.is_file() and place not in seen:
                    seen.add(place)
                    yield log_at(found, agent, user, stat)
            except OSError as error:
                problems.append(unreadable(found, error))
    for agent, known in AGENTS.items():
        names += map(str, known.other_name_files([f.path for f in folders if f.agent == agent]))


def _walk(
    top: str, may_hold_logs: Callable[[str], bool], problems: list[str]
) -> Iterator[os.DirEntry[str]]:
    """All that is not a folder."""
    if os.path.isfile(top):
        folder, name = os.path.split(top)
        yield from (entry for entry in _entries(folder or ".", problems) if entry.name == name)
        return
    waiting, roots = [top] if os.path.exists(top) else [], [os.path.realpath(top)]
    while waiting:
        for entry in _entries(waiting.pop(), problems):
            try:
                if not entry.is_dir():
                    yield entry
                elif not may_hold_logs(entry.path):
                    continue
                elif not entry.is_symlink():
                    waiting.append(entry.path)
                elif _is_new(real := os.path.realpath(entry), roots):
                    roots.append(real)
                    waiting.append(real)
            except OSError as error:
                problems.append(unreadable(entry.path, error))


def _is_new(linked: str, roots: list[str]) -> bool:
    """A link into, or above, what is being read would go round in circles."""
    return not any(is_within(linked, root) or is_within(root, linked) for root in roots)


def _entries(folder: str, problems: list[str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError as error:
        problems.append(unreadable(folder, error))
        return []


def unreadable(path: str, error: Exception) -> str:
    return f"Cannot read {path}: {getattr(error, 'strerror', None) or error}"
