"""Putting an audit's fixes into the ledger, one at a time, as the person comes to them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from counsel.advice.gathering import facts_in
from counsel.advice.ledger import every, publish
from counsel.advice.suggesting import probe_of_calls
from counsel.audit.inspection import Inspection
from counsel.audit.marks import Audit, Mark
from counsel.core.clock import Window
from counsel.core.errors import CounselError
from counsel.core.suggestions import UNDECIDED, Probe, Suggestion
from counsel.detect.leads import Tally, occurrence_of
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.registry import remedy_from
from counsel.setup.project import Setup
from counsel.store import ledger
from counsel.store.connection import Store

# It is kept withdrawn until it is accepted, so that no report or status line brings it up.
ONLY_ON_REQUEST = "only counsel rules --fix offers it"


def offers(
    db: Store, audit: Callable[[], Audit], project: str, window: Window, tell: Callable[[str], None]
) -> Iterator[Suggestion]:
    """What has been dismissed or applied is left out. `tell` hears why a fix is not offered."""
    offered, seen, marks = set(), set(), list(audit().marks)
    while marks:
        mark = marks.pop(0)
        if (
            not (mark.suggestion or mark.remedy)
            or (mark.place, mark.title, mark.suggestion) in seen
        ):
            continue
        seen.add((mark.place, mark.title, mark.suggestion))
        try:
            facts = facts_in(db, Setup(db, project), window)  # The last fix may have changed it.
            item = (
                ledger.existing(db, mark.suggestion) if mark.suggestion else _entered(facts, mark)
            )
        except CounselError as error:
            tell(f"No fix is offered for {mark.place}: {error.message}.\n")
            continue
        if _is_due(item, mark) and item.id not in offered:
            offered.add(item.id)
            yield item
            is_made = ledger.existing(db, item.id).fix.state == "applied"
            if marks and is_made and item.remedy.kind in ("edit", "move"):
                marks = list(audit().marks)  # The others quote lines that may now read otherwise.


def noted_in(marks: list[Mark], seen: Inspection) -> list[Mark]:
    """Give each mark what has become of its fix, by the same tests as `offers` makes."""
    items = {item.id: item for item in every(seen.db)}
    facts = facts_in(seen.db, seen.setup, seen.window)
    for mark in (mark for mark in marks if mark.suggestion or mark.remedy):
        try:
            item = items[mark.suggestion] if mark.suggestion else _drafted(facts, mark)
        except CounselError:
            continue
        item = items.get(item.id, item)
        mark.can_fix = _is_due(item, mark) and (seen.setup.is_here or item.is_everywhere)
        if item.status != "withdrawn":
            is_dropped = item.status == "dismissed" and not item.applied
            mark.suggestion, mark.fix = item.id, "dismissed" if is_dropped else item.fix.state
            is_past = mark.status in ("harmful", "broken")
            # The evidence is the latest.
            is_back = any(each.at > item.fix.at for each in mark.evidence)
            mark.is_mended = is_past and item.applied and not (item.has_failed or is_back)
    return marks


def _is_due(item: Suggestion, mark: Mark) -> bool:
    # A hook that is still dead needs mending, whatever was done to its file before.
    is_unwritten = item.fix.state in ("not applied", "undone") or mark.status == "dead"
    return is_unwritten and item.status != "dismissed"


def accept(db: Store, item: Suggestion) -> None:
    with db.writing():
        if (kept := ledger.existing(db, item.id)).status in UNDECIDED:
            ledger.save(db, replace(kept, status="accepted", reason="", snoozed_until=0))
        publish(db)


def _entered(facts: Facts, mark: Mark) -> Suggestion:
    if (item := _drafted(facts, mark)).status == "withdrawn":
        ledger.save(facts.db, item, ONLY_ON_REQUEST)
    return item


def _drafted(facts: Facts, mark: Mark) -> Suggestion:
    """The suggestion for its remedy: one that was decided on, or else a new one."""
    remedy, project = remedy_from(mark.remedy), facts.setup.project
    probe, tally, tested = Probe(), Tally([]), None
    if isinstance(remedy, Guard | Hook):
        calls = facts.calls(remedy.matcher)
        tally = Tally(occurrence_of(call, facts.sessions[call.session]) for call in calls)
        if not calls:
            raise CounselError("a hook would not have caught these calls")
        probe = probe_of_calls(remedy.matcher, calls)
        tested = remedy.backtest(facts, tally)
    probe.leads = [mark.lead] if mark.lead else []
    offer = remedy.offer(tested)
    own = (item for item in ledger.suggestions(facts.db) if item.project == project)
    earlier = next((item for item in own if item.remedies[0].fields == offer.fields), None)
    if earlier and earlier.status not in UNDECIDED:
        return earlier
    # A setting's objections are about friction, and a dead hook needs none to be worth mending.
    if offer.kind != "setting" and (why := next(iter(remedy.objections(facts, tally)), "")):
        raise CounselError(why)
    return Suggestion(
        project,
        mark.title,
        [offer],
        probe,
        why=mark.summary,
        cause=mark.place,
        session_ids=tally.sessions,
        sessions=mark.sessions,
        of_sessions=len(facts.sessions),
        occurrences=mark.broken or mark.looks,
        days=tally.days,
        evidence=mark.evidence,
        agents=sorted({s.agent for s in facts.sessions.values()}) or facts.setup.agents[:1],
        id=earlier.id if earlier else 0,
        status="withdrawn",
        current=False,
        reason=ONLY_ON_REQUEST,
    )
