"""Syncing one file that the user names, whichever agent wrote it."""

import os
import stat
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec

from counsel.agents.documents import document_in, is_document
from counsel.agents.generic.reader import is_trace_line
from counsel.agents.lines import Lines
from counsel.agents.reader import Reader, State
from counsel.agents.registry import AGENTS
from counsel.capture.logs import account_name, log_at, log_folders, parts_of, unreadable
from counsel.capture.sync import sync_logs
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.projects import is_within
from counsel.core.settings import Settings
from counsel.store import record, sources
from counsel.store.connection import Store

_RECORDS_TO_TELL = 200
_FORMAT = (
    f"counsel reads the logs of {', '.join(name for name, a in AGENTS.items() if a.resume)}, "
    'and UTF-8 traces with one JSON object a line, such as {"toolName": "read", "path": "a.py", '
    '"timestamp": 1798772490000}.'
)


class Trace(NamedTuple):
    agent: str  # "" while the file has no whole record yet
    sessions: list[str]  # ids, in the order of the file
    changed: bool = False  # whether there was anything new to read
    skipped: int = 0  # lines that could not be read
    problems: tuple[str, ...] = ()


def sync_file(db: Store, settings: Settings, path: str | os.PathLike[str], user: str = "") -> Trace:
    """Record what is new in one log. Call it again whenever the file may have grown."""
    path = os.path.abspath(path)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise CounselError(f"{path} is not a file.", "Folders go in the log_folders setting.")
        if not (agent := _author(path)):
            return Trace("", [])
        log = log_at(path, agent, user or account_name(), status)
        parts = parts_of(log) if log.is_database else [log]
    except OSError as error:
        raise CounselError(f"{unreadable(path, error)}.") from error
    folders = [os.path.realpath(folder.path) for folder in log_folders(settings)]
    imported = not any(is_within(os.path.realpath(path), folder) for folder in folders)
    synced = sync_logs(db, settings, [log._replace(imported=imported)])
    cursors = [cursor for part in parts if (cursor := sources.cursor(db, key_of(part.path)))]
    if synced.problems and not cursors:
        raise CounselError(f"{synced.problems[0]}.")
    names = dict.fromkeys(name for cursor in cursors for name in _sessions_of(db, cursor))
    sessions = [name for name in names if record.session(db, name)]
    skipped = sum(cursor.skipped for cursor in cursors)
    return Trace(agent, sessions, bool(synced.logs_read), skipped, tuple(synced.problems))


def _sessions_of(db: Store, cursor: sources.Cursor) -> list[str]:
    state = msgspec.msgpack.decode(cursor.state, type=State) if cursor.state else State()
    # The state is not kept for a log with something excluded or pruned in it.
    return list(state.sessions) or record.sessions_from(db, cursor.key)


def broken_lines(path: str) -> list[int]:
    """The numbers of a generic trace's lines that give no event, a torn last one included."""
    broken = []
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            lines = Lines(BytesIO(line.rstrip() + b"\n"), 0, dict[str, Any], lambda record: True)
            records = [found for _, found in lines]
            if lines.skipped or not all(map(is_trace_line, records)):
                broken.append(number)
    return broken


def _author(path: str) -> str:
    readers = {name: agent.reader_class() for name, agent in AGENTS.items()}
    for name, agent in AGENTS.items():
        if agent.is_database(path):
            return name
    with Reader.open(path) as file:
        lines = Lines(file, 0, dict[str, Any], lambda record: True)
        records = (found for _, found in islice(lines, _RECORDS_TO_TELL))
        for found in chain(_document_in(path), records):
            for name, reader in readers.items():
                if reader.recognises(found):
                    return name
        file_has_lines = bool(lines.skipped or lines.offset > 8)
    if file_has_lines:
        raise CounselError(f"{path} is not an agent's log.", _FORMAT)
    return ""


def _document_in(path: str) -> Iterator[dict[str, Any]]:
    """A whole session as one object, on many lines."""
    if is_document(path):
        head, messages = document_in(path)
        yield head | {"messages": messages}
