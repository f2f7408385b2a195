"""What is known about the rules in instruction files."""

from counsel.store.connection import Store
from counsel.store.judging import note_answer


def first_seen(db: Store, file: str) -> dict[str, int]:
    return dict(db.execute("SELECT key, since FROM rules_seen WHERE file = ?", (file,)))


def note_seen(db: Store, file: str, since: dict[str, int]) -> None:
    rows = ((file, key, at) for key, at in since.items())
    with db.writing():
        db.executemany("INSERT OR IGNORE INTO rules_seen VALUES (?, ?, ?)", rows)


def judged_probes(db: Store) -> dict[str, str]:
    """The judge's probe for each rule that it has been shown, as JSON."""
    return dict(db.execute("SELECT key, probe FROM rule_probes"))


def save_probe(db: Store, key: str, probe: str) -> None:
    db.execute("INSERT OR IGNORE INTO rule_probes VALUES (?, ?)", (key, probe))
    if probe != "{}":
        note_answer(db)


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


def logged_copy(db: Store, path: str, *, by_claude: bool) -> tuple[str, int] | None:
    """The last text of an instruction file that a log showed, and when."""
    query = """SELECT output, at FROM events
        WHERE marks LIKE '%instructions%' AND path = ?
        AND (SELECT agent = 'claude-code' FROM sessions WHERE id = session) = ?
        ORDER BY at DESC LIMIT 1"""
    row: tuple[str, int] | None = db.execute(query, (path, by_claude)).fetchone()
    return row


def logged_copies(db: Store, project: str) -> list[tuple[str, str, str, str, str, int]]:
    """Each setup file as its logs last showed it: path, root, session, agent, text and time."""
    query = """SELECT e.path, s.root, s.id, s.agent, e.output, max(e.at)
        FROM events e INDEXED BY instruction_copies CROSS JOIN sessions s ON s.id = e.session
        WHERE e.marks LIKE '%instructions%' AND s.project = ?
        GROUP BY replace(e.path, s.root, '') ORDER BY 1"""
    return db.execute(query, (project,)).fetchall()
