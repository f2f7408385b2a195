"""Reading the roll-ups. Dates select whole calendar days."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from counsel.core import clock
from counsel.core.events import Session
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.record import IN_LIST, SESSION_COLUMNS
from counsel.store.rollups import ALL, FACETS, SUMS, Rollup

_KEYS = {
    "": "''",
    "day": "t.day",
    "week": "date(t.day, '-6 days', 'weekday 1')",
    "month": "substr(t.day, 1, 7)",
    "project": "c.project",
    "model": "t.model",
    "agent": "c.agent",
    "user": "c.user",
}
SORTS = {
    "recent": "m.ended",
    "cost": "m.nanos",
    "tokens": "m.tokens",
    "time": "m.seconds",
    "friction": "m.friction",
}
_TOTALS = "totals t CROSS JOIN cohorts c ON c.id = t.cohort"
_UNPRICED = "json_group_array(DISTINCT t.model) FILTER (WHERE t.unpriced)"
_GROUP = f"{_UNPRICED}, {SUMS}, coalesce(group_concat(nullif(t.spans, ''), ' '), '')"


class Group(NamedTuple):
    key: str
    sessions: int
    unpriced_models: list[str]
    tally: Rollup


class Summary(NamedTuple):
    session: Session
    friction: int
    title: str
    recap: str
    skills: list[str]
    models: list[str]  # the most used first
    written_recap: str | None
    topic: str | None


class Slice(NamedTuple):
    """Filters, narrowed to the sessions that used a skill, or that have words in their title."""

    filters: Filters = Filters()
    skill: str | None = None
    words: str | None = None  # only `session_ids` and `session_count` heed it

    @property
    def first_day(self) -> str | None:
        return None if self.filters.since is None else _day(self.filters.since)

    @property
    def last_day(self) -> str | None:
        return None if self.filters.until is None else _day(self.filters.until - 1)

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for slices that select the same."""
        return tuple(self.values().values())

    def values(self, **more: object) -> dict[str, Any]:
        days = {"since": self.first_day, "until": self.last_day}
        return self.filters._asdict() | days | {"skill": self.skill, "words": self.words} | more

    def on_cohorts(self) -> str:
        return self._given(
            user="c.user = :user",
            agent="c.agent = :agent",
            project="c.project = :project",
            skill="instr(c.skills, char(10) || :skill || char(10))",
        )

    def on_tallies(self) -> str:
        return self._given(
            model=self.filters.on_model("t.model"),
            since="t.day >= :since",
            until="t.day <= :until",
        )

    def on_totals(self) -> str:
        return f"{self.on_tallies()} AND {self.on_cohorts()}"

    def on_summaries(self) -> str:
        return f"""{self._given(words="instr(lower(m.title), lower(:words))")}
            AND +m.cohort IN (SELECT id FROM cohorts c WHERE {self.on_cohorts()})
            AND EXISTS (SELECT 1 FROM tallies t
                WHERE t.number = m.number AND t.facet = '' AND {self.on_tallies()})"""

    def _given(self, **conditions: str) -> str:
        values = self.values()
        return " AND ".join(sql for n, sql in conditions.items() if values[n] is not None) or "1"


def _day(at: int) -> str:
    return clock.day(min(max(at, 0), 32_000_000_000_000))


def groups(db: Store, chosen: Slice, by: str = "", facet: str = ALL) -> list[Group]:
    """In the order of their keys. A facet's name as `by` groups that facet by name."""
    facet, key = (by, "t.name") if by and by in FACETS else (facet, _KEYS[by])
    query = f"""SELECT {key}, group_concat(t.members, ' '), {_GROUP}
        FROM {_TOTALS}
        WHERE t.facet = :facet AND {chosen.on_totals()}
        GROUP BY 1 ORDER BY 1"""
    return [_group(*row) for row in db.execute(query, chosen.values(facet=facet))]


def session_groups(
    db: Store, sessions: Sequence[str], chosen: Slice, by: str = "session", facet: str = ALL
) -> list[Group]:
    """The same for a few sessions: by session, by model or by name."""
    key = {"session": "m.session", "model": "t.model", "name": "t.name"}[by]
    query = f"""SELECT {key}, group_concat(t.number, ' '), {_GROUP}
        FROM summaries m CROSS JOIN tallies t ON t.number = m.number AND t.facet = :facet
        WHERE m.session {IN_LIST.replace("?", ":sessions")} AND {chosen.on_tallies()} GROUP BY 1"""
    values = chosen.values(facet=facet, sessions=json.dumps(list(sessions)))
    return [_group(*row) for row in db.execute(query, values)]


def _group(key: str, members: str, unpriced: str, *sums: Any) -> Group:
    models = [] if unpriced == "[]" else sorted(json.loads(unpriced))
    return Group(key, len(set(members.split())), models, Rollup(*sums))


def session_count(db: Store, chosen: Slice) -> int:
    if chosen == Slice():
        return int(db.execute("SELECT count(*) FROM summaries").fetchone()[0])
    if chosen.words is not None:
        query = f"SELECT count(*) FROM summaries m WHERE {chosen.on_summaries()}"
        return int(db.execute(query, chosen.values()).fetchone()[0])
    query = f"""SELECT group_concat(t.members, ' ')
        FROM {_TOTALS}
        WHERE t.facet = '' AND {chosen.on_totals()}"""
    return len(set((db.execute(query, chosen.values()).fetchone()[0] or "").split()))


def session_ids(db: Store, chosen: Slice, sort: str, limit: int, offset: int = 0) -> list[str]:
    """Largest or latest first. A negative limit is none."""
    then = "" if sort == "recent" else ", m.ended DESC"
    query = f"""SELECT m.session FROM summaries m WHERE {chosen.on_summaries()}
        ORDER BY {SORTS[sort]} DESC{then}, m.number DESC
        LIMIT :limit OFFSET :offset"""
    return [row[0] for row in db.execute(query, chosen.values(limit=limit, offset=offset))]


def summaries(db: Store, sessions: Sequence[str]) -> dict[str, Summary]:
    query = f"""SELECT m.friction, m.title, m.recap, c.skills, (
            SELECT json_group_array(model) FROM (
                SELECT model FROM tallies WHERE number = m.number AND facet = '' AND requests
                GROUP BY 1 ORDER BY total(requests) DESC, 1)),
            w.recap, w.topic, {SESSION_COLUMNS}
        FROM summaries m CROSS JOIN sessions s ON s.id = m.session
        JOIN cohorts c ON c.id = m.cohort LEFT JOIN written_recaps w ON w.session = s.id
        WHERE m.session {IN_LIST}"""
    found = {}
    for row in db.execute(query, (json.dumps(list(sessions)),)):
        friction, title, recap, skills, models, written, topic = row[:7]
        session, skills = Session(*row[7:]), skills.strip("\n").split("\n\n") if skills else []
        found[session.id] = Summary(
            session, friction or 0, title, recap, skills, json.loads(models), written, topic
        )
    return found


def calls_of(db: Store, chosen: Slice, name: str, by_model: bool) -> tuple[int, int]:
    """One tool's or model's calls, and how many of them failed."""
    whose = "t.facet = '' AND t.model" if by_model else "t.facet = 'tool' AND t.name"
    query = f"""SELECT coalesce(sum(t.calls), 0), coalesce(sum(t.failures), 0)
        FROM {_TOTALS} WHERE {whose} = :name AND {chosen.on_totals()}"""
    calls, failures = db.execute(query, chosen.values(name=name)).fetchone()
    return calls, failures


def known(db: Store, name: str) -> list[str]:
    """Every value that a filter can take."""
    queries = {
        "model": "SELECT DISTINCT model FROM totals WHERE facet = '' AND model != ''",
        "skill": "SELECT DISTINCT name FROM totals WHERE facet = 'skill'",
    }
    query = queries.get(name) or f"SELECT DISTINCT {_KEYS[name]} FROM cohorts c"
    return sorted(row[0] for row in db.execute(query))


def session_names(db: Store, sessions: Sequence[str]) -> dict[str, str]:
    query = f"SELECT session, title FROM summaries WHERE session {IN_LIST}"
    return dict(db.execute(query, (json.dumps(list(sessions)),)))
