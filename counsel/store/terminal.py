"""Commands recorded in a terminal. A command's id is the id of its event."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from counsel.core import clock
from counsel.core.events import TERMINAL, Batch, Event, Outcome, Session
from counsel.store.connection import Store
from counsel.store.record import IN_LIST
from counsel.store.writer import rows_of, write

_TABLES = """terminal_commands c
    JOIN events e ON e.id = c.event JOIN sessions s ON s.id = c.session"""
_SELECT = f"""SELECT e.id, e.session, s.project, e.at, e.text, e.outcome, e.exit_code, e.millis,
    e.cwd, c.branch, e.size, e.error, c.summary, c.model_summary, c.running FROM {_TABLES}"""


@dataclass(frozen=True, slots=True)
class TerminalCommand:
    id: int
    session: str
    project: str
    at: int
    text: str
    outcome: Outcome
    exit_code: int | None
    millis: int
    cwd: str
    branch: str
    size: int  # characters of output
    error: str
    summary: str  # lines picked from the output; "" when that is short
    model_summary: str  # a local model's words
    running: bool

    @property
    def state(self) -> str:
        return "running" if self.running else self.outcome or "unknown"

    @property
    def took(self) -> str:
        minutes, seconds = divmod(self.millis / 1000, 60)
        return f"{minutes:.0f}m {int(seconds):02}s" if minutes else f"{seconds:.1f}s"

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "session": self.session,
            "project": self.project,
            "at": clock.iso(self.at),
            "command": self.text,
            "state": self.state,
            "exit_code": self.exit_code,
            "duration_ms": self.millis,
            "cwd": self.cwd,
            "branch": self.branch,
            "output_chars": self.size,
            "error": self.error,
            "summary": self.summary,
            "model_summary": self.model_summary,
        }


class Details(NamedTuple):
    shell: str  # the id of the `counsel shell` that ran it
    running: bool
    branch: str
    summary: str
    output: str
    places: str = ""


class Wanted(NamedTuple):
    """Which commands. None means any; `since` and `until` bound the time that one started."""

    project: str | None = None
    session: str | None = None
    failed: bool = False
    containing: str | None = None
    since: int | None = None
    until: int | None = None
    for_agent: bool = False  # which is not shown a command whose folder is unknown

    def condition(self) -> str:
        conditions = {
            "project": "s.project = :project",
            "session": "c.session = :session",
            "containing": "instr(lower(e.text), lower(:containing))",
            "since": "s.ended >= :since AND e.at >= :since",
            "until": "e.at < :until",
        }
        given = [sql for name, sql in conditions.items() if getattr(self, name) is not None]
        if self.failed:
            given.append("e.outcome = 'failed'")
        if self.for_agent:
            given.append("s.project != ''")
        return " AND ".join(given) or "1"


def save(db: Store, session: Session, event: Event, details: Details) -> int:
    """Store a redacted command, or bring a running one up to date. Returns its id."""
    packed = zlib.compress(details.output.encode(), 3)
    with db.writing():
        write(db, rows_of(Batch([session], [event])))
        (number,) = db.execute("SELECT id FROM events WHERE key = ?", (event.key,)).fetchone()
        db.execute(
            "INSERT OR REPLACE INTO terminal_commands VALUES (?, ?, ?, ?, ?, ?, '', ?, ?)",
            (number, session.id, *details[:4], packed, details.places),
        )
    return int(number)


def recent_commands(db: Store, wanted: Wanted, most: int = -1) -> list[TerminalCommand]:
    """The newest first."""
    query = f"{_SELECT} WHERE {wanted.condition()} ORDER BY c.event DESC LIMIT :most"
    text = wanted.containing and wanted.containing.encode(errors="replace").decode()
    values = wanted._asdict() | {"most": most, "containing": text}
    return [TerminalCommand(*row) for row in db.execute(query, values)]


def command(db: Store, number: int) -> TerminalCommand | None:
    if not 0 < number < 2**63:
        return None
    row = db.execute(f"{_SELECT} WHERE c.event = ?", (number,)).fetchone()
    return TerminalCommand(*row) if row else None


def output_of(db: Store, number: int) -> str | None:
    """All that was kept of a command's output. None for an event that is no recorded command."""
    row = db.execute("SELECT output FROM terminal_commands WHERE event = ?", (number,)).fetchone()
    return unpacked(row[0]) if row else None


def kept_of(db: Store, number: int) -> tuple[bytes, str] | None:
    query = "SELECT output, places FROM terminal_commands WHERE event = ?"
    row = db.execute(query, (number,)).fetchone()
    return (row[0], row[1]) if row else None


def unpacked(output: bytes) -> str:
    return zlib.decompress(output).decode() if output else ""


def set_model_summary(db: Store, number: int, text: str) -> None:
    db.execute("UPDATE terminal_commands SET model_summary = ? WHERE event = ?", (text, number))


def has_recordings(db: Store) -> bool:
    return db.execute("SELECT 1 FROM terminal_commands LIMIT 1").fetchone() is not None


def totals(db: Store, wanted: Wanted) -> dict[str, int]:
    query = f"""SELECT count(DISTINCT c.session), count(*), total(e.outcome = 'failed'),
        total(length(c.output)) FROM {_TABLES} WHERE {wanted.condition()}"""
    row = db.execute(query, wanted._asdict()).fetchone()
    return dict(zip(("sessions", "commands", "failed", "stored_bytes"), map(int, row), strict=True))


def running_commands(db: Store, wanted: Wanted) -> list[TerminalCommand]:
    query = f"{_SELECT} WHERE c.running AND {wanted.condition()}"
    return [TerminalCommand(*row) for row in db.execute(query, wanted._asdict())]


def shells_with_running_commands(db: Store) -> set[str]:
    return {row[0] for row in db.execute("SELECT shell FROM terminal_commands WHERE running")}


def abandon(db: Store, shell: str) -> None:
    """Nobody will say how this shell's running command ended."""
    db.execute("UPDATE terminal_commands SET running = 0 WHERE running AND shell = ?", (shell,))


def expired_sessions(db: Store, before: int, open_shells: list[str]) -> list[str]:
    query = f"""SELECT id FROM sessions WHERE agent = ? AND ended < ? AND id NOT IN
        (SELECT session FROM terminal_commands WHERE running AND shell {IN_LIST})"""
    return [row[0] for row in db.execute(query, (TERMINAL, before, json.dumps(open_shells)))]
