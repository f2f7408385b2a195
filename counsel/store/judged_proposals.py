"""What the judge has made of a project's leads. It was paid for, so it is never rebuilt."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import msgspec

from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.suggestions import Probe, Suggestion
from counsel.store.connection import Store
from counsel.store.judging import note_answer
from counsel.store.record import IN_LIST

# One from before 0.4.0 is "unchecked": it is shown, and has yet to be cleared as safe.
# One that is "asked" has only its setback, and waits for the judge to fill it in.
Stage = Literal["asked", "proposed", "doubted", "shown", "refused", "unchecked"]


class Setback(NamedTuple):
    """Why a suggestion went back to the judge."""

    suggestion: int
    step: int  # the remedy that did not work
    occasion: str
    account: str
    sessions: list[str]  # that the account draws on, besides the suggestion's own
    is_verdict: bool = False  # and so is over when the verdict changes

    def holds_for(self, item: Suggestion) -> bool:
        is_open = item.status not in ("dismissed", "withdrawn", "expired")
        return is_open and item.step == self.step and (not self.is_verdict or item.has_failed)


@dataclass(slots=True)
class JudgedProposal:
    title: str
    why: str
    remedy: dict[str, Any]
    probe: Probe
    weight: float  # how sure the judge is, and how much it thinks is at stake
    sessions: list[str]  # a few, by which it follows its project to a new name
    id: int = 0
    stage: Stage = "unchecked"
    reason: str = ""  # why it was refused
    judge: str = ""  # the agent whose client made it
    at: int = 0  # when its instances were chosen
    quotes: list[tuple[int, str]] = field(default_factory=list)  # an event, and words of it
    lines: list[tuple[str, str]] = field(default_factory=list)  # a file, and words of a line
    closes: list[str] = field(default_factory=list)  # leads
    follows: list[str] = field(default_factory=list)  # leads whose later events are instances
    replaces: int = 0
    asks_for: str = ""  # one of a fixed list of requests
    setback: Setback | None = None  # With one it is no new advice, but a suggestion's next remedy.

    @property
    def is_shown(self) -> bool:
        return self.stage in ("shown", "unchecked")


class Closing(NamedTuple):
    """A lead as it was when the judge closed it."""

    sessions: int = 0
    at: int = 0  # of its last event
    reason: str = ""  # why it was dropped, if it was


class LookUp(NamedTuple):
    at: int
    project: str
    request: str
    answer: str


def every(db: Store, project: str | None = None) -> list[tuple[str, JudgedProposal]]:
    """Each with its project."""
    query = "SELECT id, project, body FROM diagnoses WHERE ?1 IS NULL OR project = ?1 ORDER BY id"
    return [
        (own, replace(msgspec.json.decode(body, type=JudgedProposal), id=number))
        for number, own, body in db.execute(query, (project,))
    ]


def save(db: Store, project: str, judged: JudgedProposal) -> None:
    values = (judged.id or None, project, msgspec.json.encode(judged))
    judged.id = db.execute("REPLACE INTO diagnoses VALUES (?, ?, ?)", values).lastrowid or 0
    note_answer(db, project)


def delete(db: Store, number: int) -> None:
    query = "DELETE FROM diagnoses WHERE id = ? RETURNING project"
    for (project,) in db.execute(query, (number,)).fetchall():
        note_answer(db, project)


def at_stage(db: Store, project: str, *stages: Stage) -> list[JudgedProposal]:
    return [each for _, each in every(db, project) if each.stage in stages]


def advice(db: Store, project: str) -> list[JudgedProposal]:
    """Those that are, or would be, suggestions of their own."""
    return [each for _, each in every(db, project) if not each.setback]


def after_setback(db: Store, suggestion: int) -> JudgedProposal | None:
    query = """SELECT id, body FROM diagnoses
        WHERE json_extract(CAST(body AS TEXT), '$.setback[0]') = ?"""
    row = db.execute(query, (suggestion,)).fetchone()
    return replace(msgspec.json.decode(row[1], type=JudgedProposal), id=row[0]) if row else None


def answer_to(db: Store, item: Suggestion) -> JudgedProposal | None:
    """What is asked or was answered, for as long as the suggestion needs another remedy."""
    answer = after_setback(db, item.id)
    return answer if answer and answer.setback and answer.setback.holds_for(item) else None


def refuse(db: Store, project: str, judged: JudgedProposal, reason: str) -> None:
    save(db, project, replace(judged, stage="refused", reason=reason))


def show(db: Store, project: str, judged: JudgedProposal) -> None:
    """It takes the place of what it improves on, and of what was refused for the same leads."""
    for old in at_stage(db, project, "refused"):
        if old.closes and set(old.closes) <= set(judged.closes):
            delete(db, old.id)
    delete(db, judged.replaces)
    save(db, project, replace(judged, stage="shown", replaces=0))


def _name(project: str, lead: str) -> int:
    """A lead's key has log text in it, which must not outlive a prune."""
    return key_of(f"{project}\0{lead}")


def closing_of(db: Store, project: str, lead: str, judge: str) -> Closing:
    query = "SELECT sessions, at, reason FROM closings WHERE lead = ? AND judge = ?"
    return Closing(*db.execute(query, (_name(project, lead), judge)).fetchone() or ())


def close(db: Store, project: str, lead: str, judge: str, closing: Closing) -> None:
    name = _name(project, lead)
    db.execute("DELETE FROM closings WHERE lead = ? AND NOT at", (name,))
    db.execute("REPLACE INTO closings VALUES (?, ?, ?, ?, ?)", (name, judge, *closing))
    note_answer(db, project)


def reconsider(db: Store, project: str, leads: Iterable[str]) -> None:
    db.executemany("DELETE FROM closings WHERE lead = ?", ((_name(project, k),) for k in leads))


def why_dropped(db: Store, project: str, lead: str) -> str:
    """Empty unless every judge that saw it dropped it."""
    query = "SELECT min(reason) FROM closings WHERE lead = ?"
    return str(db.execute(query, (_name(project, lead),)).fetchone()[0] or "")


def forget_reasons(db: Store, has_to_go: Callable[[str], bool]) -> None:
    reasons = [row[0] for row in db.execute("SELECT DISTINCT reason FROM closings")]
    db.executemany("DELETE FROM closings WHERE reason = ?", ((r,) for r in reasons if has_to_go(r)))
    db.execute("DELETE FROM open_leads")


def save_open_leads(db: Store, project: str, body: bytes) -> None:
    db.execute("REPLACE INTO open_leads VALUES (?, ?)", (project, body))


def open_leads(db: Store, projects: Iterable[str]) -> list[bytes]:
    query = f"SELECT body FROM open_leads WHERE project {IN_LIST}"
    return [row[0] for row in db.execute(query, (json.dumps(list(projects)),))]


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
