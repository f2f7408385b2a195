"""Occurrences of friction, and the opportunities that they are measured against."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from counsel.core.events import SHELL, Event, Session
from counsel.core.suggestions import EVERYWHERE, Per
from counsel.store.connection import Store
from counsel.store.record import EVENT_COLUMNS, IN_LIST, SESSION_COLUMNS

TOPIC = "topic"  # the detector of what the judge found
_TURN = "e.kind IN ('prompt', 'slash', 'feedback') AND e.marks NOT LIKE '%headless%'"
_CALL = "e.kind = 'call' AND e.outcome NOT IN ('', 'cancelled', 'blocked')"
_CHANCES: dict[Per, str] = {
    "command": f"{_CALL} AND e.tool = '{SHELL}'",
    "edit": f"{_CALL} AND e.action = 'write'",
    "check": f"{_CALL} AND e.action IN ('test', 'check', 'build')",
    "call": _CALL,
    "turn": _TURN,
    "judged turn": f"{_TURN} AND e.id IN judged",
}


class Occurrence(NamedTuple):
    session: str
    project: str
    agent: str
    detector: str
    subject: str
    event: int
    at: int
    turns: int
    calls: int
    millis: int
    tokens: int
    facts: str  # JSON: its family's typed record


class Scope(NamedTuple):
    """Some agents' sessions in one project, or everywhere, between two times."""

    project: str
    agents: Sequence[str]
    since: int
    until: int

    @property
    def sessions(self) -> str:
        project = "s.project = :project" if self.project != EVERYWHERE else "1"
        agents = IN_LIST.replace("?", ":agents")
        return f"{project} AND s.agent {agents} AND s.ended >= :since AND s.started <= :until"

    @property
    def events(self) -> str:
        return f"""sessions s CROSS JOIN events e ON e.session = s.id
            WHERE {self.sessions} AND e.at BETWEEN :since AND :until"""

    def values(self, **more: object) -> dict[str, object]:
        return self._asdict() | {"agents": json.dumps(list(self.agents))} | more


def replace_signals(db: Store, session: str, found: Sequence[Occurrence]) -> bool:
    """Returns whether any signal came, went or changed."""
    before = db.execute("SELECT * FROM signals WHERE session = ?", (session,)).fetchall()
    if changed := set(before) != set(found):
        db.execute("DELETE FROM signals WHERE session = ?", (session,))
        db.executemany(f"INSERT INTO signals VALUES ({', '.join('?' * 12)})", found)
    return changed


def stir(db: Store, project: str) -> None:
    db.executemany("INSERT OR IGNORE INTO stirred VALUES (?)", [(project,), (EVERYWHERE,)])


def take_stirred(db: Store, projects: Iterable[str]) -> set[str]:
    """Those of the projects whose signals have changed since this was last asked."""
    query = f"DELETE FROM stirred WHERE project {IN_LIST} RETURNING project"
    return {row[0] for row in db.execute(query, (json.dumps(list(projects)),))}


def occurrences(db: Store, scope: Scope) -> list[Occurrence]:
    query = f"""SELECT o.* FROM sessions s CROSS JOIN signals o ON o.session = s.id
            WHERE {scope.sessions} AND o.at BETWEEN :since AND :until
        UNION ALL SELECT s.id, s.project, s.agent, '{TOPIC}', CAST(t.topic AS TEXT), t.event, t.at,
            t.turns, 1 - t.turns, 0, 0, 'null'
            FROM sessions s CROSS JOIN tags t ON t.session = s.id
            WHERE {scope.sessions} AND t.at BETWEEN :since AND :until"""
    return [Occurrence(*row) for row in db.execute(query, scope.values())]


def turns_in(db: Store, scope: Scope) -> list[Event]:
    """What the person typed, their `!` commands included, the oldest first."""
    query = f"""SELECT {EVENT_COLUMNS} FROM {scope.events}
        AND ({_TURN} OR e.kind = 'shell') ORDER BY e.at, e.id"""
    return [Event(*row) for row in db.execute(query, scope.values())]


def call_ids(db: Store, scope: Scope, tool: str, action: str) -> str:
    """As JSON, for `calls_with`. They are a small part of a project's events."""
    query = f"""SELECT json_group_array(e.id) FROM {scope.events} AND :tool IN ('', e.tool)
        AND :action IN ('', e.action) AND e.kind IN ('call', 'shell')"""
    return str(db.execute(query, scope.values(tool=tool, action=action)).fetchone()[0])


def calls_with(db: Store, ids: str, words: Sequence[str], said: str = "") -> Iterator[Event]:
    """Those of some calls that have all of these words in their text or path, in no order.

    `said` is a word of their output, in lowercase ASCII.
    """
    having = ["(instr(e.text, ?) OR instr(e.path, ?))"] * len(words)
    having += ["instr(lower(e.error || ' ' || e.output), ?)"] * bool(said)
    query = " AND ".join([f"SELECT {EVENT_COLUMNS} FROM events e WHERE id {IN_LIST}", *having])
    values = [ids, *(each for word in words for each in (word, word)), *filter(None, [said])]
    return starmap(Event, db.execute(query, values))


def sessions_in(db: Store, scope: Scope) -> list[Session]:
    """The oldest first."""
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE {scope.sessions} ORDER BY s.started"
    return [Session(*row) for row in db.execute(query, scope.values())]


def roots_of(db: Store, project: str) -> list[str]:
    """Every checkout in which the project's sessions ran."""
    query = "SELECT DISTINCT root FROM sessions WHERE project = ?"
    return [row[0] for row in db.execute(query, (project,))]


def commonest_project(db: Store, sessions: Iterable[str]) -> str | None:
    query = f"SELECT project FROM sessions WHERE id {IN_LIST} GROUP BY 1 ORDER BY count(*) DESC, 1"
    row = db.execute(query, (json.dumps(list(sessions)),)).fetchone()
    return row[0] if row else None


def chances(db: Store, scope: Scope, per: Per, about: str) -> list[tuple[str, int]]:
    """The session and time of each opportunity."""
    query = f"SELECT e.session, e.at FROM {scope.events} AND {_CHANCES[per]}"
    query += " AND instr(e.text, :about)" if about else ""
    return db.execute(query, scope.values(about=about)).fetchall()


def unread_turns(db: Store, scope: Scope) -> dict[int, int]:
    """The time of each turn that the judge has not read, by its id."""
    query = f"SELECT e.id, e.at FROM {scope.events} AND {_TURN} AND e.id NOT IN judged"
    return dict(db.execute(query, scope.values()).fetchall())


def session_starts(db: Store, scope: Scope) -> list[int]:
    query = f"SELECT s.started FROM sessions s WHERE {scope.sessions}"
    return [row[0] for row in db.execute(query, scope.values())]


def main_model(db: Store, scope: Scope) -> str:
    query = f"""SELECT r.model FROM sessions s CROSS JOIN requests r ON r.session = s.id
        WHERE {scope.sessions} AND r.at BETWEEN :since AND :until AND r.actor = ''
        GROUP BY r.model ORDER BY count(*) DESC, r.model LIMIT 1"""
    row = db.execute(query, scope.values()).fetchone()
    return str(row[0]) if row else ""


def activity(db: Store, since: int) -> dict[str, tuple[int, int]]:
    """For each project active since then: its newest revision, and its number of sessions."""
    query = "SELECT project, max(revision), count(*) FROM sessions WHERE ended >= ? GROUP BY 1"
    return {row[0]: row[1:] for row in db.execute(query, (since,))}


def agents_seen(db: Store) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT agent FROM sessions")]


def coverage(db: Store, scope: Scope) -> tuple[int, int, int]:
    """Sessions, plain prompts, and how many of those prompts the judge has read."""
    query = f"""SELECT count(*), count(j.event) FROM events e INDEXED BY turns_by_time
        CROSS JOIN sessions s ON s.id = e.session LEFT JOIN judged j ON j.event = e.id
        WHERE e.kind IN ('prompt', 'slash', 'feedback') AND e.kind = 'prompt'
        AND e.at BETWEEN :since AND :until AND {scope.sessions}"""
    prompts, judged = db.execute(query, scope.values()).fetchone()
    return len(session_starts(db, scope)), prompts, judged


def session_ids(db: Store, project: str) -> set[str]:
    return {row[0] for row in db.execute("SELECT id FROM sessions WHERE project = ?", (project,))}
