"""What the judge has made of a project's leads. It was paid for, so it is never rebuilt."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import msgspec

from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.suggestions import Probe
from counsel.store.connection import Store
from counsel.store.judging import note_answer


@dataclass(slots=True)
class Diagnosis:
    title: str
    why: str
    remedy: dict[str, Any]
    probe: Probe
    weight: float  # how sure the judge is, and how much it thinks is at stake
    sessions: list[str]  # a few, by which it follows its project to a new name
    id: int = 0


class LookUp(NamedTuple):
    at: int
    project: str
    request: str
    answer: str


def diagnoses(db: Store, project: str | None = None) -> list[tuple[str, Diagnosis]]:
    """Each with its project."""
    query = "SELECT id, project, body FROM diagnoses WHERE ?1 IS NULL OR project = ?1 ORDER BY id"
    return [
        (own, replace(msgspec.json.decode(body, type=Diagnosis), id=number))
        for number, own, body in db.execute(query, (project,))
    ]


def save(db: Store, project: str, diagnosis: Diagnosis) -> None:
    values = (diagnosis.id or None, project, msgspec.json.encode(diagnosis))
    diagnosis.id = db.execute("REPLACE INTO diagnoses VALUES (?, ?, ?)", values).lastrowid or 0
    note_answer(db)


def delete(db: Store, number: int) -> None:
    db.execute("DELETE FROM diagnoses WHERE id = ?", (number,))
    note_answer(db)


def _name(project: str, lead: str) -> int:
    """A lead's key has log text in it, which must not outlive a prune."""
    return key_of(f"{project}\0{lead}")


def sessions_when_considered(db: Store, project: str, lead: str) -> int:
    query = "SELECT sessions FROM considered WHERE lead = ?"
    row = db.execute(query, (_name(project, lead),)).fetchone()
    return int(row[0]) if row else 0


def note_considered(db: Store, project: str, sessions: Iterable[tuple[str, int]]) -> None:
    query = """INSERT INTO considered VALUES (?, ?, 0)
        ON CONFLICT DO UPDATE SET sessions = excluded.sessions"""
    db.executemany(query, ((_name(project, lead), number) for lead, number in sessions))


def reconsider(db: Store, project: str, leads: Iterable[str]) -> None:
    query = "UPDATE considered SET sessions = 0 WHERE lead = ?"
    db.executemany(query, ((_name(project, lead),) for lead in leads))


def veto(db: Store, project: str, lead: str) -> None:
    query = "INSERT INTO considered VALUES (?, 0, 1) ON CONFLICT DO UPDATE SET is_vetoed = 1"
    db.execute(query, (_name(project, lead),))
    note_answer(db)


def is_vetoed(db: Store, project: str, lead: str) -> bool:
    query = "SELECT 1 FROM considered WHERE lead = ? AND is_vetoed"
    return db.execute(query, (_name(project, lead),)).fetchone() is not None


def log_look_up(db: Store, project: str, request: str, answer: str) -> None:
    db.execute("INSERT INTO look_ups VALUES (?, ?, ?, ?)", (clock.now(), project, request, answer))
    db.execute("DELETE FROM look_ups WHERE rowid <= last_insert_rowid() - 1000")


def look_ups(db: Store) -> list[LookUp]:
    return [LookUp(*row) for row in db.execute("SELECT * FROM look_ups ORDER BY rowid")]


def forget_look_ups(db: Store) -> int:
    return db.execute("DELETE FROM look_ups").rowcount


def forget_what_has_no_sessions(db: Store) -> None:
    """After sessions were deleted. A look-up may have quoted any of them."""
    forget_look_ups(db)
    db.execute("DELETE FROM topics WHERE id NOT IN (SELECT topic FROM tags)")
    db.execute("""DELETE FROM diagnoses WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE id IN
        (SELECT value FROM json_each(CAST(body AS TEXT), '$.sessions')))""")
