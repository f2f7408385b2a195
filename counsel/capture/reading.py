"""Reading the new part of one log. This runs in worker processes."""

import os
import zlib
from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from counsel.agents.lines import LINE_LIMIT, Lines
from counsel.agents.reader import Reader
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
# Records are decoded in runs that fit the CPU's cache.
_RUN_BYTES = 256 * 1024
_SEAL_BYTES = 512


class Reading(NamedTuple):
    log: Log
    cursor: Cursor | None = None  # None when the log could not be read
    rows: Rows = Rows([], [], [])
    more: bool = False
    sessions: tuple[str, ...] = ()  # all that the log has had so far
    withheld: Mapping[str, int] = {}
    problem: str = ""


def read_logs(jobs: list[tuple[Log, Cursor]], exclusion: Exclusion) -> list[Reading]:
    readings = []
    for log, cursor in jobs:
        try:
            readings.append(_read(log, cursor, exclusion))
        except OSError as error:
            readings.append(Reading(log, problem=unreadable(log.path, error)))
    return readings


def reader_class(agent: str) -> type[Reader]:
    module, _, name = AGENTS[agent].reader.partition(":")
    found: type[Reader] = getattr(import_module(module), name)
    return found


def _read(log: Log, cursor: Cursor, exclusion: Exclusion) -> Reading:
    if not cursor.offset or log.size == cursor.size or cursor.seal != _seal(log, cursor.offset):
        cursor = Cursor(cursor.key, cursor.version)  # It is new, or was rewritten.
    adapter = reader_class(log.agent)
    reader = adapter(log.path, log.agent, log.user, cursor.state, log.modified // 1_000_000)
    with adapter.open(log.path) as file:
        file.seek(cursor.offset)
        lines = Lines(file, cursor.offset, adapter.record_type, adapter.matters)
        more, stop = True, cursor.offset + SLICE_BYTES
        while more and lines.offset < stop:
            records, more = lines.read(min(_RUN_BYTES, stop - lines.offset))
            for reader.offset, record in records:
                reader.read(record)
    batch, state = reader.finish()
    sessions = reader.state.sessions
    for session in batch.sessions:
        session.imported = log.imported
    if log.imported:  # It may be of anyone's plan.
        batch.limits.clear()
    batch, withheld = sifted(exclusion, batch, sessions.values(), {})
    gates = {s.id: Visibility(exclusion, root_of(s.cwd), s.cwd) for s in sessions.values()}
    batch.events = [gates[e.session].event(e) if e.session in gates else e for e in batch.events]
    moved = cursor._replace(
        size=-1 if more else log.size,
        modified=log.modified,
        offset=lines.offset,
        seal=_seal(log, lines.offset),
        skipped=cursor.skipped + lines.skipped + reader.skipped,
        state=state,
    )
    if sessions and all(withheld.get(name) == WHOLLY for name in sessions):
        moved, more = moved._replace(size=log.size), False
    problem = (
        f"Skipped a line of over {LINE_LIMIT >> 20} MB in {log.path}" if lines.oversized else ""
    )
    return Reading(log, moved, rows_of(batch), more, tuple(sessions), withheld, problem)


def _seal(log: Log, offset: int) -> int:
    """A checksum of the first and last bytes already read."""
    with open(log.path, "rb", buffering=0) as file:
        first = file.read(min(offset, _SEAL_BYTES))
        file.seek(max(0, offset - _SEAL_BYTES), os.SEEK_SET)
        return zlib.crc32(first + file.read(min(offset, _SEAL_BYTES)))
