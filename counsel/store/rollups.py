"""Writing the roll-ups: tallies for each session, and totals for each cohort and day."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields

from counsel.core.events import Event, Session
from counsel.core.tables import Table
from counsel.store.connection import Store

NAME = "tallies"  # in `derived`; a trigger in 003_views.sql knows it too
ALL = ""  # the facet that counts everything once
FACETS = (ALL, "tool", "skill", "topic", "friction", "oversized", "tool_errors", "model_errors")
Cell = tuple[str, str, str, str]  # facet, name, day, model
_GENERATION = "derived:totals"
_LARGEST = 2**53


@dataclass
class Rollup:
    requests: int = 0
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    nanos: int = 0  # billionths of a dollar
    unpriced: int = 0  # tokens
    prompts: int = 0
    calls: int = 0
    failures: int = 0
    uses: int = 0
    spans: str = ""  # see `usage.activity.packed`

    def charge(
        self, requests: int, input: int, output: int, write: int, read: int, nanos: int, free: int
    ) -> None:
        self.requests += requests
        self.input += input
        self.output += output
        self.cache_write += write
        self.cache_read += read
        self.nanos += nanos
        self.unpriced += free

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_write + self.cache_read


# `total` cannot overflow, as `sum` does on a log with absurd counts.
SUMS = ", ".join(f"CAST(total(t.{field.name}) AS INTEGER)" for field in fields(Rollup)[:-1])


def bare_rows(db: Store, session: str) -> Table:
    """A session's events with only what tallies need, which leaves out nearly all their text."""
    query = """SELECT session, kind, at,
            iif(tool = 'Skill' OR kind = 'slash' OR instr(text, 'SKILL.md'), text,
                iif(kind = 'prompt' AND NOT instr(marks, 'headless'), substr(text, 1, 200), '')),
            tool, action, iif(action = 'write' OR instr(path, 'SKILL.md'), path, ''),
            outcome, millis, actor, request, id
        FROM events WHERE session = ? ORDER BY id"""
    return Table(db.execute(query, (session,)))


def bare_events(rows: Table) -> list[Event]:
    events = []
    for row in rows:
        events.append(event := Event(*row[:7]))
        event.outcome, event.millis, event.actor, event.request, event.id = row[7:]
    return events


def first_words(db: Store, session: str) -> list[Event]:
    query = """SELECT session, kind, at, text FROM events
        WHERE session = ? AND actor = '' AND kind IN ('prompt', 'brief', 'slash', 'shell')
        ORDER BY id LIMIT 8"""
    return [Event(*row) for row in db.execute(query, (session,))]


def replace_session(
    db: Store, session: Session, title: str, cells: Mapping[Cell, Rollup], seconds: int
) -> None:
    """This also drops the session's trail."""
    skills = "".join(sorted({f"\n{name}\n" for facet, name, _, _ in cells if facet == "skill"}))
    traits = (session.agent, session.user, session.project, skills)
    query = """INSERT INTO cohorts VALUES (NULL, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET agent = agent RETURNING id"""
    [(cohort,)] = db.execute(query, traits).fetchall()
    totals = [tally for cell, tally in cells.items() if cell[0] == ALL]
    sizes = (sum(t.nanos for t in totals), sum(t.tokens for t in totals), seconds)
    db.execute("DELETE FROM summaries WHERE session = ?", (session.id,))
    query = """INSERT INTO summaries (session, cohort, title, ended, nanos, tokens, seconds)
        VALUES (?, ?, ?, ?, ?, ?, ?)"""
    values = (session.id, cohort, title, session.ended, *(min(size, _LARGEST) for size in sizes))
    _add_tallies(db, db.execute(query, values).lastrowid or 0, cohort, cells)


def _add_tallies(db: Store, number: int, cohort: int, cells: Mapping[Cell, Rollup]) -> None:
    rows = [(number, cohort, *cell, *vars(tally).values()) for cell, tally in cells.items()]
    if any(tally.tokens + tally.nanos > _LARGEST for tally in cells.values()):
        rows = [tuple(min(v, _LARGEST) if isinstance(v, int) else v for v in row) for row in rows]
    db.executemany(f"INSERT INTO tallies VALUES ({', '.join('?' * 18)})", rows)
    days = {(day, cohort) for _, _, day, _ in cells}
    db.executemany("INSERT INTO stale_totals VALUES (?, ?)", days)


def has_stale_totals(db: Store) -> bool:
    return db.execute("SELECT 1 FROM stale_totals LIMIT 1").fetchone() is not None


def add_up(db: Store, merge_spans: Callable[[str], str]) -> None:
    db.create_function("merge_spans", 1, merge_spans)
    stale = "(SELECT DISTINCT day, cohort FROM stale_totals)"
    facets = ", ".join(map(repr, FACETS))
    db.execute(f"DELETE FROM totals WHERE facet IN ({facets}) AND (day, cohort) IN {stale}")
    db.execute(f"""INSERT INTO totals
        SELECT group_concat(number, ' '), t.cohort, facet, name, t.day, model, {SUMS},
            iif(count(*) > 1, merge_spans(group_concat(spans, ' ')), spans)
        FROM {stale} s CROSS JOIN tallies t ON t.day = s.day AND t.cohort = s.cohort
        WHERE facet IN ({facets}) GROUP BY facet, t.day, t.cohort, name, model""")
    db.execute("DELETE FROM stale_totals")
    db.put(_GENERATION, os.urandom(8).hex())


def generation(db: Store) -> str:
    """Different after every change to the totals."""
    return db.get(_GENERATION)


def forget(db: Store) -> None:
    """Make every session stale."""
    db.execute("DELETE FROM derived WHERE name = ?", (NAME,))
    db.execute("DELETE FROM event_orders")


def drop_stale_names(db: Store) -> None:
    """Totals name projects and tools. These are due to be added up again anyway."""
    db.execute("DELETE FROM totals WHERE (day, cohort) IN (SELECT * FROM stale_totals)")
    db.execute("DELETE FROM cohorts WHERE id NOT IN (SELECT cohort FROM summaries)")


def drop_unused_cohorts(db: Store) -> None:
    """A pruned project leaves not even its name behind."""
    db.execute("DELETE FROM cohorts WHERE id NOT IN (SELECT cohort FROM totals WHERE facet = '')")


def without_trail(db: Store, sessions: Iterable[str] | None = None, since: int = 0) -> list[str]:
    if sessions is None:
        query = "SELECT session FROM summaries WHERE friction IS NULL AND ended >= ?"
        return [row[0] for row in db.execute(query, (since,))]
    query = "SELECT 1 FROM summaries WHERE session = ? AND friction IS NULL"
    return [session for session in sessions if db.execute(query, (session,)).fetchone()]


def add_trail(
    db: Store, session: str, recap: str, body: bytes, friction: Mapping[Cell, Rollup]
) -> None:
    query = """UPDATE summaries SET friction = ?, recap = ?
        WHERE session = ? AND friction IS NULL RETURNING number, cohort"""
    values = (sum(tally.uses for tally in friction.values()), recap, session)
    for number, cohort in db.execute(query, values).fetchall():
        db.execute("INSERT INTO trails VALUES (?, ?)", (number, body))
        _add_tallies(db, number, cohort, friction)


def trail(db: Store, session: str) -> bytes | None:
    query = "SELECT body FROM summaries JOIN trails USING (number) WHERE session = ?"
    row = db.execute(query, (session,)).fetchone()
    return row[0] if row else None
