"""What Gemini CLI keeps beside a project's logs, which give only a hash of its folder."""

import os
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from counsel.agents.gemini.profile import CHATS
from counsel.agents.lines import LINE_LIMIT, record_in
from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.path_spellings import has_drive

_SOON = 3_000  # milliseconds from typing a prompt to its record


class Project:
    def __init__(self, log: str) -> None:
        self._own = next((up.parent for up in Path(log).parents[:2] if up.name == CHATS), None)
        self._root = (
            _read(self._own / ".project_root").decode(errors="replace") if self._own else ""
        )

    def folder(self, digest: str) -> str:
        """Older versions named their own folder by the hash, and kept no note."""
        if self._root or not self._own:
            return self._root.strip()
        index = record_in(_read(self._own.parent.parent / "projects.json"), dict[str, Any]) or {}
        listed = index["projects"] if isinstance(index.get("projects"), dict) else {}
        return next((folder for folder in listed if _digest(folder) == digest), "")

    def was_typed(self, session: str, at: int, text: str = "") -> bool | None:
        """Only what is typed goes into `logs.json`. For a log that was moved, nothing tells."""
        if not (self._own and self._root):
            return None
        try:
            status = os.stat(file := self._own / "logs.json")
        except OSError:
            return False
        if (typed := _typed(file, status.st_size, status.st_mtime_ns)) is None:
            return None
        is_then = any(abs(at - when) < _SOON for when in typed[1].get(session, ()))
        return is_then or key_of(text) in typed[0]


def folder_above(path: str, digest: str) -> str:
    """A hash cannot be reversed, but it can be recognised in the path of a file."""
    whole = (PureWindowsPath if has_drive(path) else PurePosixPath)(path[:1024])
    return next((name for name in map(str, [whole, *whole.parents]) if _digest(name) == digest), "")


def _digest(folder: str) -> str:
    return sha256(folder.encode(errors="replace")).hexdigest()


@lru_cache(maxsize=8)
def _typed(file: Path, *_: int) -> tuple[set[int], dict[str, list[int]]] | None:
    """The keys of the texts, and each session's times. None if it is being rewritten."""
    if (entries := record_in(_read(file), list[dict[str, Any]])) is None:
        return None
    times: dict[str, list[int]] = {}
    for entry in entries:
        at = clock.parse(str(entry.get("timestamp"))) or 0
        times.setdefault(str(entry.get("sessionId")), []).append(at)
    return {key_of(str(entry.get("message")).strip()) for entry in entries}, times


def _read(file: Path) -> bytes:
    with suppress(OSError), open(file, "rb") as handle:
        return handle.read(LINE_LIMIT)
    return b""
