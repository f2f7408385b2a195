"""Which of a suggestion's remedies `counsel do` is to apply."""

from dataclasses import replace

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.remedies import applied
from counsel.remedies.everywhere import widened
from counsel.remedies.plan import Plan, plan_for
from counsel.remedies.share.retirement import is_personal
from counsel.store.connection import Store


def next_plan(
    db: Store,
    settings: Settings,
    item: Suggestion,
    *,
    team: bool = False,
    stronger: bool = False,
    everywhere: bool = False,
) -> Plan:
    """For the remedy that is up or, once that is in place, a milder one that was passed over."""

    def plan_at(step: int) -> Plan:
        chosen = item if stronger else replace(item, step=step)
        is_wide = everywhere or any(item.remedies[s].is_everywhere for s in item.rivals(step))
        if item.project and is_wide and step < len(item.remedies):
            chosen = widened(db, chosen, step, team=team)
        return plan_for(db, settings, chosen, team=team, stronger=stronger)

    if stronger:
        return plan_at(item.step + 1)
    is_by_hand = any(mark.step == item.step for mark in applied.by_hand(db, item.id))
    if item.milder and (is_by_hand or item.remedy.tier == "RUN" or plan_at(item.step).is_empty):
        try:
            return plan_at(item.fix.skipped[0])
        except CounselError as error:
            hint = f"If you have made the milder fix yourself: counsel ledger done {item.id}"
            raise CounselError(error.message, f"{error.hint}\n{hint}".strip()) from error
    personal = [w.step for w in applied.writes(db, item.id) if team and is_personal(w)]
    if personal and item.step not in personal:  # The stronger one is the team's already.
        return plan_at(max(personal))
    if is_by_hand:
        raise CounselError(
            f"You marked #{item.id} as done on {clock.day(item.fix.by_hand)}.",
            f"If it is not done after all: counsel ledger done {item.id} --undo",
        )
    return plan_at(item.step)
