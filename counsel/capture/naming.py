"""Giving sessions the names that their agents keep outside the logs."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from counsel.agents.registry import AGENTS
from counsel.core.events import key_of
from counsel.store import sources, titles, withheld
from counsel.store.connection import Store
from counsel.store.sources import Cursor
from counsel.store.upkeep import count_sessions, is_pruned

if TYPE_CHECKING:
    from counsel.agents.names import Name

_APPLIED = "named"


def unread_names(db: Store, files: Iterable[str]) -> list[tuple[str, Cursor]]:
    """Files that changed, or that name a session which may have been recorded since."""
    unread, waiting = [], ""
    for path in files:
        try:
            status = os.stat(path)
        except OSError:
            continue
        waiting = waiting or f"{_APPLIED} of {count_sessions(db)}"
        now = Cursor(key_of(path), waiting, status.st_size, status.st_mtime_ns)
        if sources.cursor(db, now.key) not in (now, now._replace(version=_APPLIED)):
            unread.append((path, now))
    return unread


def _names_in(path: str) -> "list[Name]":
    file = os.path.basename(path)
    agent = next(a for a in AGENTS.values() if any(fnmatchcase(file, p) for p in a.name_files))
    return [n for n in agent.reader_class().names(path) if type(n.session) is type(n.title) is str]


def apply_names(db: Store, files: Iterable[str], problems: list[str]) -> None:
    from counsel.agents.intake import redacted_name
    from counsel.capture.logs import unreadable

    for path, cursor in unread_names(db, files):
        try:
            names = {redacted_name(name.session): name for name in _names_in(path)}
        except OSError as error:
            problems.append(unreadable(path, error))
            continue
        with db.writing():
            # A name can tell of what was excluded or pruned.
            found = [
                withheld.since(db, session) is None
                and not is_pruned(db, session)
                and titles.retitle(db, session, redacted_name(name.title).strip()[:200], name.rank)
                for session, name in names.items()
            ]
            sources.advance(db, cursor._replace(version=_APPLIED) if all(found) else cursor)
