"""Reading the new part of one log. This runs in worker processes."""

import os
import zlib
from importlib import import_module
from typing import NamedTuple

from counsel.agents.lines import LINE_LIMIT, Lines
from counsel.agents.reader import Reader
from counsel.agents.registry import AGENTS
from counsel.capture.logs import Log, unreadable
from counsel.core.events import Batch
from counsel.core.projects import is_excluded
from counsel.store.sources import Cursor
from counsel.store.writer import Rows, rows_of

# A larger file is read in slices, so that memory stays flat.
SLICE_BYTES = 24 * 1024 * 1024
_SEAL_BYTES = 512


class Reading(NamedTuple):
    log: Log
    cursor: Cursor | None = None  # None when the log could not be read
    rows: Rows = Rows([], [], [])
    more: bool = False
    excluded: bool = False
    problem: str = ""


def read_logs(jobs: list[tuple[Log, Cursor]], exclude: list[str]) -> list[Reading]:
    readings = []
    for log, cursor in jobs:
        try:
            readings.append(_read(log, cursor, exclude))
        except OSError as error:
            readings.append(Reading(log, problem=unreadable(log.path, error)))
    return readings


def reader_class(agent: str) -> type[Reader]:
    module, _, name = AGENTS[agent].reader.partition(":")
    found: type[Reader] = getattr(import_module(module), name)
    return found


def _read(log: Log, cursor: Cursor, exclude: list[str]) -> Reading:
    if cursor.offset and (log.size == cursor.size or cursor.seal != _seal(log, cursor.offset)):
        cursor = Cursor(cursor.key, cursor.version)  # It was rewritten.
    adapter = reader_class(log.agent)
    reader = adapter(log.path, log.agent, log.user, cursor.state, log.modified // 1_000_000)
    with adapter.open(log.path) as file:
        file.seek(cursor.offset)
        lines = Lines(file, cursor.offset, adapter.record_type, adapter.matters)
        # Decoding them all first keeps each stage's code and tables in the CPU's cache.
        records, more = lines.read(SLICE_BYTES)
    for reader.offset, record in records:
        reader.read(record)
    batch, state = reader.finish()
    hidden = {
        session.id
        for session in reader.state.sessions.values()
        if is_excluded((session.project, session.cwd), exclude)
    }
    # A session that starts elsewhere may move into an excluded folder.
    folders = {cwd for cwd in {e.cwd for e in batch.events} if is_excluded([cwd], exclude)}
    if hidden or folders:
        batch = Batch(
            [session for session in batch.sessions if session.id not in hidden],
            [
                event
                for event in batch.events
                if event.session not in hidden and event.cwd not in folders
            ],
            [request for request in batch.requests if request.session not in hidden],
            batch.clues,
        )
    moved = cursor._replace(
        size=-1 if more else log.size,
        modified=log.modified,
        offset=lines.offset,
        seal=_seal(log, lines.offset),
        skipped=cursor.skipped + lines.skipped,
        state=state,
    )
    if hidden and len(hidden) == len(reader.state.sessions):
        # The state would hold the excluded project's text.
        moved, more = Cursor(cursor.key, cursor.version, log.size, log.modified), False
    problem = f"Skipped a line of over {LINE_LIMIT >> 20} MB in {log.path}" * bool(lines.oversized)
    return Reading(log, moved, rows_of(batch), more, bool(hidden), problem)


def _seal(log: Log, offset: int) -> int:
    """A checksum of the first and last bytes already read."""
    with open(log.path, "rb", buffering=0) as file:
        first = file.read(min(offset, _SEAL_BYTES))
        file.seek(max(0, offset - _SEAL_BYTES), os.SEEK_SET)
        return zlib.crc32(first + file.read(min(offset, _SEAL_BYTES)))
