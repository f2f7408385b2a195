"""Syncing one file that the user names, whichever agent wrote it."""

import os
import stat
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from counsel.agents.generic.reader import is_trace_line
from counsel.agents.lines import Lines
from counsel.agents.reader import State
from counsel.capture.logs import Log, account_name, log_folders, unreadable
from counsel.capture.reading import reader_class
from counsel.capture.sync import sync_logs
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.projects import is_within
from counsel.core.settings import Settings
from counsel.store import record, sources
from counsel.store.connection import Store

_RECORDS_TO_TELL = 200
_FORMAT = (
    "counsel reads Claude Code, Codex and Cursor logs, and UTF-8 traces with one JSON object a "
    'line, such as {"toolName": "read", "path": "a.py", "timestamp": 1798772490000}.'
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
        agent = _author(path)
    except OSError as error:
        raise CounselError(f"{unreadable(path, error)}.") from error
    if not agent:
        return Trace("", [])
    folders = [os.path.realpath(folder.path) for folder in log_folders(settings)]
    imported = not any(is_within(os.path.realpath(path), folder) for folder in folders)
    log = Log(path, agent, user or account_name(), status.st_size, status.st_mtime_ns, imported)
    synced = sync_logs(db, settings, [log])
    if (cursor := sources.cursor(db, key_of(path))) is None:
        raise CounselError(f"{synced.problems[0]}.")
    state = msgspec.msgpack.decode(cursor.state, type=State) if cursor.state else State()
    # The state is not kept for a log with something excluded or pruned in it.
    names = list(state.sessions) or record.sessions_from(db, cursor.key)
    sessions = [name for name in names if record.session(db, name)]
    return Trace(agent, sessions, bool(synced.logs_read), cursor.skipped, tuple(synced.problems))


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
    # Codex's reader opens compressed files as well as plain ones.
    with reader_class("codex").open(path) as file:
        lines = Lines(file, 0, dict[str, Any], lambda record: True)
        for _, found in islice(lines, _RECORDS_TO_TELL):
            if agent := _author_of(found):
                return agent
        file_has_lines = bool(lines.skipped or lines.offset > 8)
    if file_has_lines:
        raise CounselError(f"{path} is not an agent's log.", _FORMAT)
    return ""


def _author_of(found: dict[str, Any]) -> str:
    kind = found.get("type")
    if kind in ("session_meta", "response_item", "event_msg") or "record_type" in found:
        return "codex"
    if found.keys() >= {"id", "timestamp", "instructions"}:
        return "codex"
    if kind in ("user", "assistant") and isinstance(found.get("message"), dict):
        return "claude-code"
    if "role" in found and isinstance(found.get("message"), dict):
        return "cursor"
    return "generic" if is_trace_line(found) else ""
