"""Fixes that were accepted, and that today's checks would not let through."""

from counsel.advice.candidates import occurrences_of
from counsel.advice.verify import harms
from counsel.core.suggestions import REFUSED, TAKEN, Suggestion
from counsel.detect.leads import Tally
from counsel.remedies import standing
from counsel.remedies.known import Known
from counsel.remedies.registry import remedy_from


def warning_for(item: Suggestion, known: Known) -> str:
    if not item.applied and item.status not in TAKEN:
        return ""
    writes = standing.writes(known.db, item.id)
    tally = Tally(occurrences_of(item.probe, known))
    for step in sorted({write.step for write in writes} or {item.step}):
        offer = item.remedies[min(step, len(item.remedies) - 1)]
        if item.source == "user" or offer.is_reworded:  # Their own words are theirs to judge.
            continue
        if harm := next(harms(remedy_from(offer.fields), tally, known), ""):
            undo = f" Take it out: counsel do {item.id} --undo" if writes else ""
            return f"{REFUSED}: {harm}.{undo}"
    fault = standing.fault_in(standing.changes_of(writes))
    return fault and f"{fault} Have it written properly: counsel do {item.id}"
