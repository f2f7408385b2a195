"""Fixes that were accepted, and that today's checks would not let through."""

from counsel.advice.verify import lasting_objections
from counsel.core.suggestions import REFUSED, TAKEN, Suggestion
from counsel.remedies import applied
from counsel.remedies.facts import Facts
from counsel.remedies.registry import remedy_from


def warning_for(item: Suggestion, facts: Facts) -> str:
    if not item.applied and item.status not in TAKEN:
        return ""
    writes = applied.writes(facts.db, item.id)
    for step in sorted({write.step for write in writes} or {item.step}):
        offer = item.remedies[min(step, len(item.remedies) - 1)]
        if item.source == "user" or offer.is_reworded:  # Their own words are theirs to judge.
            continue
        if harm := offer.objection or next(
            lasting_objections(remedy_from(offer.fields), facts), ""
        ):
            undo = f" Take it out: counsel do {item.id} --undo" if writes else ""
            return f"{REFUSED}: {harm}.{undo}"
    fault = next((write.fault for write in writes if write.fault), "")
    return fault and f"{fault} Have it written properly: counsel do {item.id}"
