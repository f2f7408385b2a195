"""What the pet does with the store. Any of it can wait, so none of it runs on the GUI thread."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass

from counsel.advice import applying, decisions, fixes_by_hand, ledger
from counsel.advice.mood import MoodState, current_state
from counsel.advice.phrases import goes_stronger
from counsel.core.settings import load_settings
from counsel.core.suggestions import Suggestion
from counsel.remedies.apply import audited_plan, note_preview
from counsel.remedies.plan import Plan
from counsel.store.connection import Store
from counsel.sweep.pipeline import LAST_ERROR

_ANNOUNCED = "pet_announced"


@dataclass(frozen=True, slots=True)
class PanelState:
    state: MoodState
    items: list[Suggestion]
    new: set[int]
    judge_error: str


def look(db: Store, shown: Collection[int]) -> PanelState:
    """Verdicts, then what awaits a decision or its fix. What is `shown` stays, in any status."""
    ledger.review_if_asked(db, settings := load_settings())
    adopted = ledger.unread(db, "adopted")
    new = {item.id for item in adopted + _to_announce(db)}
    failed = [ledger.find(db, item.id) for item in ledger.failing(db)]
    items = {item.id: item for item in adopted + failed + ledger.pending(db)}
    for item in ledger.every(db):
        is_open = item.fix.state in ("not applied", "missing") or item.fix.handed_over
        if item.id in shown or (item.status == "accepted" and is_open) or item.caution:
            items.setdefault(item.id, item)
    return PanelState(current_state(db, settings), list(items.values()), new, db.get(LAST_ERROR))


def next_announcement(db: Store) -> Suggestion | None:
    """News that was never announced. It is noted first, so a crash cannot repeat it."""
    announced = json.loads(db.get(_ANNOUNCED, "[]"))
    waiting = [item for item in _to_announce(db) if _news_of(item) not in announced]
    if item := max(waiting, key=lambda item: item.score, default=None):
        db.put(_ANNOUNCED, json.dumps([*announced, _news_of(item)]))
    return item


def _to_announce(db: Store) -> list[Suggestion]:
    return ledger.unread(db, "pending") + ledger.unread(db, "lapsed")


def _news_of(item: Suggestion) -> int | str:
    """Each of its remedies can lapse once."""
    return f"{item.id} lapsed at {item.step}" if item.has_failed else item.id


def decide(db: Store, number: int, decision: str) -> Suggestion:
    if decision == "done":
        return fixes_by_hand.record(db, number)
    if decision == "not done":
        return fixes_by_hand.take_back(db, number)
    return decisions.decide(db, number, decision)


def dry_run(db: Store, number: int) -> Plan:
    item = ledger.find(db, number)
    plan = audited_plan(db, load_settings(), item, stronger=goes_stronger(item))
    note_preview(db, plan)
    return plan


def confirm(db: Store, plan: Plan, copy: Callable[[str], None]) -> str:
    """Carry out the very plan that was shown."""
    return applying.apply(db, load_settings(), plan, lambda: True, copy=copy, attended=False) or ""
