"""Suggestions, their history, and the audit of attempts to apply them."""

from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

import msgspec

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.suggestions import Status, Suggestion
from counsel.store.connection import Store

REOPENED = "you reopened it"
AFRESH = "measured afresh from here"
Result = Literal[
    "asked",
    "started",
    "previewed",
    "declined",
    "refused",
    "failed",
    "printed",
    "done",
    "undone",
    "replaced",
    "shared",
]


NEEDS_REVIEW = "needs_review"  # The record that the advice rests on has changed under it.


class StatusChange(NamedTuple):
    at: int
    status: Status
    note: str


class Attempt(NamedTuple):
    id: int
    suggestion: int
    at: int
    verb: str  # "apply", "undo", "share", or "by hand" for a fix that the person made
    tier: str
    step: int
    result: Result
    detail: str
    changes: bytes  # redacted, and empty until it starts
    team: bool
    fault: str  # why the write has to be made again


def _decoded(number: int, body: bytes) -> Suggestion:
    suggestion = msgspec.json.decode(body, type=Suggestion)
    suggestion.id = number
    return suggestion


def suggestions(db: Store) -> list[Suggestion]:
    return [_decoded(*row) for row in db.execute("SELECT id, body FROM suggestions ORDER BY id")]


def suggestion(db: Store, number: int) -> Suggestion | None:
    query = "SELECT id, body FROM suggestions WHERE id = ?"
    row = db.execute(query, (number,)).fetchone() if 0 < number < 2**63 else None
    return _decoded(*row) if row else None


def existing(db: Store, number: int) -> Suggestion:
    if (item := suggestion(db, number)) is None:
        raise CounselError(f"There is no suggestion {number}.", "counsel ledger lists them.")
    return item


def save(db: Store, item: Suggestion, note: str = "") -> None:
    """Add or update a suggestion. A change of status goes into its history."""
    body = msgspec.json.encode(replace(item, id=0))  # The row holds the id.
    with db.writing():
        before = db.execute("SELECT status FROM suggestions WHERE id = ?", (item.id,)).fetchone()
        if before:
            query = "UPDATE suggestions SET project = ?, status = ?, body = ? WHERE id = ?"
            db.execute(query, (item.project, item.status, body, item.id))
        else:
            values = (item.project, item.status, body)
            query = "INSERT INTO suggestions VALUES (NULL, ?, ?, ?)"
            item.id = db.execute(query, values).lastrowid or 0
        if before != (item.status,):
            change = (item.id, clock.now(), item.status, note)
            db.execute("INSERT INTO history VALUES (NULL, ?, ?, ?, ?)", change)


def save_and_note(db: Store, item: Suggestion, text: str) -> None:
    """For what the person did, which is history whether or not the status changed."""
    with db.writing():
        last = last_change(db)
        save(db, item, text)
        if last_change(db) == last:
            note(db, item, text)


def history(db: Store, number: int) -> list[StatusChange]:
    query = "SELECT at, status, note FROM history WHERE suggestion = ? ORDER BY id"
    return [StatusChange(*row) for row in db.execute(query, (number,))]


def since_when(db: Store, item: Suggestion) -> int:
    """When it took the status that it has."""
    same = takewhile(lambda change: change.status == item.status, reversed(history(db, item.id)))
    return [change.at for change in same][-1]


def last_change(db: Store) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0])


def changed_since(db: Store, change: int) -> set[int]:
    query = """SELECT suggestion FROM history h WHERE id > ? AND status IS NOT (SELECT status
        FROM history WHERE suggestion = h.suggestion AND id < h.id ORDER BY id DESC LIMIT 1)"""
    return {row[0] for row in db.execute(query, (change,))}


def waiting_ids(db: Store) -> list[int]:
    """Those that are pending, and not snoozed."""
    query = """SELECT id FROM suggestions WHERE status = 'pending'
        AND ifnull(json_extract(CAST(body AS TEXT), '$.snoozed_until'), 0) <= ? ORDER BY id"""
    return [row[0] for row in db.execute(query, (clock.now(),))]


def note(db: Store, item: Suggestion, text: str) -> None:
    """Put something other than a change of status into its history."""
    change = (item.id, clock.now(), item.status, text)
    db.execute("INSERT INTO history VALUES (NULL, ?, ?, ?, ?)", change)


def decisions(db: Store) -> int:
    """A number that grows with every change of status, and as each attempt begins and ends."""
    query = """SELECT (SELECT count(*) FROM history)
        + (SELECT count(*) + total(result NOT IN ('asked', 'started')) FROM attempts)"""
    return int(db.execute(query).fetchone()[0])


def begin_attempt(
    db: Store, number: int, verb: str, tier: str, step: int, at: int | None = None
) -> int:
    query = "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, 'asked', '', ?, 0, '')"
    return db.execute(query, (number, at or clock.now(), verb, tier, step, b"[]")).lastrowid or 0


def start_attempt(db: Store, attempt: int, changes: bytes, *, team: bool) -> None:
    """It dates from the yes, and not from the question."""
    query = "UPDATE attempts SET result = 'started', at = ?, changes = ?, team = ? WHERE id = ?"
    db.execute(query, (clock.now(), changes, team, attempt))


def rewrite_attempt(db: Store, attempt: int, changes: bytes) -> None:
    db.execute("UPDATE attempts SET changes = ? WHERE id = ?", (changes, attempt))


def make_the_teams(db: Store, attempt: int, changes: bytes) -> None:
    """It keeps its time, from which the verdict is measured."""
    db.execute("UPDATE attempts SET changes = ?, team = 1 WHERE id = ?", (changes, attempt))


def end_attempt(db: Store, attempt: int, result: Result, detail: str | None = None) -> None:
    query = "UPDATE attempts SET result = ?, detail = coalesce(?, detail) WHERE id = ?"
    db.execute(query, (result, detail, attempt))


def attempts(db: Store, number: int | None = None) -> list[Attempt]:
    query = "SELECT * FROM attempts WHERE ?1 IS NULL OR suggestion = ?1 ORDER BY id"
    return [Attempt(*row) for row in db.execute(query, (number,))]
