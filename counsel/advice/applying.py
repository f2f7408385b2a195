"""Applying a suggestion. The one yes that confirms its change accepts it too."""

from collections.abc import Callable

from counsel.advice import decisions, ledger
from counsel.core.settings import Settings
from counsel.core.suggestions import ACCEPTABLE
from counsel.remedies.apply import carry_out, note_preview
from counsel.remedies.plan import Plan
from counsel.store.connection import Store


def apply(
    db: Store,
    settings: Settings,
    plan: Plan,
    consent: Callable[[], bool],
    *,
    copy: Callable[[str], None] | None = None,
    attended: bool = True,
) -> str | None:
    """Says what was done, or None after a no, which leaves the suggestion as it was."""
    if plan.is_empty:
        _accept(db, plan)
        note_preview(db, plan)
        return already(plan)

    def agreed() -> bool:
        if is_agreed := consent():
            _accept(db, plan)
        return is_agreed

    return carry_out(db, settings, plan, agreed, copy=copy, attended=attended)


def already(plan: Plan) -> str:
    """Why a plan is empty."""
    number = plan.item.id
    if plan.changes:
        return f"#{number} is already applied. counsel do {number} --undo takes it out."
    by_hand = f"If you have just put it there: {plan.item.done_command(plan.step)}"
    return f"#{number} is already in place, so there is nothing to write. {by_hand}"


def _accept(db: Store, plan: Plan) -> None:
    if not plan.is_undo and ledger.find(db, plan.item.id).status in ACCEPTABLE:
        decisions.decide(db, plan.item.id, "accept")
