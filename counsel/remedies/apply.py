"""Carrying a plan out. Every attempt is audited before it starts."""

import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec

from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.suggestions import TAKEN, Suggestion
from counsel.core.text import inert
from counsel.remedies import applied
from counsel.remedies.files import edits
from counsel.remedies.plan import Plan, plan_for
from counsel.remedies.undo import undo_plan
from counsel.store import ledger
from counsel.store.connection import Store

RUN_SECONDS = 300


def audited_plan(
    db: Store,
    settings: Settings,
    item: Suggestion,
    *,
    undo: bool = False,
    team: bool = False,
    stronger: bool = False,
    only_looking: bool = False,
) -> Plan:
    """Changes nothing but the audit, where a refusal is noted."""
    try:
        if undo:
            return undo_plan(db, item)
        if item.status not in TAKEN and not only_looking:
            verb = "ledger reopen" if item.status == "dismissed" else "accept"
            message = f"Suggestion {item.id} is {item.status}, and only an accepted one is applied."
            raise CounselError(message, f"counsel {verb} {item.id}")
        return plan_for(db, settings, item, team=team, stronger=stronger)
    except CounselError as error:
        verb = "undo" if undo else "apply"
        attempt = ledger.begin_attempt(db, item.id, verb, item.remedy.tier, item.step)
        ledger.end_attempt(db, attempt, "refused", redact(error.message))
        raise


def note_preview(db: Store, plan: Plan) -> None:
    with _audited(db, plan) as attempt:
        ledger.end_attempt(db, attempt, "previewed")
    for write in applied.writes(db, plan.item.id) if plan.is_empty else ():
        if write.result == "started":  # It was killed after its last write.
            _finish(db, replace(plan, ends=[]), write.id, "Found in place.")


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
        if not plan.is_undo and ledger.existing(db, plan.item.id).status not in TAKEN:
            raise CounselError(f"Suggestion {plan.item.id} is no longer accepted.")
        ledger.start_attempt(db, attempt, msgspec.json.encode(plan.changes), team=plan.team)
        if plan.tier == "COPY" and not _copied(plan.remedy.text, copy):
            said = "There is no clipboard here. Copy the text above."
            ledger.end_attempt(db, attempt, "printed", said)
            return said
        said = _act(db, plan, attended)
        _finish(db, plan, attempt, said)
        return said


def _finish(db: Store, plan: Plan, attempt: int, said: str) -> None:
    with db.writing():
        for ended in plan.ends:
            ledger.end_attempt(db, ended.id, "undone" if plan.is_undo else "replaced")
        for later, changes in plan.rewritten.items():
            ledger.rewrite_attempt(db, later, msgspec.json.encode(changes))
        ledger.end_attempt(db, attempt, "done", said)
        _restart_clock(db, plan)


@contextmanager
def _audited(db: Store, plan: Plan) -> Iterator[int]:
    verb = "undo" if plan.is_undo else "apply"
    attempt = ledger.begin_attempt(db, plan.item.id, verb, plan.tier, plan.step)
    try:
        yield attempt
    except CounselError as error:
        started = ledger.attempts(db, plan.item.id)[-1].result == "started"
        ledger.end_attempt(db, attempt, "failed" if started else "refused", redact(error.message))
        raise


def _act(db: Store, plan: Plan, attended: bool) -> str:
    if plan.tier == "COPY":
        return "Copied to the clipboard."
    if plan.tier == "RUN":
        return _run(shlex.split(plan.remedy.text), attended)
    with locked(db.folder, "actions"):
        edits.write(plan.edits, db.folder)
    files = ", ".join(shown(edit.path) for edit in plan.edits)
    if plan.is_undo:
        return f"Took it out of {files}." if files else "It had already been taken out."
    return f"Wrote {files}."


def _restart_clock(db: Store, plan: Plan) -> None:
    """The verdict is about the remedy that stands now. Rewording one does not start it again."""
    item = ledger.existing(db, plan.item.id)
    was_handed_over = item.fix.state == "handed over" and plan.tier == "COPY"
    item.step, item.fix = max(item.step, plan.step), applied.fix_of(db, item.id)
    item.remedies[plan.step].text = plan.remedy.text
    if plan.is_undo or not item.is_refused:
        item.warning = ""
    if plan.is_undo:
        left = (attempt.step for attempt in applied.writes(db, item.id))
        item.step = min(max(left, default=0), plan.step)
    if plan.is_undo or not (plan.ends or was_handed_over):
        item.status, item.verdict = "accepted" if item.status in TAKEN else item.status, None
    ledger.save(db, item, "the remedy was undone" if plan.is_undo else "a remedy was applied")


def _copied(text: str, copy: Callable[[str], None] | None) -> bool:
    import pyperclip

    try:
        (copy or pyperclip.copy)(inert(text))
    except pyperclip.PyperclipException:
        return False
    return True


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
