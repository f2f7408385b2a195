"""Asking the keyword index. An `expression` is FTS5 syntax, made by `search.query`."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from counsel.core.events import Event, Session
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.record import EVENT_COLUMNS, IN_LIST, SESSION_COLUMNS

SORTS = ("prompt", "reply", "command", "error", "file", "tool", "brief", "note")
TITLE, ID = "title", "id"  # the sorts of a match in a session's title, and in its id
# words, path, error, detail, parts
_RANK = "-bm25(search, 1.0, 1.0, 1.0, 0.25, 0.5)"
_MATCHING = "FROM search CROSS JOIN indexed i ON i.event = search.rowid WHERE search MATCH :match"


class Within(NamedTuple):
    """Where to look. Dates apply to each event, and not to its session."""

    filters: Filters = Filters()
    sorts: Sequence[str] = ()
    session: str | None = None

    def on_sessions(self) -> str:
        """SQL on `sessions s`, for what is asked of a whole session."""
        return self.filters._replace(since=None, until=None).on_sessions()

    def of_events(self) -> "Within":
        """Only what is asked of each event."""
        return Within(Filters(since=self.filters.since, until=self.filters.until), self.sorts)

    def condition(self) -> str:
        """SQL on `indexed i`. Bind it with `values`."""
        sessions = self.on_sessions()
        conditions = {
            f"i.session IN (SELECT id FROM sessions s WHERE {sessions})": sessions != "1",
            "i.at >= :since": self.filters.since is not None,
            "i.at < :until": self.filters.until is not None,
            "i.sort IN (SELECT value FROM json_each(:sorts))": bool(self.sorts),
            "i.session = :session": self.session is not None,
        }
        return " AND ".join(sql for sql, applies in conditions.items() if applies) or "1"

    def values(self, **more: object) -> dict[str, Any]:
        lists = {"sorts": json.dumps(self.sorts)}
        return self.filters._asdict() | lists | {"session": self.session} | more


class Match(NamedTuple):
    event: int
    session: str
    at: int
    sort: str
    score: float
    start: int = 0  # where in the text a match by meaning lies


def best_of(db: Store, expression: str, events: Sequence[int], most: int) -> list[Match]:
    """Those of these events that match best, and of equals the newest."""
    # With the plus, the index is walked once. It would otherwise start again for each event.
    query = f"""SELECT i.event, i.session, i.at, i.sort, {_RANK} AS score {_MATCHING}
        AND search.rowid BETWEEN :first AND :last
        AND +search.rowid IN (SELECT value FROM json_each(:events))
        ORDER BY score DESC, i.at DESC LIMIT :most"""
    ends = {"first": min(events, default=0), "last": max(events, default=0)}
    values = ends | {"match": expression, "events": json.dumps(events), "most": most}
    return [Match(*row) for row in db.execute(query, values)]


def with_id(db: Store, first: str, last: str, within: Within, most: int) -> list[Match]:
    """The sessions whose ids lie in this range, the newest first, each at its first event."""
    query = f"""SELECT min(i.event), i.session, i.at, '{ID}', 1.0 FROM sessions own
        CROSS JOIN events e ON e.session = own.id CROSS JOIN indexed i ON i.event = e.id
        WHERE own.id BETWEEN :first AND :last AND {within.condition()}
        GROUP BY own.id ORDER BY own.ended DESC LIMIT :most"""
    values = within.values(first=first, last=last, most=most)
    return [Match(*row) for row in db.execute(query, values)]


def containing(db: Store, text: str, within: Within, most: int) -> list[Match]:
    """The newest events with this exact text: a scan, for symbols, which no index holds."""
    query = f"""SELECT i.event, i.session, i.at, i.sort, 1.0
        FROM indexed i CROSS JOIN searchable v ON v.id = i.event WHERE {within.condition()}
        AND instr(v.words || v.path || v.error || v.detail, :text)
        ORDER BY i.event DESC LIMIT :most"""
    return [Match(*row) for row in db.execute(query, within.values(text=text, most=most))]


def entries(db: Store, events: Sequence[int]) -> list[Match]:
    query = f"SELECT event, session, at, sort, 1.0 FROM indexed WHERE event {IN_LIST} ORDER BY 1"
    return [Match(*row) for row in db.execute(query, (json.dumps(list(events)),))]


def occurs(db: Store, expression: str, within: Within) -> bool:
    query = f"SELECT 1 {_MATCHING} AND {within.condition()} LIMIT 1"
    return db.execute(query, within.values(match=expression)).fetchone() is not None


def matching(db: Store, expression: str, within: Within) -> list[int]:
    """Every event that matches, in order."""
    condition = within.condition()
    source = "FROM search(:match)" if condition == "1" else f"{_MATCHING} AND {condition}"
    query = f"SELECT json_group_array(search.rowid) {source}"
    return sorted(json.loads(db.execute(query, within.values(match=expression)).fetchone()[0]))


def session_count(db: Store, within: Within) -> int:
    query = f"SELECT count(*) FROM sessions s WHERE {within.filters.on_sessions()}"
    return int(db.execute(query, within.values()).fetchone()[0])


def labels(db: Store, ids: Iterable[str] | None) -> list[tuple[str, str, str]]:
    """The id, project and other names of these sessions, or of all."""
    query = "SELECT id, project, agent || ' ' || title || ' ' || branch FROM sessions"
    if ids is None:
        return db.execute(query).fetchall()
    return db.execute(f"{query} WHERE id {IN_LIST}", (json.dumps(list(ids)),)).fetchall()


def sessions_by_id(db: Store, ids: Iterable[str]) -> dict[str, Session]:
    query = f"SELECT {SESSION_COLUMNS} FROM sessions s WHERE id {IN_LIST}"
    return {row[0]: Session(*row) for row in db.execute(query, (json.dumps(list(ids)),))}


def words_matching(db: Store, expression: str, words: Iterable[str]) -> set[str]:
    """Those of these words that the index would match, with its own stemming and folding."""
    return texts_matching(db, [expression], {word: word for word in words})[0]


def texts_matching(db: Store, expressions: Sequence[str], texts: dict[str, str]) -> list[set[str]]:
    """For each expression, the keys of the texts that it matches."""
    schema = db.execute("SELECT sql FROM sqlite_schema WHERE name = 'search'").fetchone()[0]
    with closing(sqlite3.connect(":memory:")) as scratch:
        options = schema[schema.index("tokenize") :]
        scratch.execute(f"CREATE VIRTUAL TABLE t USING fts5(name UNINDEXED, words, {options}")
        scratch.executemany("INSERT INTO t VALUES (?, ?)", texts.items())
        query = "SELECT name FROM t(?)"
        return [{row[0] for row in scratch.execute(query, (each,))} for each in expressions]


def titles(db: Store, within: Within) -> dict[str, str]:
    query = f"SELECT id, title FROM sessions s WHERE title != '' AND {within.filters.on_sessions()}"
    return dict(db.execute(query, within.values()).fetchall())


def title_match(db: Store, session: str, within: Within) -> Match | None:
    """A title has no event of its own, so it leads to the first of its session."""
    query = """SELECT id, session, at, :sort, 1.0 FROM events WHERE session = :of
        AND at >= ifnull(:since, at) AND at < ifnull(:until, at + 1) ORDER BY id LIMIT 1"""
    row = db.execute(query, within.values(of=session, sort=TITLE)).fetchone()
    return Match(*row) if row else None


def events_after(db: Store, event: Event, most: int) -> list[Event]:
    """What the same actor did and was told next."""
    query = f"""SELECT {EVENT_COLUMNS} FROM events e
        WHERE session = ? AND id > ? AND actor = ? ORDER BY id LIMIT ?"""
    return [Event(*row) for row in db.execute(query, (event.session, event.id, event.actor, most))]


def extent(db: Store, filters: Filters) -> list[tuple[str, int, int, int]]:
    """For each agent: its sessions, when the first began and when the last ended."""
    query = f"""SELECT agent, count(*), min(started), max(ended) FROM sessions s
        WHERE {filters.on_sessions()} GROUP BY agent"""
    return db.execute(query, filters._asdict()).fetchall()
