"""What is known about the rules in instruction files."""

import json
from typing import Any

import msgspec

from counsel.store.connection import Store
from counsel.store.judging import note_answer


class KeptMark(msgspec.Struct, omit_defaults=True):
    """What the judge said of some lines. It holds wherever the file has those lines."""

    project: str
    file: str  # its whole path
    lines: int  # their digest
    length: int  # how many they are
    status: str
    why: str
    events: list[int] = []
    rule: str = ""  # the key of the rule that `probe` counts
    probe: dict[str, Any] = {}


def first_seen(db: Store, file: str) -> dict[str, int]:
    return dict(db.execute("SELECT key, since FROM rules_seen WHERE file = ?", (file,)))


def note_seen(db: Store, file: str, since: dict[str, int]) -> None:
    rows = ((file, key, at) for key, at in since.items())
    with db.writing():
        db.executemany("INSERT OR IGNORE INTO rules_seen VALUES (?, ?, ?)", rows)


def earlier_probes(db: Store) -> dict[str, str]:
    """Those that a judge wrote up to 0.3.0, as JSON, by the key of their rule."""
    return dict(db.execute("SELECT key, probe FROM rule_probes"))


def marks(db: Store, project: str | None = None) -> list[KeptMark]:
    query = "SELECT body FROM rule_marks WHERE ifnull(project = ?, 1)"
    return [msgspec.json.decode(body, type=KeptMark) for (body,) in db.execute(query, (project,))]


def save_mark(db: Store, mark: KeptMark) -> None:
    row = (mark.project, mark.file, mark.lines, msgspec.json.encode(mark).decode())
    db.execute("INSERT OR REPLACE INTO rule_marks VALUES (?, ?, ?, ?)", row)
    note_answer(db)


def delete_mark(db: Store, mark: KeptMark) -> None:
    query = "DELETE FROM rule_marks WHERE project = ? AND file = ? AND lines = ?"
    db.execute(query, (mark.project, mark.file, mark.lines))
    db.execute("DELETE FROM audits WHERE project = ?", (mark.project,))
    note_answer(db)


def last_audit(db: Store, project: str) -> tuple[int, set[int]] | None:
    """When the judge last audited it, and the digests of all the lines that it has seen."""
    row = db.execute("SELECT at, lines FROM audited WHERE project = ?", (project,)).fetchone()
    return (row[0], set(json.loads(row[1]))) if row else None


def note_audit(db: Store, project: str, at: int, lines: set[int]) -> None:
    row = (project, at, json.dumps(sorted(lines)))
    db.execute("INSERT OR REPLACE INTO audited VALUES (?, ?, ?)", row)


def forget_audit(db: Store, project: str) -> None:
    db.execute("DELETE FROM audited WHERE project = ?", (project,))


def save_uses(db: Store, session: str, body: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO setup_uses VALUES (?, ?)", (session, body))


def uses_in(db: Store, project: str, since: int) -> list[bytes]:
    """For each session that was active since then, the oldest first."""
    query = """SELECT u.body FROM sessions s JOIN setup_uses u ON u.session = s.id
        WHERE s.project = ? AND s.ended >= ? ORDER BY s.started"""
    return [row[0] for row in db.execute(query, (project, since))]


def save_audit(db: Store, project: str, body: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO audits VALUES (?, ?)", (project, body))


def saved_audit(db: Store, project: str) -> bytes:
    row = db.execute("SELECT body FROM audits WHERE project = ?", (project,)).fetchone()
    return row[0] if row else b""


def agents_in(db: Store, project: str) -> set[str]:
    """Those that have a session there, or anywhere if there is no project."""
    where = "WHERE project = ?" if project else "WHERE '' = ?"
    return {
        row[0] for row in db.execute(f"SELECT DISTINCT agent FROM sessions {where}", (project,))
    }


def logged_copies(db: Store, project: str) -> list[tuple[str, str, str, str, str, int]]:
    """Each setup file as its logs last showed it: path, root, session, agent, text and time."""
    query = """SELECT e.path, s.root, s.id, s.agent, e.output, max(e.at)
        FROM events e INDEXED BY instruction_copies CROSS JOIN sessions s ON s.id = e.session
        WHERE e.marks LIKE '%instructions%' AND s.project = ?
        GROUP BY replace(e.path, s.root, '') ORDER BY 1"""
    return db.execute(query, (project,)).fetchall()
