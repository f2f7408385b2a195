"""One quick look into the store, for the status line. It never writes, migrates or waits."""

import os
import sqlite3

from counsel.core.projects import project_of

_PENDING = """SELECT count(*) FROM suggestions WHERE status = 'pending'
    AND ifnull(json_extract(CAST(body AS TEXT), '$.snoozed_until'), 0) <= :now
    AND project = coalesce(
        (SELECT project FROM sessions WHERE id = :session),
        (SELECT project FROM clues JOIN sessions ON id = session
            WHERE kind IN ('folder', 'root', 'main') AND value = :project LIMIT 1),
        :project)"""


def pending_count(folder: str, session: str, cwd: str, now: int) -> int:
    """Of the session's project; 0 if the store cannot say at once."""
    if not os.path.exists(path := os.path.join(folder, "counsel.db")):
        return 0
    values = {"session": session, "project": project_of(os.path.realpath(cwd)), "now": now}
    try:
        db = sqlite3.connect(path, timeout=0)
        try:
            return int(db.execute(_PENDING, values).fetchone()[0])
        finally:
            db.close()
    except (sqlite3.Error, UnicodeEncodeError):
        return 0
