"""Syncing one file that the user names, whichever agent wrote it."""

import os
import stat
import time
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
from counsel.core.files import stamp_of
from counsel.core.projects import is_within
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.text import count
from counsel.store import record, sources
from counsel.store.connection import Store

_RECORDS_TO_TELL = 200
_MOST_LISTED = 20
_WRITING_SECONDS = 2  # for which a last line with no end may still be on its way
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
    is_torn: bool = False  # its last line has no end, and cannot be read as it is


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
    is_torn = _has_lines(path, agent) and any(0 < each.offset < log.size for each in cursors)
    return Trace(agent, sessions, bool(synced.logs_read), skipped, tuple(synced.problems), is_torn)


class FollowedFile:
    """A log that is read as it grows. `warning` says what of it could not be read."""

    def __init__(self, path: str, warning: str = "") -> None:
        self.path, self.warning, self.trace = os.path.abspath(path), warning, Trace("", [])
        self.sessions: set[str] = set()  # all that it has had
        self._seen: object = None
        self._bad_lines: object = None

    def read(self, db: Store, settings: Settings) -> None:
        stamp = stamp_of(self.path)
        is_still = stamp is not None and abs(time.time() - stamp[0] / 1e9) > _WRITING_SECONDS
        if (seen := (stamp, stamp_of(f"{self.path}-wal"), is_still)) == self._seen:
            return
        self.trace, self._seen = sync_file(db, settings, self.path), seen
        self.sessions.update(self.trace.sessions)
        trace = self.trace._replace(is_torn=self.trace.is_torn and is_still)
        # Numbering the lines takes another pass over the file.
        if (bad_lines := (trace.skipped, trace.is_torn)) != self._bad_lines:
            said, self._bad_lines = unread_lines(self.path, trace), bad_lines
            self.warning = said and redact(f"In {os.path.basename(self.path)}, {said}")

    def look(self, db: Store, settings: Settings) -> str:
        """Like `read`, but a file that has gone is only a warning. Returns one that is new."""
        before = self.warning
        try:
            self.read(db, settings)
        except (CounselError, OSError) as error:
            self.warning, self._seen, self._bad_lines = redact(str(error)), None, None
        return "" if self.warning == before else self.warning


def _sessions_of(db: Store, cursor: sources.Cursor) -> list[str]:
    state = msgspec.msgpack.decode(cursor.state, type=State) if cursor.state else State()
    # The state is not kept for a log with something excluded or pruned in it.
    return list(state.sessions) or record.sessions_from(db, cursor.key)


def unread_lines(path: str, trace: Trace) -> str:
    """How many gave no event, and which, in a sentence. Empty if all were read."""
    if not (total := trace.skipped + trace.is_torn):
        return ""
    broken = _broken_lines(path) if _has_lines(path, trace.agent) else ()
    first = list(map(str, islice(broken, min(total, _MOST_LISTED))))
    more = f" and {total - len(first):,} more" if total > _MOST_LISTED else ""
    numbers = f": line {', '.join(first)}{more}" if first else ""
    return f"{count(total, 'line')} could not be read{numbers}."


def _has_lines(path: str, agent: str) -> bool:
    """Whether it is a plain trace, in which each line is one event."""
    return agent == "generic" and not path.endswith(".zst")


def _broken_lines(path: str) -> Iterator[int]:
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            lines = Lines(BytesIO(line.rstrip() + b"\n"), 0, dict[str, Any], lambda record: True)
            records = [found for _, found in lines]
            if lines.skipped or not all(map(is_trace_line, records)):
                yield number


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
