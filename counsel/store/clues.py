"""The evidence for each session's repository, and the project that it leads to."""

import json
from collections.abc import Iterable, Iterator
from itertools import starmap

from counsel.core.events import SHELL, Clue, Session
from counsel.store.connection import Store
from counsel.store.record import IN_LIST, SESSION_COLUMNS, current_revision
from counsel.store.stamps import Stamp

ASSIGNED = Stamp("projects")  # the revision up to which sessions have been given their projects
_OF_A_FOLDER = "kind IN ('folder', 'root', 'main')"


def are_current(db: Store) -> bool:
    return (ASSIGNED.reached(db) or 0) == current_revision(db)


def add(db: Store, clues: Iterable[Clue]) -> int:
    """Returns how many were new."""
    query = "INSERT OR IGNORE INTO clues SELECT id, ?2, ?3 FROM sessions WHERE id = ?1"
    return db.executemany(query, clues).rowcount


def strong(db: Store) -> list[Clue]:
    """All but the commits, which are many and seldom needed."""
    query = """SELECT * FROM clues
        WHERE kind IN ('root', 'main', 'worktree', 'origin', 'pulls', 'moved', 'traced')"""
    return list(starmap(Clue, db.execute(query)))


def of_session(db: Store, session: str) -> list[Clue]:
    return list(starmap(Clue, db.execute("SELECT * FROM clues WHERE session = ?", (session,))))


def origins(db: Store) -> list[tuple[str, str]]:
    """Each project with each of its remotes."""
    query = """SELECT DISTINCT project, value FROM clues JOIN sessions ON id = session
        WHERE kind = 'origin'"""
    return db.execute(query).fetchall()


def commits(db: Store) -> list[tuple[str, str]]:
    return db.execute("SELECT session, value FROM clues WHERE kind = 'commit'").fetchall()


def grown(db: Store, revision: int) -> list[Session]:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE revision > ? ORDER BY started, id"
    return list(starmap(Session, db.execute(query, (revision,))))


def git_calls(db: Store, session: str, revision: int) -> list[tuple[str, str, str]]:
    """The folder, command and output of each newer call that may have run git or gh."""
    query = """SELECT cwd, text, output FROM events WHERE session = ? AND revision > ? AND tool = ?
        AND outcome IN ('ok', 'failed') AND (instr(text, 'git ') OR instr(text, 'gh pr '))"""
    return db.execute(query, (session, revision, SHELL)).fetchall()


def files_seen(db: Store, sessions: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The folder, path, command and output of calls that read, listed or searched files."""
    query = f"""SELECT cwd, path, text, output FROM events WHERE session {IN_LIST}
        AND outcome = 'ok' AND ((action = 'read' AND path != '')
            OR (tool = 'Bash' AND action IN ('search', 'discover')))
        LIMIT 500"""
    return db.execute(query, (json.dumps(sessions),))


def move(db: Store, places: dict[str, tuple[str, str]]) -> None:
    """Give sessions another project and root. All that is derived from them goes stale."""
    if not places:
        return
    revision = current_revision(db) + 1
    db.put("revision", str(revision))
    query = "UPDATE sessions SET project = ?, root = ?, revision = ? WHERE id = ?"
    db.executemany(query, [(*place, revision, name) for name, place in places.items()])


def has_redacted(db: Store) -> bool:
    query = f"SELECT 1 FROM clues WHERE {_OF_A_FOLDER} AND instr(value, '[redacted:')"
    return db.execute(query).fetchone() is not None


def project_with(db: Store, folders: Iterable[str], remote: str) -> str | None:
    """The project of the latest session that ran in one of these folders, or had this origin."""
    by_folder = f"{_OF_A_FOLDER} AND value {IN_LIST}"
    for test, value in (
        (by_folder, json.dumps(list(folders))),
        ("kind = 'origin' AND value = ?", remote),
    ):
        query = f"""SELECT project FROM clues JOIN sessions ON id = session WHERE {test}
            ORDER BY ended DESC LIMIT 1"""
        if row := db.execute(query, (value,)).fetchone():
            return str(row[0])
    return None
