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
from counsel.core.shims import startable
from counsel.core.suggestions import ACCEPTABLE, TAKEN, Suggestion
from counsel.core.text import inert
from counsel.remedies import applied, handover
from counsel.remedies.choice import next_plan
from counsel.remedies.files import edits
from counsel.remedies.plan import Plan
from counsel.remedies.registry import remedy_from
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
    everywhere: bool = False,
    only_looking: bool = False,
) -> Plan:
    """Changes nothing but the audit, where a refusal is noted."""
    try:
        if undo:
            if item.fix.by_hand and not applied.writes(db, item.id):
                message = f"You made #{item.id} by hand, so counsel has nothing to take out."
                hint = f"If it is not done after all: counsel ledger done {item.id} --undo"
                raise CounselError(message, hint)
            return undo_plan(db, item)
        if item.status not in (*TAKEN, *ACCEPTABLE) and not only_looking:
            why = f": {item.reason}" if item.status == "withdrawn" and item.reason else ""
            hint = f"counsel ledger reopen {item.id}"
            raise CounselError(f"Suggestion {item.id} is {item.status}{why}.", hint)
        return next_plan(db, settings, item, team=team, stronger=stronger, everywhere=everywhere)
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
        started = any((a.id, a.result) == (attempt, "started") for a in ledger.attempts(db))
        ledger.end_attempt(db, attempt, "failed" if started else "refused", redact(error.message))
        raise


def _act(db: Store, plan: Plan, attended: bool) -> str:
    if plan.tier == "COPY":
        return "Copied to the clipboard."
    if isinstance(plan, handover.Handover):
        return handover.start(plan)
    if plan.tier == "RUN":
        return _run(shlex.split(plan.remedy.text), attended)
    with locked(db.folder, "actions"):
        edits.write(plan.edits, db.folder)
    files = ", ".join(shown(edit.path) for edit in plan.edits)
    if plan.is_undo:
        return f"Took it out of {files}." if files else "It had already been taken out."
    return f"Wrote {files}."


def _restart_clock(db: Store, plan: Plan) -> None:
    """The verdict is about the strongest remedy that stands. Rewording one, handing it over again
    or adding or undoing a milder one does not start it again."""
    item = ledger.existing(db, plan.item.id)
    was_handed_over = item.fix.handed_over and plan.tier != "WRITE" and plan.step == item.step
    is_rewritten = any(write.step == plan.step for write in plan.ends)
    carries_on = plan.step < item.step or (not plan.is_undo and (is_rewritten or was_handed_over))
    offer = item.remedies[plan.step]
    offer.text = plan.remedy.text
    if offer.is_reworded:
        offer.lesson = remedy_from(plan.remedy.fields).lesson()
    if plan.tier == "WRITE":
        for rival in item.rivals(plan.step):
            item.remedies[rival].is_everywhere = False
        offer.is_everywhere = bool(item.project) and not (plan.item.project or plan.is_undo)
    item.step = max(item.step, plan.step)
    if plan.is_undo or not item.is_refused:
        item.warning = ""
    if plan.is_undo and not carries_on:
        left = (*applied.writes(db, item.id), *applied.by_hand(db, item.id))
        item.step = min(max((attempt.step for attempt in left), default=0), len(item.remedies) - 1)
    if not carries_on:
        item.status, item.verdict = "accepted" if item.status in TAKEN else item.status, None
    ledger.save(db, item, "the remedy was undone" if plan.is_undo else "a remedy was applied")
    ledger.save(db, replace(item, fix=applied.fix_of(db, item.id)))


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
            startable(argv), timeout=RUN_SECONDS, check=False, **{} if attended else detached
        )
    except subprocess.TimeoutExpired as error:
        raise CounselError(f"{argv[0]} was stopped after {RUN_SECONDS} s.") from error
    except OSError as error:
        raise CounselError(f"Cannot run {argv[0]}: {error.strerror}.") from error
    if done.returncode:
        said = redact(done.stdout or "")[-600:]
        raise CounselError(f"{shlex.join(argv)} exited with {done.returncode}.", said)
    return f"Ran {shlex.join(argv)}."
