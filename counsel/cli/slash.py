"""`/counsel`, answered by a hook. No model takes part, so none reads the advice or acts on it.

A change is made only for a code that was shown with it. The code follows from the change and the
session, so it confirms that very diff, and the model, which never sees it, has none to give.
"""

import re
from typing import Any

from counsel.advice import decisions, ledger
from counsel.capture.projects.lookup import project_at
from counsel.cli.cards import card
from counsel.cli.fixes import plan_blocks
from counsel.cli.output import as_text, fitted
from counsel.cli.suggestions import ledger_store
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.core.redaction import redact
from counsel.core.settings import load_settings
from counsel.core.suggestions import EVERYWHERE, TAKEN, Suggestion
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.remedies.apply import audited_plan, carry_out, note_preview
from counsel.store.connection import Store

_WIDTH = 70  # What Claude Code leaves a hook of 80 columns.
_TYPED = regex(r"(show|apply|undo|snooze|dismiss)?\s*#?(\d{1,12})(?:\s+(.*))?", re.S | re.I)
_USAGE = """/counsel                   the first pending suggestion
/counsel N                 suggestion N
/counsel apply N           its exact change, for you to confirm
/counsel undo N            the same, to take it out
/counsel snooze N          hide it for a week
/counsel dismiss N [why]   drop it for good"""


def answer(payload: dict[str, Any]) -> dict[str, str]:
    if payload.get("command_name") not in ("counsel", "counsel:counsel"):
        return {}
    try:
        db = ledger_store()
        project = project_at(db, str(payload.get("cwd") or "."))
        typed = str(payload.get("command_args") or "").strip()
        text = _reply(db, project, typed, str(payload.get("session_id")))
    except CounselError as error:
        text = redact(f"{error.message} {error.hint}")
    return {"decision": "block", "reason": f"\n{fitted(text, _WIDTH)}"}


def _reply(db: Store, project: str, typed: str, session: str) -> str:
    if not typed:
        return _overview(db, project)
    if not (found := _TYPED.fullmatch(typed)):
        return _USAGE
    verb, item, rest = (found[1] or "show").lower(), ledger.find(db, int(found[2])), found[3] or ""
    if item.project not in (project, EVERYWHERE):
        raise CounselError(f"#{item.id} is for another project.", f"counsel ledger show {item.id}")
    if verb == "show":
        return _shown(item, _waiting(db, project))
    if verb == "snooze":
        decisions.snooze(db, item.id)
        said = f"#{item.id} is hidden for {decisions.SNOOZE_DAYS} days."
    elif verb == "dismiss":
        decisions.decide(db, item.id, "dismiss", rest)
        said = f"#{item.id} is dismissed. To bring it back: counsel ledger reopen {item.id}"
    else:
        is_done, said = _change(db, item, verb, rest, session)
        if not is_done:
            return said
    return f"{said}\n\n{_overview(db, project)}"


def _waiting(db: Store, project: str) -> list[Suggestion]:
    return [item for item in ledger.pending(db) if item.project in (project, EVERYWHERE)]


def _overview(db: Store, project: str) -> str:
    name = project_name(project)
    if not (waiting := _waiting(db, project)):
        return f"Nothing is pending in {name}. In a terminal, counsel report looks for more."
    ledger.mark_read(db)
    pending = count(len(waiting), "suggestion is", "suggestions are")
    return f"{pending} pending in {name}.\n\n{_shown(waiting[0], waiting)}"


def _shown(item: Suggestion, waiting: list[Suggestion]) -> str:
    number = item.id
    choices = [(f"undo {number}", "shows how it would be taken out")] if item.applied else []
    if not item.applied and item.status != "dismissed":
        choices.append((f"apply {number}", "shows the change, for you to confirm"))
    if item.status == "pending":
        choices.append((f"snooze {number}", f"hides it for {decisions.SNOOZE_DAYS} days"))
        choices.append((f"dismiss {number} [why]", "drops it for good"))
    others = [(str(each.id), each.title) for each in waiting if each.id != number]
    lines = [as_text(card(item, with_next=False), width=_WIDTH).rstrip(), ""]
    lines += [f"/counsel {words:<18}{does}" for words, does in choices]
    if others:
        lines += ["", "Also pending:"]
        lines += [f"/counsel {n:<4}{clipped(title, _WIDTH - 13)}" for n, title in others]
    return "\n".join(lines)


def _change(db: Store, item: Suggestion, verb: str, given: str, session: str) -> tuple[bool, str]:
    """Whether it was dealt with, and what to say."""
    settings, undo = load_settings(), verb == "undo"
    if item.status == "dismissed" and not undo:
        raise CounselError(f"#{item.id} is dismissed.", f"counsel ledger reopen {item.id}")
    plan = audited_plan(db, settings, item, undo=undo, only_looking=True)

    def accept() -> bool:
        if not undo and item.status not in TAKEN:
            decisions.decide(db, item.id, "accept")
        return True

    if plan.is_empty:
        accept()
        return True, f"#{item.id} is already in place, so there is nothing to write."
    code = f"{key_of(repr((session, verb, item.id, plan.preview))) & 0xFFFF:04x}"
    if given.lower() != code:
        note_preview(db, plan)
        stale = "That code is not for this change, so nothing was done.\n\n" if given else ""
        ask = f"Nothing has changed yet. To confirm, type: /counsel {verb} {item.id} {code}"
        shown = as_text(*plan_blocks(plan), width=_WIDTH).rstrip()
        return False, f"{stale}{shown}\n\n{ask}"
    done = carry_out(db, settings, plan, accept, attended=False)
    if plan.tier == "COPY":
        return True, f"{plan.preview}\n\n{done}"
    back = f" To take it out: /counsel undo {item.id}" if plan.tier == "WRITE" and not undo else ""
    return True, f"{done}{back}"
