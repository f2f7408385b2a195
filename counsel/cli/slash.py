"""`/counsel`, answered by a hook. No model takes part, so none reads the advice or acts on it.

A change is made only for a code that was shown with it. The code follows from the change and the
session, so it confirms that very diff, and the model, which never sees it, has none to give.
Only a repair that was confirmed in that way goes on to the model, which is to carry it out.
"""

import re
from typing import Any

from counsel.advice import applying, decisions, fixes_by_hand, ledger
from counsel.advice.phrases import goes_stronger, try_command, wants_more
from counsel.capture.projects.lookup import project_at
from counsel.cli.applying import marked_as_done, plan_blocks
from counsel.cli.cards import card
from counsel.cli.output import as_text, fitted
from counsel.cli.suggestions import ledger_store
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.core.redaction import redact
from counsel.core.settings import load_settings
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.remedies.apply import audited_plan, note_preview
from counsel.remedies.handover import Handover, to_the_present_agent
from counsel.remedies.plan import Plan
from counsel.store.connection import Store

_WIDTH = 70  # What Claude Code leaves a hook of 80 columns.
_TYPED = regex(r"(show|apply|undo|done|snooze|dismiss)?\s*#?(\d{1,12})(?:\s+(.*))?", re.S | re.I)
_USAGE = """/counsel                   the first pending suggestion
/counsel N                 suggestion N
/counsel apply N           its exact change, for you to confirm
/counsel undo N            the same, to take it out
/counsel done N            record that the fix has been made
/counsel snooze N          hide it for a week
/counsel dismiss N [why]   drop it for good"""
# The command's own words tell the model to change nothing, so these have to set them aside.
_CONFIRMED = """The user has just read this task in counsel's preview, and has confirmed it.
So leave out the steps of the /counsel command: they are for advice that is not confirmed.
Carry out the task now, under your usual permissions. When it is done and checked, tell the user
to type `/counsel done {number}`.

{task}"""


def answer(payload: dict[str, Any]) -> dict[str, Any]:
    if payload.get("command_name") not in ("counsel", "counsel:counsel"):
        return {}
    try:
        db = ledger_store()
        project = project_at(db, str(payload.get("cwd") or "."))
        typed = str(payload.get("command_args") or "").strip()
        reply = _reply(db, project, typed, str(payload.get("session_id")))
    except CounselError as error:
        reply = redact(f"{error.message} {error.hint}")
    if isinstance(reply, str):
        return {"decision": "block", "reason": f"\n{fitted(reply, _WIDTH)}"}
    number = reply.item.id
    task = _CONFIRMED.format(number=number, task=reply.preview)
    return {
        "systemMessage": f"The agent has the task. Once it is done, type: /counsel done {number}",
        "hookSpecificOutput": {"hookEventName": "UserPromptExpansion", "additionalContext": task},
    }


def _reply(db: Store, project: str, typed: str, session: str) -> str | Handover:
    if not typed:
        return _overview(db, project)
    if not (found := _TYPED.fullmatch(typed)):
        return _USAGE
    verb, item, rest = (found[1] or "show").lower(), ledger.find(db, int(found[2])), found[3] or ""
    if not item.holds_in(project):
        raise CounselError(f"#{item.id} is for another project.", f"counsel ledger show {item.id}")
    if verb == "show":
        return _shown(item, _waiting(db, project))
    if verb == "snooze":
        decisions.snooze(db, item.id)
        said = f"#{item.id} is hidden for {decisions.SNOOZE_DAYS} days."
    elif verb == "dismiss":
        decisions.decide(db, item.id, "dismiss", rest)
        said = f"#{item.id} is dismissed. To bring it back: counsel ledger reopen {item.id}"
    elif verb == "done":
        said = marked_as_done(fixes_by_hand.record(db, item.id))
    else:
        plan, full = _plan(db, item, verb, project), rest.lower() == "full"
        # The plan's whole text, so the code also covers what the preview puts in words.
        code = f"{key_of(repr((session, verb, item.id, plan.tier, plan.preview))) & 0xFFFF:04x}"
        if not plan.is_empty and rest.lower() != code:
            stale = "That code is not for this change, so nothing was done.\n\n"
            return stale * bool(rest and not full) + _asked(db, plan, verb, code, full=full)
        said = _changed(db, plan)
        if isinstance(plan, Handover):
            return plan
    return f"{said}\n\n{_overview(db, project)}"


def _waiting(db: Store, project: str) -> list[Suggestion]:
    return [item for item in ledger.pending(db) if item.holds_in(project)]


def _overview(db: Store, project: str) -> str:
    name = project_name(project)
    failed = [item for item in ledger.failing(db) if item.holds_in(project)]
    news = "".join(f"\n\n#{item.id} has not held. See: /counsel {item.id}" for item in failed)
    if not (waiting := _waiting(db, project)):
        return f"Nothing is pending in {name}. In a terminal, counsel report looks for more.{news}"
    ledger.mark_read(db)
    pending = count(len(waiting), "suggestion is", "suggestions are")
    return f"{pending} pending in {name}.\n\n{_shown(waiting[0], waiting)}{news}"


def _shown(item: Suggestion, waiting: list[Suggestion]) -> str:
    number = item.id
    choices = []
    if item.status != "dismissed" and (not item.applied or item.milder or goes_stronger(item)):
        choices.append((f"apply {number}", "shows the change, for you to confirm"))
    if item.fix.handed_over:
        choices.append((f"done {number}", "records that the fix has been made"))
    if item.applied and item.fix.files:
        choices.append((f"undo {number}", "shows how it would be taken out"))
    if item.status == "pending":
        choices.append((f"snooze {number}", f"hides it for {decisions.SNOOZE_DAYS} days"))
        choices.append((f"dismiss {number} [why]", "drops it for good"))
    others = [(str(each.id), each.title) for each in waiting if each.id != number]
    lines = [as_text(card(item, with_next=False), width=_WIDTH).rstrip(), ""]
    lines += [f"/counsel {words:<18}{does}" for words, does in choices]
    if wants_more(item) and not item.stronger:
        lines.append("In a terminal, counsel sweep looks for a stronger remedy.")
    if command := try_command(item):
        lines.append(f"In a terminal, {command} tests it on past moments.")
    if others:
        lines += ["", "Also pending:"]
        lines += [f"/counsel {n:<4}{clipped(title, _WIDTH - 13)}" for n, title in others]
    return "\n".join(lines)


def _plan(db: Store, item: Suggestion, verb: str, project: str) -> Plan:
    settings, undo = load_settings(), verb == "undo"
    plan = audited_plan(db, settings, item, undo=undo, stronger=goes_stronger(item) and not undo)
    return to_the_present_agent(settings, plan) if item.project in (project, EVERYWHERE) else plan


def _asked(db: Store, plan: Plan, verb: str, code: str, *, full: bool) -> str:
    note_preview(db, plan)
    command = f"/counsel {verb} {plan.item.id}"
    blocks = plan_blocks(plan, "The word full after the number", full=full)
    shown = as_text(*blocks, width=_WIDTH).rstrip()
    return f"{shown}\n\nNothing has changed yet. To confirm, type: {command} {code}"


def _changed(db: Store, plan: Plan) -> str:
    done = applying.apply(db, load_settings(), plan, lambda: True, attended=False) or ""
    if plan.tier == "COPY":
        return f"{plan.preview}\n\n{done}"
    can_be_undone = plan.tier == "WRITE" and not (plan.is_undo or plan.is_empty)
    return done + f" To take it out: /counsel undo {plan.item.id}" * can_be_undone
