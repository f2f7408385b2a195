"""Putting proposals into the ledger. A suggestion's identity follows the events it rests on."""

from dataclasses import replace

from counsel.advice.proposals import Proposal, is_same, overlap
from counsel.advice.selection import Selection
from counsel.advice.suggesting import matcher_of, suggestion_for
from counsel.core import clock
from counsel.core.suggestions import EVERYWHERE, UNDECIDED, Offer, Status, Suggestion
from counsel.core.text import restates
from counsel.detect.leads import Tally
from counsel.detect.risks import keys_among
from counsel.remedies.facts import Facts
from counsel.store import judged_proposals, ledger, signals
from counsel.store.connection import Store

EXPIRY = 30 * clock.DAY
_COVERED = "#{} covers it, in every project"


def follow_projects(db: Store) -> None:
    """Clones are found to be one project, and projects are renamed. Advice goes with its logs."""
    for item in ledger.suggestions(db):
        now = signals.commonest_project(db, item.session_ids) if item.project else None
        if now and now != item.project:
            ledger.save(db, replace(item, project=now))
    for project, judged in judged_proposals.every(db):
        now = signals.commonest_project(db, judged.sessions) if project else None
        if now and now != project:
            judged_proposals.save(db, now, judged)


def reconcile(facts: Facts, selection: Selection) -> list[Suggestion]:
    """Bring the project's suggestions up to date. Returns those that are new, unsaved."""
    db, project = facts.db, facts.setup.project
    selection = _without_what_holds_everywhere(db, project, selection)
    every = [item for item in ledger.suggestions(db) if item.project in (project, EVERYWHERE)]
    own = [item for item in every if item.project == project]
    decided = [item for item in every if item.status not in UNDECIDED or item.source == "user"]
    pairs, new = _paired(selection.passed, own), []
    for place, proposal in enumerate(selection.passed):
        item = pairs.get(place)
        if item is not None and item in decided:
            _keep_up(db, item, proposal)
        elif any(_was_decided(proposal, other, is_new=item is None) for other in decided):
            pairs.pop(place, None)
        elif item is None:
            new.append(suggestion_for(proposal, facts))
        else:
            ledger.save(db, _refreshed(item, suggestion_for(proposal, facts)), "it happened again")
    raised = {item.id for item in pairs.values()}
    for item in own:
        if item.status == "pending" and item.id not in raised and item.source != "user":
            _not_raised(db, item, selection, facts)
    return new


def _without_what_holds_everywhere(db: Store, project: str, found: Selection) -> Selection:
    general = _applied_everywhere(db, project)
    left = Selection([], list(found.refused))
    for proposal in found.passed:
        if cover := next((item for item in general if _is_answered(proposal, item)), None):
            left.refused.append((proposal, _COVERED.format(cover.id)))
        else:
            left.passed.append(proposal)
    return left


def _applied_everywhere(db: Store, project: str) -> list[Suggestion]:
    """Fixes that reach this project from outside it."""
    items = (item for item in ledger.suggestions(db) if item.project != project)
    return [item for item in items if item.is_everywhere and item.applied]


def _is_answered(proposal: Proposal, item: Suggestion) -> bool:
    """One failure may need another cure in another project, but one request is one preference.
    If it goes on recurring there, it is news again."""
    if Tally(o for o in proposal.tally.occurrences if o.at > item.fix.at).recurs:
        return False
    is_one_request = proposal.is_of_turns and set(proposal.probe.leads) & set(item.probe.leads)
    return bool(is_one_request) or says_the_same(proposal.remedies[0].offer(), item)


def says_the_same(offer: Offer, item: Suggestion) -> bool:
    """As one of the remedies that this suggestion has for every project."""
    general = (each for each in item.remedies if each.is_everywhere or not item.project)
    return any(each.kind == offer.kind and restates(offer.text, each.text) for each in general)


def decision_on(proposal: Proposal, facts: Facts) -> str:
    """What the person made of advice that rests on the same events, if they decided."""
    if any(_is_answered(proposal, s) for s in _applied_everywhere(facts.db, facts.setup.project)):
        return "accepted"
    own = (
        s for s in ledger.suggestions(facts.db) if s.project in (facts.setup.project, EVERYWHERE)
    )
    decided = (item for item in own if item.status not in UNDECIDED)
    item = next((item for item in decided if _was_decided(proposal, item, is_new=True)), None)
    return "" if item is None else "dismissed" if item.status == "dismissed" else "accepted"


def _is_about(proposal: Proposal, item: Suggestion) -> bool:
    keys, known_keys = keys_among(proposal.probe.leads), keys_among(item.probe.leads)
    if keys and known_keys:  # One output can show an old key beside a new one.
        return bool(keys & known_keys)
    is_one_breach = item.probe.matcher and item.probe.matcher == matcher_of(proposal)
    return bool(is_one_breach) or is_same(proposal, item.probe)


def _paired(proposals: list[Proposal], items: list[Suggestion]) -> dict[int, Suggestion]:
    """Each proposal's own entry, by its place. No entry is given to two."""
    likely = [
        (item.title == proposal.title, item.status not in UNDECIDED, likeness, -item.id, place)
        for place, proposal in enumerate(proposals)
        for item in items
        if _is_about(proposal, item)
        for likeness in [overlap(proposal.probe.events, item.probe.events, of_both=True)]
    ]
    free = {item.id: item for item in items}
    pairs: dict[int, Suggestion] = {}
    for *_, number, place in sorted(likely, reverse=True):
        if place not in pairs and -number in free:
            pairs[place] = free.pop(-number)
    return pairs


def _was_decided(proposal: Proposal, item: Suggestion, *, is_new: bool) -> bool:
    if not is_new:  # It was already known to be a separate matter.
        return False
    share = overlap(proposal.probe.events, item.probe.events, of_both=False)
    is_covered = item.status == "dismissed" and share >= 0.5 and not proposal.once
    return is_covered or _is_about(proposal, item)


def _keep_up(db: Store, item: Suggestion, proposal: Proposal) -> None:
    """What was decided keeps its words and figures, and learns its leads' present names."""
    leads = list(dict.fromkeys([*item.probe.leads, *proposal.probe.leads]))
    is_followed = item.status == "dismissed" and not proposal.once
    events = proposal.probe.events if is_followed else item.probe.events
    if (leads, events) != (item.probe.leads, item.probe.events):
        ledger.save(db, replace(item, probe=replace(item.probe, leads=leads, events=events)))


def _refreshed(item: Suggestion, fresh: Suggestion) -> Suggestion:
    fresh = replace(fresh, id=item.id, snoozed_until=item.snoozed_until, fix=item.fix)
    fresh.verdict, fresh.trial = item.verdict, item.trial
    if item.fix.state != "not applied" or any(offer.is_reworded for offer in item.remedies):
        fresh.remedies, fresh.step = item.remedies, item.step
    return fresh


def _not_raised(db: Store, item: Suggestion, selection: Selection, facts: Facts) -> None:
    general = _applied_everywhere(db, item.project)
    reasons = [_COVERED.format(other.id) for other in general if says_the_same(item.remedy, other)]
    reasons += [why for proposal, why in selection.refused if _is_about(proposal, item)]
    reasons += ["another suggestion covers it" for p in selection.passed if _is_about(p, item)]
    # With all its evidence in view and nothing raised, a narrow window is not the reason.
    is_in_view = all(session in facts.sessions for session in item.session_ids)
    is_thin = not is_in_view and all("under" in reason for reason in reasons)
    if item.probe.leads and is_thin and not any(offer.is_reworded for offer in item.remedies):
        reopened = [change.at for change in ledger.history(db, item.id)[1:]]
        is_old = max([item.last_at, *reopened]) < clock.now() - EXPIRY
        status: Status = "expired" if is_old else "pending"
        ledger.save(db, replace(item, current=False, status=status), "no occurrence for 30 days")
    elif any(change.note == ledger.REOPENED for change in ledger.history(db, item.id)):
        ledger.save(db, replace(item, current=False))  # The person asked to see it.
    else:
        reason = reasons[0] if reasons else "the evidence does not bear it out"
        ledger.save(db, replace(item, current=False, status="withdrawn", reason=reason), reason)
