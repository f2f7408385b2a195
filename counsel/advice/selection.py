"""Choosing a project's advice from its proposals, the proven and the judge's alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from counsel.advice import everywhere
from counsel.advice.proofs.registry import proven
from counsel.advice.proposals import Proposal, covers, leads_of
from counsel.advice.verify import objections_to
from counsel.core.events import Event, Session, key_of
from counsel.core.matching.matcher import Matcher
from counsel.core.suggestions import Probe
from counsel.detect.leads import Lead, in_calls, occurrence_of
from counsel.remedies.facts import Facts
from counsel.remedies.registry import remedy_from
from counsel.store import judged_proposals, record
from counsel.store.judged_proposals import JudgedProposal
from counsel.store.signals import Occurrence

# For each project. A longer list would not be read.
_MOST_PROVEN = 10


@dataclass
class Selection:
    passed: list[Proposal] = field(default_factory=list)  # the most costly first
    refused: list[tuple[Proposal, str]] = field(default_factory=list)  # each with why


def select(facts: Facts, leads: Sequence[Lead]) -> Selection:
    db, project, found = facts.db, facts.setup.project, Selection()
    closed: set[str] = set()
    wider = everywhere.preferences(db, project)
    for judged in judged_proposals.advice(db, project):
        if not judged.is_shown and judged.stage != "refused":
            continue
        proposal, closed = as_proposal(judged, facts, leads), closed | set(judged.closes)
        if reasons := [judged.reason] if judged.reason else objections_to(proposal, facts):
            found.refused.append((proposal, reasons[0]))
        elif other := next((item for item in wider if everywhere.answers(item, proposal)), None):
            found.refused.append((proposal, f"#{other.id} covers it, for every project"))
        elif twin := next((each for each in found.passed if _are_one(each, proposal)), None):
            found.passed.remove(twin)
            found.passed.append(_joined(twin, proposal))
        else:
            found.passed.append(proposal)
    # A fix to the surroundings beats one that works round them, call by call.
    for proposal in sorted(
        proven(leads, facts), key=lambda p: (p.leads[0].kind == "episode", -p.score)
    ):
        key = proposal.leads[0].key
        if not proposal.once and any(covers(o, proposal) or key in o.closes for o in found.passed):
            found.refused.append((proposal, "another suggestion covers it"))
        elif not proposal.once and (
            key in closed or judged_proposals.why_dropped(db, project, key)
        ):
            found.refused.append((proposal, "the judge found that it would not help"))
        elif reasons := objections_to(proposal, facts):
            found.refused.append((proposal, reasons[0]))
        else:
            found.passed.append(proposal)
    found.passed.sort(key=lambda proposal: -proposal.score)
    habits = [each for each in found.passed if each.source == "proven" and not each.once]
    surplus = {id(proposal) for proposal in habits[_MOST_PROVEN:]}
    found.passed = [proposal for proposal in found.passed if id(proposal) not in surplus]
    return found


def _are_one(one: Proposal, other: Proposal) -> bool:
    """Two judges see different sessions, and neither is shown what the other has written."""
    if one.judge == other.judge or not (one.judge and other.judge):
        return False
    is_same_request = one.asks_for and one.asks_for == other.asks_for
    return bool(
        covers(one, other)
        or (is_same_request and one.is_of_turns and other.is_of_turns)
        or one.remedies[0].offer().fields == other.remedies[0].offer().fields
    )


def _joined(one: Proposal, other: Proposal) -> Proposal:
    first, second = sorted((one, other), key=lambda proposal: -proposal.score)
    return replace(
        first,
        judge="",  # It is joined with no third.
        leads=[*first.leads, *second.leads],
        more=[*first.more, *second.more],
        closes=[*first.closes, *second.closes],
        quotes=[*first.quotes[:2], *second.quotes[:1], *first.quotes[2:]],
    )


def as_proposal(judged: JudgedProposal, facts: Facts, leads: Sequence[Lead]) -> Proposal:
    """It counts the instances that the judge chose, and what has plainly been the same since."""
    probe, since = judged.probe, judged.at
    cited = set(probe.events)

    def instances_in(lead: Lead) -> Lead:
        is_followed = not since or lead.key in judged.follows
        return lead.only(lambda o: o.event in cited or (is_followed and o.at > since))

    # A lead knows what the whole detour cost, and an event alone does not.
    every = (o for lead in reversed(leads) for o in lead.occurrences)
    costed = {o.event: o for o in every if o.event in cited and in_calls(o)}
    found = (o for o in occurrences_of(probe, facts) if o.event in cited or o.at > since)
    places = [(name, facts.line_with(name, words), words) for name, words in judged.lines]
    lines = [f'{name} line {line}: "{words}"' for name, line, words in places if line]
    return Proposal(
        judged.title,
        judged.why,
        [remedy_from(judged.remedy)],
        [instances_in(lead) for lead in leads_of(probe, leads)] if probe.leads else [],
        judged.weight,
        "judged",
        [costed.get(o.event, o) for o in found],
        probe.matcher,
        cause=" ".join([judged.why, *lines]) if lines else "",
        judge=judged.judge,
        judged_at=since,
        asks_for=judged.asks_for,
        closes=judged.closes,
        quotes=judged.quotes,
        file=f"file:{key_of(repr(judged.lines[0])):x}" if lines and not cited else "",
        agents=sorted({session.agent for session in facts.sessions.values()}),
    )


def occurrences_of(probe: Probe, facts: Facts) -> list[Occurrence]:
    """What its matcher finds in the window, and those of its own events that lie there."""
    calls = facts.calls(Matcher(**probe.matcher)) if probe.matcher else []
    calls = [call for call in calls if call.outcome != "blocked"]  # A guard's catch is no failure.
    cited = [
        event
        for event in record.events_by_id(facts.db, probe.events).values()
        if event.session in facts.sessions and facts.scope.since <= event.at <= facts.scope.until
    ]
    found = [occurrence_of(call, facts.sessions[call.session]) for call in calls]
    return found + [_cited(event, facts.sessions[event.session]) for event in cited]


def _cited(event: Event, session: Session) -> Occurrence:
    """A reply is evidence and no cost."""
    is_typed = event.is_turn or event.kind == "shell"
    return occurrence_of(event, session, "cited")._replace(turns=int(is_typed))
