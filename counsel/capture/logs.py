"""Finding log files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from counsel.agents.claude.desktop import is_stray, session_records
from counsel.agents.registry import AGENTS
from counsel.core.errors import CounselError
from counsel.core.paths import cursor_home
from counsel.core.projects import is_within
from counsel.core.settings import Settings

_CODEX_INDEX = "session_index.jsonl"
_NAME_FILES = ("custom-title.json", "sessions-index.json", _CODEX_INDEX)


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
        real, suffixes = os.path.realpath(path), AGENTS[agent].suffixes
        for entry in _walk(top := str(path), problems):
            name, found = entry.name, entry.path
            if name in _NAME_FILES:
                names.append(found)
                continue
            if not name.endswith(suffixes) or is_stray(found):
                continue
            try:
                stat = entry.stat()
                is_link = entry.is_symlink()
                place = os.path.realpath(found) if is_link else real + found.removeprefix(top)
                if entry.is_file() and place not in seen:
                    seen.add(place)
                    yield Log(found, agent, user, stat.st_size, stat.st_mtime_ns)
            except OSError as error:
                problems.append(unreadable(found, error))
    indexes = {str(f.path.parent / _CODEX_INDEX) for f in folders if f.agent == "codex"}
    names += [*indexes, *map(str, session_records())]
    names += map(str, cursor_home().glob("chats/*/*/meta.json"))


def _walk(top: str, problems: list[str]) -> Iterator[os.DirEntry[str]]:
    """All that is not a folder."""
    waiting, roots = [top] if os.path.exists(top) else [], [os.path.realpath(top)]
    while waiting:
        for entry in _entries(waiting.pop(), problems):
            try:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif not entry.is_dir():
                    yield entry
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
