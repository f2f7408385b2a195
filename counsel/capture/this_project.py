"""Telling, before they are read, which logs may be those of one project."""

import json
import os
from collections.abc import Iterable
from functools import cache

from counsel.capture.logs import Log
from counsel.capture.projects.lookup import project_at
from counsel.core.patterns import regex
from counsel.core.projects import is_here, project_name, remote_of
from counsel.store.connection import Store

_FOLDER = regex(r'"cwd": ?("(?:[^"\\]|\\.)*")')
_HEAD = 32_000  # bytes


def likely_own(db: Store, logs: Iterable[Log], project: str) -> list[Log]:
    """A folder that is gone counts if it has the project's name, as worktrees mostly do.

    One that is missed is still recorded, only after the judge has begun.
    """
    names = {project_name(each).lower() for each in (project, remote_of(project)) if each}

    @cache
    def is_own(folder: str) -> bool:
        is_named = not is_here(folder) and any(name in folder.lower() for name in names)
        return is_named or project_at(db, folder) == project

    starts = {log: _start_of(log) for log in logs}
    # A log that does not say goes with those beside it.
    near = {os.path.dirname(log.path) for log, start in starts.items() if start and is_own(start)}
    return [
        log
        for log, start in starts.items()
        if (is_own(start) if start else os.path.dirname(log.path) in near)
    ]


def _start_of(log: Log) -> str:
    if log.is_database:
        return ""
    try:
        with open(log.path, "rb") as file:
            found = _FOLDER.search(file.read(_HEAD).decode(errors="replace"))
        return str(json.loads(found[1])) if found else ""
    except (OSError, ValueError):
        return ""
