"""What is on record about plans' limits."""

from collections.abc import Iterator
from itertools import starmap

from counsel.core.events import LOCAL, LimitReading, Request
from counsel.store.connection import Store


def readings(db: Store, user: str, since: int, until: int) -> list[LimitReading]:
    """Those that show a limit reached, a window still open, or an agent's last word."""
    query = """SELECT * FROM limit_readings WHERE user = ?1 AND at BETWEEN ?2 AND ?3
        AND (used >= 100 OR resets > ?3 OR at IN (SELECT max(at) FROM limit_readings
            WHERE user = ?1 AND at BETWEEN ?2 AND ?3 GROUP BY agent))"""
    return list(starmap(LimitReading, db.execute(query, (user, since, until))))


def api_errors(db: Store, user: str, since: int, until: int) -> list[tuple[str, int, str]]:
    """The agent, time and text of each, the oldest first."""
    query = """SELECT s.agent, e.at, e.text FROM events e INDEXED BY api_errors
        CROSS JOIN sessions s ON s.id = e.session
        WHERE e.kind = 'api_error' AND e.at BETWEEN ? AND ? AND s.user = ? ORDER BY e.at"""
    return db.execute(query, (since, until, user)).fetchall()


def requests(db: Store, user: str, agent: str, since: int, until: int) -> Iterator[Request]:
    """Those that a vendor answered. Pricing them can write, which an open query would hinder."""
    query = "SELECT id FROM sessions WHERE ended >= ? AND user = ? AND agent = ?"
    for (session,) in db.execute(query, (since, user, agent)).fetchall():
        query = "SELECT * FROM requests WHERE session = ? AND at BETWEEN ? AND ? AND tier != ?"
        yield from starmap(Request, db.execute(query, (session, since, until, LOCAL)).fetchall())
