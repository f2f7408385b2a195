"""What the pet does with the store. Any of it can wait, so none of it runs on the GUI thread."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass

from counsel.advice import ledger
from counsel.advice.mood import State, current_state
from counsel.core.settings import load_settings
from counsel.core.suggestions import Suggestion
from counsel.remedies.apply import audited_plan, carry_out, note_preview
from counsel.remedies.plan import Plan
from counsel.store.connection import Store
from counsel.sweep.pipeline import LAST_ERROR

_ANNOUNCED = "pet_announced"


@dataclass(frozen=True, slots=True)
class View:
    state: State
    items: list[Suggestion]
    new: set[int]
    judge_error: str


def look(db: Store, shown: Collection[int]) -> View:
    """Good news, then what awaits a decision or its fix. What is `shown` stays, in any status."""
    ledger.check_after_upgrade(db, settings := load_settings())
    adopted = ledger.unread(db, "adopted")
    new = {item.id for item in adopted + ledger.unread(db, "pending")}
    items = {item.id: item for item in adopted + ledger.pending(db)}
    for item in ledger.every(db):
        is_to_do = item.status == "accepted" and item.fix.state in ("not applied", "missing")
        if item.id in shown or is_to_do or item.caution:
            items.setdefault(item.id, item)
    return View(current_state(db, settings), list(items.values()), new, db.get(LAST_ERROR))


def next_announcement(db: Store) -> Suggestion | None:
    """A new suggestion that was never announced. It is noted first, so a crash cannot repeat it."""
    announced = json.loads(db.get(_ANNOUNCED, "[]"))
    waiting = [item for item in ledger.unread(db, "pending") if item.id not in announced]
    if item := max(waiting, key=lambda item: item.score, default=None):
        db.put(_ANNOUNCED, json.dumps([*announced, item.id]))
    return item


def dry_run(db: Store, number: int) -> Plan:
    plan = audited_plan(db, load_settings(), ledger.find(db, number))
    note_preview(db, plan)
    return plan


def confirm(db: Store, plan: Plan, copy: Callable[[str], None]) -> str:
    """Carry out the very plan that was shown."""
    return carry_out(db, load_settings(), plan, lambda: True, copy=copy, attended=False) or ""
