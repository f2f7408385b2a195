"""Finding what was asked, changed and committed, without reading whole sessions."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from counsel.core.events import Event
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.store.record import EVENT_COLUMNS, IN_LIST, events_by_id

_ASKING = "e.kind IN ('prompt', 'slash', 'brief') AND e.actor = ''"
_AT_ONCE = 500


class WorkEvent(NamedTuple):
    """An event, and why a write-up may need it."""

    id: int
    session: str
    asks: bool
    checks: bool
    ships: bool


def _events(db: Store, rest: str, values: tuple[object, ...] | dict[str, object]) -> list[Event]:
    query = f"SELECT {EVENT_COLUMNS} FROM {rest} ORDER BY e.at, e.id"
    return list(starmap(Event, db.execute(query, values)))


def requests_in(db: Store, session: str) -> list[Event]:
    """What its main conversation was asked to do."""
    return _events(db, f"events e WHERE e.session = ? AND {_ASKING}", (session,))


def git_calls(db: Store, *, saying: str = "", printing: str = "") -> list[Event]:
    """Commands that mention git, with some text in the command and in its output."""
    rest = """events e INDEXED BY git_calls WHERE tool = 'Bash' AND instr(text, 'git ')
        AND instr(text, ?) AND instr(output, ?)"""
    return _events(db, rest, (saying, printing))


def git_calls_between(db: Store, since: int, until: int) -> list[Event]:
    rest = """events e INDEXED BY git_calls WHERE tool = 'Bash' AND instr(text, 'git ')
        AND at BETWEEN ? AND ?"""
    return _events(db, rest, (since, until))


def edits_named(db: Store, name: str) -> list[Event]:
    """Tool calls that wrote a file whose path ends in this name."""
    rest = """events e WHERE id IN (SELECT id FROM events INDEXED BY edits_by_path
        WHERE action = 'write' AND path != '' AND substr(path, -length(?1)) = ?1)"""
    return _events(db, rest, (name,))


def commands_naming(db: Store, project: str, name: str) -> list[Event]:
    rest = """sessions s CROSS JOIN events e ON e.session = s.id
        WHERE s.project = ? AND e.tool = 'Bash' AND instr(e.text, ?)"""
    return _events(db, rest, (project, name))


def days_work(db: Store, sessions: Iterable[str], since: int, until: int) -> list[WorkEvent]:
    """Requests, checks, and the calls that may have committed or opened a pull request."""
    query = f"""SELECT e.id, e.session, {_ASKING} AS asks,
            e.tool = 'Bash' AND e.action IN ('test', 'check', 'build') AS checks,
            e.tool GLOB 'mcp__*_request' OR (e.tool = 'Bash' AND (instr(e.text, ' create')
                OR (instr(e.text, 'git ') AND (instr(e.text, 'commit') OR instr(e.text, 'git log')
                    OR instr(e.output, '] '))))) AS ships
        FROM events e WHERE e.session {IN_LIST} AND e.at >= ? AND e.at < ?
        AND (asks OR checks OR ships) ORDER BY e.at, e.id"""
    return list(starmap(WorkEvent, db.execute(query, (json.dumps(list(sessions)), since, until))))


def streamed(db: Store, ids: Sequence[int]) -> Iterator[Event]:
    """These events in this order, with only a few in memory at a time."""
    for first in range(0, len(ids), _AT_ONCE):
        events = events_by_id(db, wanted := ids[first : first + _AT_ONCE])
        yield from (events[number] for number in wanted if number in events)


def session_ids(db: Store, filters: Filters) -> list[str]:
    query = f"SELECT s.id FROM sessions s WHERE {filters.on_sessions()}"
    return [row[0] for row in db.execute(query, filters._asdict())]


def last_turn(db: Store, filters: Filters, before: int) -> int | None:
    query = f"""SELECT e.at FROM events e INDEXED BY turns_by_time
        CROSS JOIN sessions s ON s.id = e.session
        WHERE e.kind IN ('prompt', 'slash', 'feedback') AND e.marks NOT LIKE '%headless%'
        AND e.at < :before AND {filters.on_sessions()} ORDER BY e.at DESC LIMIT 1"""
    row = db.execute(query, filters._asdict() | {"before": before}).fetchone()
    return row[0] if row else None


def latest_failures(db: Store, filters: Filters, sessions: int) -> list[Event]:
    """Commands that failed with an error, in the latest sessions that have any."""
    failed = "e.outcome = 'failed' AND e.tool = 'Bash' AND e.error != ''"
    rest = f"""events e WHERE {failed} AND e.session IN (
        SELECT s.id FROM sessions s WHERE {filters.on_sessions()}
        AND EXISTS (SELECT 1 FROM events e WHERE e.session = s.id AND {failed})
        ORDER BY s.ended DESC LIMIT :most)"""
    return _events(db, rest, filters._asdict() | {"most": sessions})
