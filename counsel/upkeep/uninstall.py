"""Taking counsel off a machine."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from counsel.core.downloads import erase
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import shown, state_dir
from counsel.core.projects import project_of
from counsel.core.suggestions import Suggestion
from counsel.remedies import agent_hooks as hooks
from counsel.remedies.files import edits
from counsel.remedies.files.edits import AnyChange, Edit
from counsel.remedies.standing import writes
from counsel.store import ledger, record
from counsel.store.connection import FILE_NAME, explained, open_store
from counsel.terminal.presence import open_shells
from counsel.upkeep.belongings import belongings

_LONG_RUNNING = {
    "serve": "counsel stop",
    "pet": "Quit the pet first.",
    "sweep": "Try again when it has finished.",
    "background": "Try again in a minute.",
}


@dataclass
class Removal:
    folder: Path
    hooks: list[Edit] = field(default_factory=list)
    remedies: list[Suggestion] = field(default_factory=list)
    erased: list[Path] = field(default_factory=list)
    problems: list[CounselError] = field(default_factory=list)


def plan_removal(*, purge: bool) -> Removal:
    """Changes nothing, and works without a store or with a damaged one."""
    removal = Removal(state_dir())
    projects = {project_of(os.getcwd()), *_read_store(removal)}
    changes: list[AnyChange] = []
    seen = set()
    for agent in hooks.HOOKED_AGENTS:
        for project in [None, *sorted(filter(os.path.isabs, projects))]:
            if (file := os.path.realpath(hooks.hook_file(agent, project))) not in seen:
                seen.add(file)
                changes += _hooks_in(removal, agent, project)
    removal.hooks = edits.edits_for(removal.folder, take_back=changes)
    if purge and removal.folder.is_dir():
        removal.erased = belongings(removal.folder)
    return removal


def _read_store(removal: Removal) -> list[str]:
    """Notes the remedies that stand, and returns every project that may have a hook of ours."""
    if not (removal.folder / FILE_NAME).exists():
        return []
    try:
        with closing(open_store()) as db:
            standing = {attempt.suggestion for attempt in writes(db)}
            removal.remedies = [item for item in ledger.suggestions(db) if item.id in standing]
            return record.projects(db) + [item.project for item in removal.remedies]
    except sqlite3.DatabaseError as error:
        hint = "So remedies and other projects' hooks are not listed."
        removal.problems.append(CounselError(explained(error).message, hint))
        return []


def _hooks_in(removal: Removal, agent: str, project: str | None) -> list[AnyChange]:
    file = hooks.hook_file(agent, project)
    # A file that does not mention us is none of our business, however broken it is.
    if not (os.path.isfile(file) and os.access(file, os.R_OK) and b"counsel" in file.read_bytes()):
        return []
    changes = hooks.changes_for(agent, project, None, removal.folder)
    try:
        return changes if edits.edits_for(removal.folder, take_back=changes) else []
    except CounselError as error:
        removal.problems.append(error)
        return []


def remove(removal: Removal) -> None:
    if removal.erased and open_shells():
        raise CounselError("A terminal is being recorded.", "Leave `counsel shell` first.")
    for name, hint in _LONG_RUNNING.items() if removal.erased else ():
        with locked(removal.folder, name, wait=False) as free:
            if not free:
                message = f"{shown(removal.folder)} is in use ({name}), so nothing was removed."
                raise CounselError(message, hint)
    if removal.hooks:
        removal.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(removal.folder, "actions"):
            edits.write(removal.hooks, removal.folder)
    if removal.erased:
        # Removing the hooks has just made a backup and locks.
        erase(belongings(removal.folder), removal.folder)
        if not any(removal.folder.iterdir()) and not removal.folder.is_symlink():
            removal.folder.rmdir()
