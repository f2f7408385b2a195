"""The last answer of `counsel state --line`, for as long as nothing that it rests on changes.

Working the mood out means importing half of counsel, and this needs only `os`.
"""

import os
import time
import zlib

from counsel.core.home import own_folder

FILE_NAME = "mood.cache"
# Time alone can change the mood, as when an hour has passed since the last work.
_SECONDS = 60
_COARSEST_FILE_TIME = 2  # seconds
_BEARS_ON_IT = ("COUNSEL_", "XDG_", "USER", "LOGNAME")
_NAMES_A_PLACE = ("HOME", "_CONFIG_DIR", "_DB")  # as an agent's variables do


class Snapshot:
    """The state of the files, taken before the mood is worked out from them."""

    def __init__(self, files: list[str]) -> None:
        self.at, self.files, self.state = time.time(), files, _state_of(files)

    def keep(self, line: str, log_folders: list[str]) -> None:
        """`log_folders` are those in which any new work would change the answer."""
        if os.environ.get("COUNSEL_NOW"):
            return
        from counsel.core.files import write_atomically
        from counsel.core.paths import state_dir

        fields = [line, str(self.at), self.state, "\1".join(self.files), *log_folders]
        write_atomically(state_dir() / FILE_NAME, os.fsencode("\0".join(fields)), 0o600)


def recalled() -> str:
    """The line, or "" if it has to be worked out again."""
    try:
        with open(os.path.join(own_folder(), FILE_NAME), "rb") as file:
            line, at, state, files, *log_folders = os.fsdecode(file.read()).split("\0")
        if not 0 <= time.time() - float(at) < _SECONDS or state != _state_of(files.split("\1")):
            return ""
        since = float(at) - _COARSEST_FILE_TIME
        return "" if any(_has_changed(folder, since) for folder in log_folders) else line
    except (OSError, ValueError):
        return ""


def _state_of(files: list[str]) -> str:
    names = sorted(
        n for n in os.environ if n.startswith(_BEARS_ON_IT) or n.endswith(_NAMES_A_PLACE)
    )
    found: list[object] = [(name, os.environ[name]) for name in names]
    for path in files:
        # SQLite makes an empty journal whenever the store is opened, and removes it again.
        stat = os.stat(path) if os.path.exists(path) else None
        found.append((stat.st_size, stat.st_mtime_ns) if stat and stat.st_size else None)
    return str(zlib.crc32(ascii(found).encode()))


def _has_changed(folder: str, since: float) -> bool:
    if os.path.isfile(folder):  # a database, whose new rows wait in a file beside it
        files = filter(os.path.exists, [folder, f"{os.path.realpath(folder)}-wal"])
        return any(os.stat(file).st_mtime >= since for file in files)
    waiting = [folder] if os.path.isdir(folder) else []
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif entry.stat().st_mtime >= since or entry.is_dir():  # A link may lead to more.
                    return True
    return False
