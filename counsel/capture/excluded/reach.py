"""How far an exclusion reaches: the repositories in its folders, and their other checkouts."""

import os
from collections import deque
from collections.abc import Iterable

from counsel.core.exclusion import Exclusion, checkout_key
from counsel.core.projects import is_here, live_root, project_of, worktrees_of
from counsel.core.redaction import redact
from counsel.store import withheld
from counsel.store.connection import Store

_MOST_FOLDERS = 2000


def exclusion_in(db: Store, folders: Iterable[str]) -> Exclusion:
    return Exclusion(folders, withheld.mains(db) if folders else {})


def repositories_in(folders: Iterable[str]) -> list[str]:
    """The repositories in or around the excluded folders, the nearest first."""
    found, waiting = [], deque(Exclusion(folders).folders)
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            break
        if root := live_root(folder := waiting.popleft()):
            found.append(project_of(root))
        elif is_here(folder):
            with os.scandir(folder) as entries:
                inside = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
            waiting += sorted(entry.path for entry in inside if not entry.name.startswith("."))
    return list(dict.fromkeys(found))


def remember_worktrees(db: Store, projects: Iterable[str]) -> None:
    """Git forgets a worktree when it is removed."""
    pairs = [
        (checkout_key(redact(tree)), redact(project))
        for project in projects
        if live_root(project) == project
        for tree in worktrees_of(project)
    ]
    withheld.add_checkouts(db, pairs)
