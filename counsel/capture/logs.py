"""Finding log files."""

import os
from collections.abc import Iterator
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


def account_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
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


def find_logs(folders: list[Folder], problems: list[str]) -> Iterator[Log]:
    """Every log in the folders. What cannot be listed is added to `problems`."""
    for folder in folders:
        suffixes = AGENTS[folder.agent].suffixes
        waiting = [str(folder.path)] if folder.path.exists() else []
        roots = [os.path.realpath(folder.path)]
        while waiting:
            for entry in _entries(waiting.pop(), problems):
                try:
                    if entry.name.endswith(suffixes) and not entry.is_dir():
                        stat = entry.stat()
                        if entry.is_file():
                            yield Log(
                                entry.path,
                                folder.agent,
                                folder.user,
                                stat.st_size,
                                stat.st_mtime_ns,
                            )
                    elif entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif entry.is_dir() and _is_new(real := os.path.realpath(entry), roots):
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
