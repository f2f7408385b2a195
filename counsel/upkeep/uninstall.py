"""Taking counsel off a machine."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from counsel.agents.registry import CLIENTS
from counsel.capture.sync import enforce_exclusions
from counsel.core.downloads import erase
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import shown, state_dir
from counsel.core.projects import project_of
from counsel.core.settings import load_settings
from counsel.core.suggestions import Suggestion
from counsel.remedies import agent_hooks as hooks
from counsel.remedies.applied import changes_of, home_of, writes
from counsel.remedies.files import edits
from counsel.remedies.files.changes import Change
from counsel.store import ledger, record
from counsel.store.connection import FILE_NAME, explained
from counsel.store.forgetting import HIDDEN
from counsel.terminal.presence import open_shells
from counsel.upkeep.own_files import own_files
from counsel.upkeep.parts import commands_to_remove_plugin, may_hold, parts_of
from counsel.upkeep.store_opening import ready_store

_LONG_RUNNING = {
    "serve": "counsel stop",
    "pet": "Quit the pet first.",
    "sweep": "Try again when it has finished.",
    "background": "Try again in a minute.",
}


@dataclass
class Removal:
    folder: Path
    changes: list[Change] = field(default_factory=list)
    places: dict[str, list[str]] = field(default_factory=dict)  # each file, and what goes from it
    by_hand: list[str] = field(default_factory=list)  # commands that only the agent can carry out
    remedies: list[Suggestion] = field(default_factory=list)
    erased: list[Path] = field(default_factory=list)
    problems: list[CounselError] = field(default_factory=list)


def plan_removal(*, purge: bool) -> Removal:
    """Changes nothing, and works without a store or with a damaged one."""
    removal = Removal(state_dir())
    projects = {project_of(os.getcwd()), *_read_store(removal)}
    seen, places = set(), [None, *sorted(filter(os.path.isabs, projects))]
    for agent in CLIENTS:
        for project in places if agent in hooks.hookings() else ():
            if (file := os.path.realpath(hooks.hook_file(agent, project))) not in seen:
                seen.add(file)
                changes = hooks.changes_for(agent, project, None, removal.folder)
                if may_hold(changes[-1]):
                    _note(removal, "hooks", changes)
        for part in parts_of(agent, removal.folder):
            if part.name != "hooks":
                _note(removal, part.label, list(filter(may_hold, part.changes)))
        removal.by_hand += commands_to_remove_plugin(agent)
    if purge and removal.folder.is_dir():
        removal.erased = own_files(removal.folder)
    return removal


def _read_store(removal: Removal) -> list[str]:
    """Notes the remedies that stand, and returns every project that may have a hook of ours."""
    if not (removal.folder / FILE_NAME).exists():
        return []
    try:
        with closing(ready_store()) as db:
            enforce_exclusions(db, load_settings())
            homes = {w.suggestion: home_of(changes_of([w])) for w in writes(db)}
            # Advice from an excluded or pruned project no longer names it, but its fix does.
            removal.remedies = [
                item if item.title != HIDDEN else replace(item, project=homes[item.id])
                for item in ledger.suggestions(db)
                if item.id in homes
            ]
            places = [*homes.values(), *(item.project for item in removal.remedies)]
            return record.projects(db) + places
    except (sqlite3.DatabaseError, CounselError) as error:
        problem = error if isinstance(error, CounselError) else explained(error)
        hint = "So remedies and other projects' hooks are not listed."
        removal.problems.append(CounselError(problem.message, hint))
        return []


def _note(removal: Removal, label: str, changes: Sequence[Change]) -> None:
    try:
        planned = edits.edits_for(removal.folder, take_back=changes)
        edits.check_writable(planned)
    except CounselError as error:
        if all(problem.message != error.message for problem in removal.problems):
            removal.problems.append(error)
        return
    removal.changes += changes if planned else ()
    for edit in planned:
        is_gits = label == "hooks" and not edit.is_settings
        removal.places.setdefault(str(edit.path), []).append("lines" if is_gits else label)


def remove(removal: Removal) -> None:
    if removal.erased and open_shells():
        raise CounselError("A terminal is being recorded.", "Leave `counsel shell` first.")
    for name, hint in _LONG_RUNNING.items() if removal.erased else ():
        with locked(removal.folder, name, wait=False) as free:
            if not free:
                message = f"{shown(removal.folder)} is in use ({name}), so nothing was removed."
                raise CounselError(message, hint)
    if removal.changes:
        removal.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(removal.folder, "actions"):
            # It is planned again, since a running agent rewrites its own files at any moment.
            edits.write(edits.edits_for(removal.folder, take_back=removal.changes), removal.folder)
    if removal.erased:
        # Removing the hooks has just made a backup and locks.
        erase(own_files(removal.folder), removal.folder)
        if not any(removal.folder.iterdir()) and not removal.folder.is_symlink():
            removal.folder.rmdir()
