"""Deleting recorded sessions. It decides on no advice."""

from collections.abc import Sequence

from counsel.agents.cursor.spool import spool_file
from counsel.core import clock
from counsel.core.events import Session
from counsel.core.locks import locked
from counsel.core.projects import is_within
from counsel.core.settings import Settings
from counsel.store import upkeep
from counsel.store.connection import FILE_NAME, Store
from counsel.terminal.archive import expired_recordings
from counsel.usage.refresh import refresh


def prunable(
    db: Store, settings: Settings, days: int | None, agents: Sequence[str], project: str | None
) -> list[Session]:
    """With nothing asked for, only terminal recordings past their time."""
    if days is None and not agents and not project:
        expired = set(expired_recordings(db, settings))
        return [session for session in upkeep.all_sessions(db) if session.id in expired]
    before = None if days is None else clock.now() - days * clock.DAY
    return [
        session
        for session in upkeep.all_sessions(db)
        if (before is None or session.ended < before)
        and (not agents or session.agent in agents)
        and (not project or is_within(session.project, project) or is_within(session.cwd, project))
    ]


def prune(db: Store, settings: Settings, sessions: Sequence[Session]) -> bool:
    """False while another process keeps the deleted pages in the write-ahead log."""
    with locked(db.folder, "sync"):
        upkeep.delete_sessions(db, [session.id for session in sessions])
        for session in sessions:
            if session.agent == "cursor":
                spool_file(session.id).unlink(missing_ok=True)
        refresh(db, settings)  # The roll-ups name projects and tools too.
        return upkeep.compact(db)


def store_bytes(db: Store) -> int:
    return sum(file.stat().st_size for file in db.folder.glob(f"{FILE_NAME}*"))
