"""One plan serves both the preview and the act."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from counsel.advice.backtest import tested
from counsel.advice.ledger import find
from counsel.advice.playbook import is_install_command
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import is_here
from counsel.core.settings import Settings
from counsel.core.suggestions import TAKEN, Remedy, Suggestion
from counsel.remedies.agent_hooks import TRUST_NOTE
from counsel.remedies.files import edits
from counsel.remedies.files.edits import AnyChange, Edit
from counsel.remedies.placement import Placement
from counsel.store import ledger
from counsel.store.connection import Store
from counsel.store.ledger import Attempt
from counsel.store.signals import Scope

Tier = Literal["COPY", "WRITE", "RUN"]


@dataclass
class Plan:
    item: Suggestion
    step: int
    tier: Tier
    undoes: Attempt | None = None
    changes: list[AnyChange] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    note: str = ""

    @property
    def remedy(self) -> Remedy:
        return self.item.remedies[self.step]

    @property
    def is_empty(self) -> bool:
        return self.tier == "WRITE" and not self.edits and not self.undoes

    @property
    def preview(self) -> str:
        """The exact diff, command or text."""
        if self.tier == "WRITE":
            return "\n".join(edit.diff for edit in self.edits)
        return shlex.join(self.remedy.argv) if self.tier == "RUN" else self.remedy.text


def plan_for(
    db: Store,
    settings: Settings,
    number: int,
    *,
    undo: bool = False,
    team: bool = False,
    stronger: bool = False,
) -> Plan:
    """Changes nothing but the audit, where a refusal is noted."""
    item = find(db, number)
    try:
        return _undo_plan(db, item) if undo else _plan(db, settings, item, team, stronger)
    except CounselError as error:
        verb = "undo" if undo else "apply"
        attempt = ledger.begin_attempt(db, number, verb, item.remedy.tier, item.step, b"[]")
        ledger.end_attempt(db, attempt, "refused", error.message)
        raise


def foreseen(db: Store, settings: Settings, item: Suggestion, *, stronger: bool = False) -> Plan:
    """What applying it would do, were it accepted. For reading only, so it is not audited."""
    return _plan(db, settings, replace(item, status="accepted"), False, stronger)


def _plan(db: Store, settings: Settings, item: Suggestion, team: bool, stronger: bool) -> Plan:
    if item.status not in TAKEN:
        verb = "reopen" if item.status == "dismissed" else "accept"
        message = f"Suggestion {item.id} is {item.status}, and only an accepted one is applied."
        raise CounselError(message, f"counsel-ledger {verb} {item.id}")
    if stronger and not item.stronger:
        raise CounselError(f"Suggestion {item.id} has no stronger remedy.")
    step = item.step + stronger
    plan = Plan(item, step, item.remedies[step].tier)
    if plan.tier == "RUN" and not is_install_command(plan.remedy.argv):
        raise CounselError("That command is not in the playbook.")
    if plan.tier != "WRITE":
        return plan
    if item.project and not is_here(item.project):
        plan.tier = "COPY"
        plan.note = (
            f"{shown(item.project)} is not on this machine, so this is for you to paste there."
        )
        return plan
    earlier = [attempt for attempt in applied(db, item.id) if attempt.step == step]
    if plan.remedy.kind == "correction" and earlier:  # The line that it corrects may be gone.
        plan.changes = _changes(earlier[-1])
        plan.edits = edits.edits_for(plan.changes, db.folder)
        return plan
    window = clock.last_days(settings.days)
    scope = Scope(item.project, item.agents, window.since, window.until)
    tested(db, scope, item, plan.remedy)
    if plan.remedy.kind == "guard" and plan.remedy.backtest and plan.remedy.backtest.good:
        raise CounselError(f"That guard is no longer safe: it {plan.remedy.backtest.summary}.")
    wanted = Placement(item, plan.remedy, team, db.folder).changes()
    if not wanted:
        plan.tier, plan.note = "COPY", "That agent has no personal file that counsel can write."
        return plan
    # What the user already had is not ours to take back later.
    held = _held(db)
    plan.changes = [c for c in wanted if c in held or edits.edits_for([c], db.folder)]
    plan.edits = edits.edits_for(plan.changes, db.folder)
    if "codex" in item.agents and plan.remedy.kind in ("guard", "stop_guard"):
        plan.note = TRUST_NOTE
    return plan


def _undo_plan(db: Store, item: Suggestion) -> Plan:
    if not (attempts := applied(db, item.id)):
        raise CounselError(f"counsel has written nothing for suggestion {item.id}.")
    last = attempts[-1]
    others = _held(db, but=last)
    changes = [change for change in reversed(_changes(last)) if change not in others]
    planned = edits.edits_for(changes, db.folder, undo=True)
    return Plan(item, min(last.step, len(item.remedies) - 1), "WRITE", last, changes, planned)


def applied(db: Store, number: int | None = None) -> list[Attempt]:
    """Writes that stand. One that was killed half way may have left something to undo."""
    writes = (a for a in ledger.attempts(db, number) if (a.verb, a.tier) == ("apply", "WRITE"))
    return [attempt for attempt in writes if attempt.result in ("done", "started")]


def _changes(attempt: Attempt) -> list[AnyChange]:
    return msgspec.json.decode(attempt.changes, type=list[AnyChange])


def _held(db: Store, but: Attempt | None = None) -> list[AnyChange]:
    """Changes that standing writes rely on. Some, such as a hook, serve several."""
    others = (a for a in applied(db) if not (but and same_write(a, but)))
    return [change for attempt in others for change in _changes(attempt)]


def same_write(one: Attempt, other: Attempt) -> bool:
    return (one.suggestion, one.changes) == (other.suggestion, other.changes)
