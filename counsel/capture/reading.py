"""Reading the new part of one log. This runs in worker processes."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from counsel.agents.cut_texts import noting
from counsel.agents.intake import redacted_name
from counsel.agents.lines import LINE_LIMIT
from counsel.agents.registry import AGENTS
from counsel.capture.excluded.filtering import sifted
from counsel.capture.logs import Log, unreadable
from counsel.capture.visibility import Visibility
from counsel.core.exclusion import WHOLLY, Exclusion
from counsel.core.projects import root_of
from counsel.store.sources import Cursor
from counsel.store.writer import Rows, rows_of

# A larger file is read in slices, so that memory stays flat.
SLICE_BYTES = 24 * 1024 * 1024


class Reading(NamedTuple):
    log: Log
    cursor: Cursor | None = None  # None when the log could not be read
    rows: Rows = Rows([], [], [])
    more: bool = False
    sessions: tuple[str, ...] = ()  # all that the log has had so far
    withheld: Mapping[str, int] = {}
    problem: str = ""
    size: int = 0  # bytes read, where the log's size does not tell


def read_logs(jobs: list[tuple[Log, Cursor]], exclusion: Exclusion) -> list[Reading]:
    readings = []
    gate_of = cache(lambda cwd: Visibility(exclusion, root_of(cwd), cwd))
    for log, cursor in jobs:
        try:
            readings.append(_read(log, cursor, exclusion, gate_of))
        except OSError as error:
            readings.append(Reading(log, problem=unreadable(log.path, error)))
    return readings


def _read(
    log: Log, cursor: Cursor, exclusion: Exclusion, gate_of: Callable[[str], Visibility]
) -> Reading:
    reader_class = AGENTS[log.agent].reader_class()
    has_grown = cursor.offset and log.size != cursor.size
    if not has_grown or cursor.seal != reader_class.seal(log.path, cursor.offset):
        cursor = Cursor(cursor.key, cursor.version)  # It is new, or was rewritten.
    reader = reader_class(log.path, log.agent, log.user, cursor.state, log.modified // 1_000_000)
    wholes: dict[str, str] = {}
    with noting(wholes if exclusion else None):
        offset, more, oversized, size = reader.read_from(cursor.offset, SLICE_BYTES)
    reader.state.imported_from = redacted_name(log.path) if log.imported else ""
    batch, state = reader.finish()
    sessions = reader.state.sessions
    for session in batch.sessions:
        session.imported = log.imported
    if log.imported:  # It may be of anyone's plan.
        batch.limits.clear()
    batch, withheld = sifted(exclusion, batch, sessions.values(), {}, wholes)
    gates = {s.id: gate_of(s.cwd) for s in sessions.values()}
    batch.events = [gates[e.session].event(e) if e.session in gates else e for e in batch.events]
    moved = cursor._replace(
        size=-1 if more else log.size,
        modified=log.modified,
        offset=offset,
        seal=reader_class.seal(log.path, offset),
        skipped=cursor.skipped + reader.skipped,
        state=state,
    )
    if sessions and all(withheld.get(name) == WHOLLY for name in sessions):
        moved, more = moved._replace(size=log.size), False
    problem = f"Skipped a line of over {LINE_LIMIT >> 20} MB in {log.path}" if oversized else ""
    return Reading(log, moved, rows_of(batch), more, tuple(sessions), withheld, problem, size)
