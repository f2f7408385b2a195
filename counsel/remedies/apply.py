"""Carrying a plan out. Every attempt is audited before it starts."""

import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from counsel.advice.ledger import find
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.suggestions import TAKEN
from counsel.core.text import inert
from counsel.remedies.files import edits
from counsel.remedies.plan import Plan, applied, same_write
from counsel.store import ledger
from counsel.store.connection import Store

RUN_SECONDS = 300


def note_preview(db: Store, plan: Plan) -> None:
    with _audited(db, plan) as attempt:
        ledger.end_attempt(db, attempt, "previewed")
    for write in applied(db, plan.item.id) if plan.is_empty else ():
        if write.result == "started":  # It was killed after its last write.
            _finish(db, plan, write.id, "Found in place.")


def carry_out(
    db: Store,
    settings: Settings,
    plan: Plan,
    consent: Callable[[], bool],
    *,
    copy: Callable[[str], None] | None = None,
    attended: bool = True,
) -> str | None:
    """Ask, and act. Says what was done, or None when the user declined.

    A window brings its own clipboard as `copy`, and is not `attended` by a terminal.
    """
    with _audited(db, plan) as attempt:
        if plan.tier != "COPY" and not settings.execution:
            raise CounselError(
                "Execution is off, so counsel writes and runs nothing.",
                "Unset COUNSEL_EXECUTION, or apply the change above by hand.",
            )
        if not consent():
            ledger.end_attempt(db, attempt, "declined")
            return None
        ledger.end_attempt(db, attempt, "started")
        if not plan.undoes and find(db, plan.item.id).status not in TAKEN:
            raise CounselError(f"Suggestion {plan.item.id} is no longer accepted.")
        said = _act(db, plan, copy, attended)
        _finish(db, plan, attempt, said)
        return said


def _finish(db: Store, plan: Plan, attempt: int, said: str) -> None:
    with db.writing():
        ledger.end_attempt(db, attempt, "done", said)
        _restart_clock(db, plan)


@contextmanager
def _audited(db: Store, plan: Plan) -> Iterator[int]:
    verb, changes = "undo" if plan.undoes else "apply", msgspec.json.encode(plan.changes)
    attempt = ledger.begin_attempt(db, plan.item.id, verb, plan.tier, plan.step, changes)
    try:
        yield attempt
    except CounselError as error:
        started = ledger.attempts(db, plan.item.id)[-1].result == "started"
        ledger.end_attempt(db, attempt, "failed" if started else "refused", error.message)
        raise


def _act(db: Store, plan: Plan, copy: Callable[[str], None] | None, attended: bool) -> str:
    if plan.tier == "COPY":
        return _copy(plan.remedy.text, copy)
    if plan.tier == "RUN":
        return _run(plan.remedy.argv, attended)
    with locked(db.folder, "actions"):
        edits.write(plan.edits, db.folder)
    files = ", ".join(shown(edit.path) for edit in plan.edits)
    if plan.undoes:
        return f"Took it out of {files}." if files else "It had already been taken out."
    return f"Wrote {files}."


def _restart_clock(db: Store, plan: Plan) -> None:
    """The verdict is about the remedy that stands now."""
    item = find(db, plan.item.id)
    item.step, item.applied = plan.step, True
    if plan.undoes:
        for attempt in applied(db, item.id):
            if same_write(attempt, plan.undoes):
                ledger.end_attempt(db, attempt.id, "undone")
        item.step = min(max((a.step for a in applied(db, item.id)), default=0), plan.step)
        item.applied = bool(applied(db, item.id))
    if item.status in TAKEN:
        item.status, item.verdict = "accepted", None
    ledger.save(db, item, "the remedy was undone" if plan.undoes else "a remedy was applied")


def _copy(text: str, copy: Callable[[str], None] | None) -> str:
    import pyperclip

    try:
        (copy or pyperclip.copy)(inert(text))
    except pyperclip.PyperclipException:
        return "There is no clipboard here. Copy the text above."
    return "Copied to the clipboard."


def _run(argv: list[str], attended: bool) -> str:
    detached: dict[str, Any] = {"stdin": subprocess.DEVNULL, "start_new_session": True}
    detached |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    try:
        done = subprocess.run(
            argv, timeout=RUN_SECONDS, check=False, **{} if attended else detached
        )
    except subprocess.TimeoutExpired as error:
        raise CounselError(f"{argv[0]} was stopped after {RUN_SECONDS} s.") from error
    except OSError as error:
        raise CounselError(f"Cannot run {argv[0]}: {error.strerror}.") from error
    if done.returncode:
        said = redact(done.stdout or "")[-600:]
        raise CounselError(f"{shlex.join(argv)} exited with {done.returncode}.", said)
    return f"Ran {shlex.join(argv)}."
