"""Which sessions each kind of derived data has yet to catch up with.

A derived table references `sessions` with ON DELETE CASCADE and is refilled a session at a
time. Giving it a new name, such as "signals/2", recomputes it after its logic has changed.
"""

from counsel.core.events import Session
from counsel.store import stamps
from counsel.store.connection import Store
from counsel.store.record import SESSION_COLUMNS
from counsel.store.stamps import Stamp


def stale_sessions(
    db: Store, name: str, since: int = 0, project: str | None = None
) -> list[Session]:
    """Sessions, active at or after `since`, that have grown since `mark_fresh`."""
    query = f"""SELECT {SESSION_COLUMNS} FROM sessions s
        LEFT JOIN derived d ON d.name = :name AND d.session = s.id
        WHERE {"1" if project is None else "s.project = :project"} AND s.ended >= :since
        AND d.revision IS NOT s.revision ORDER BY s.ended"""
    values = {"name": name, "since": since, "project": project}
    return [Session(*row) for row in db.execute(query, values)]


def is_due(db: Store, name: str, session: Session) -> bool:
    """Whether the session is still there, and nothing as new as this copy of it is stored."""
    query = """SELECT 1 FROM sessions s WHERE s.id = :id AND NOT EXISTS (SELECT 1 FROM derived
        WHERE name = :name AND session = s.id AND revision >= :revision)"""
    values = {"id": session.id, "name": name, "revision": session.revision}
    return db.execute(query, values).fetchone() is not None


def mark_fresh(db: Store, name: str, session: Session) -> None:
    query = "INSERT OR REPLACE INTO derived VALUES (?, ?, ?)"
    db.execute(query, (name, session.id, session.revision))


def mark_all_stale(db: Store) -> None:
    db.execute("DELETE FROM derived")
    stamps.drop_all(db)


def stale_in_project(db: Store, name: str, project: str, since: int, basis: Stamp) -> list[Session]:
    """As `stale_sessions`, but all of them if what they were held against has changed."""
    query = """DELETE FROM derived
        WHERE name = ? AND session IN (SELECT id FROM sessions WHERE project = ?)"""
    if not basis.holds(db):
        with db.writing():
            db.execute(query, (name, project))
            basis.keep(db)
    return stale_sessions(db, name, since, project)
