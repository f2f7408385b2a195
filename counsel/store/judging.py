"""The turns that wait for the judge, and what it has answered."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from counsel.core import clock
from counsel.core.events import Event, key_of
from counsel.core.suggestions import EVERYWHERE
from counsel.store.connection import Store
from counsel.store.record import IN_LIST
from counsel.store.signals import Scope


class WaitingTurn(NamedTuple):
    event: int
    session: str
    project: str
    agent: str
    at: int
    weight: int
    words: str
    before: str


class Topic(NamedTuple):
    """A pattern that the judge has named. Its tags add up across batches and sweeps."""

    id: int
    title: str
    is_personal: bool  # it names nothing of one project, so it may occur in any
    sessions: list[str]


def replace_turns(db: Store, session: str, turns: Iterable[tuple[int, int, int, str, str]]) -> int:
    """Returns how many there were."""
    before = db.execute("DELETE FROM turns WHERE session = ?", (session,)).rowcount
    rows = ((event, session, *rest) for event, *rest in turns)
    db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", rows)
    return before


def contexts(db: Store, events: Iterable[int]) -> dict[int, tuple[str, str]]:
    """For each of these turns, its shortened words and what the agent had just done."""
    query = f"SELECT event, words, before FROM turns WHERE event {IN_LIST}"
    return {row[0]: row[1:] for row in db.execute(query, (json.dumps(list(events)),))}


def waiting_turns(db: Store, scope: Scope) -> list[WaitingTurn]:
    query = f"""SELECT t.event, s.id, s.project, s.agent, t.at, t.weight, t.words, t.before
        FROM sessions s CROSS JOIN turns t ON t.session = s.id
        WHERE {scope.sessions} AND t.at BETWEEN :since AND :until AND t.event NOT IN judged
        ORDER BY s.project, s.started, s.id, t.event"""
    return [WaitingTurn(*row) for row in db.execute(query, scope.values())]


def commands_in(db: Store, sessions: Sequence[str], but: Sequence[str]) -> list[tuple[str, str]]:
    """The text and outcome of the latest commands, apart from those with these actions."""
    query = f"""SELECT text, outcome FROM events WHERE session {IN_LIST} AND kind = 'call'
        AND tool = 'Bash' AND action NOT {IN_LIST} ORDER BY id DESC LIMIT 3000"""
    return db.execute(query, (json.dumps(sessions[-200:]), json.dumps(but))).fetchall()


def tools_used(db: Store, sessions: Sequence[str]) -> list[str]:
    """The most used first."""
    query = f"""SELECT tool FROM events WHERE session {IN_LIST} AND tool != ''
        GROUP BY 1 ORDER BY count(*) DESC, 1"""
    return [row[0] for row in db.execute(query, (json.dumps(sessions[-200:]),))]


def mark_judged(db: Store, events: Iterable[int]) -> None:
    db.executemany("INSERT OR IGNORE INTO judged VALUES (?)", ((event,) for event in events))
    # Turns that were read and not tagged bear only on a topic's verdict.
    if db.execute("SELECT 1 FROM topics LIMIT 1").fetchone():
        note_answer(db)


def answers(db: Store, project: str = EVERYWHERE) -> int:
    """A number that grows whenever the judge's stored words may bear on the project."""
    names = ["answers"] if project == EVERYWHERE else map(_answers_on, (project, EVERYWHERE))
    return sum(int(db.get(name, "0")) for name in names)


def _answers_on(project: str) -> str:
    return f"answers:{key_of(project):x}"


def note_answer(db: Store, project: str = EVERYWHERE) -> None:
    for name in ("answers", _answers_on(project)):
        db.put(name, str(int(db.get(name, "0")) + 1))


def topics(db: Store) -> list[Topic]:
    """Those that were last tagged longest ago first."""
    query = """SELECT p.id, p.title, p.is_personal, json_group_array(DISTINCT t.session)
        FROM topics p JOIN tags t ON t.topic = p.id GROUP BY p.id ORDER BY max(t.at)"""
    return [Topic(*row)._replace(sessions=json.loads(row[3])) for row in db.execute(query)]


def add_topic(db: Store, title: str, *, is_personal: bool = False) -> int:
    return db.execute("INSERT INTO topics VALUES (NULL, ?, ?)", (title, is_personal)).lastrowid or 0


def tag(db: Store, topic: int, events: Iterable[Event]) -> None:
    rows = ((topic, event.id, event.session, event.at, event.is_turn) for event in events)
    db.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?, ?, ?, ?)", rows)


def save_recap(db: Store, session: str, recap: str, topic: str) -> None:
    db.execute("INSERT OR REPLACE INTO written_recaps VALUES (?, ?, ?)", (session, recap, topic))


def written_recap(db: Store, session: str) -> tuple[str, str] | None:
    """The judge's recap of a session, and its topic."""
    query = "SELECT recap, topic FROM written_recaps WHERE session = ?"
    row: tuple[str, str] | None = db.execute(query, (session,)).fetchone()
    return row


def record_spend(db: Store, tokens: int, usd: float, *, background: bool) -> None:
    db.execute("INSERT INTO spend VALUES (?, ?, ?, ?)", (clock.now(), tokens, usd, background))


def background_tokens(db: Store, since: int) -> int:
    query = "SELECT total(tokens) FROM spend WHERE background AND at >= ?"
    return int(db.execute(query, (since,)).fetchone()[0])
