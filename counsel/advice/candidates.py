"""A project's candidates: what is proven, what the judge diagnosed, and which of them stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from counsel.advice.proofs.registry import proven
from counsel.advice.proposals import Proposal, covers, leads_of
from counsel.advice.verify import objections_to
from counsel.core.matching.matcher import Matcher
from counsel.core.suggestions import Probe
from counsel.detect.leads import Lead, occurrence_of
from counsel.remedies.facts import Facts
from counsel.remedies.registry import remedy_from
from counsel.store import diagnoses, record
from counsel.store.diagnoses import Diagnosis
from counsel.store.signals import Occurrence

# For each project. A longer list would not be read.
_MOST_PROVEN = 10


@dataclass
class Candidates:
    standing: list[Proposal] = field(default_factory=list)  # the most costly first
    refused: list[tuple[Proposal, str]] = field(default_factory=list)  # each with why


def candidates_in(facts: Facts, leads: Sequence[Lead]) -> Candidates:
    db, project, found = facts.db, facts.setup.project, Candidates()
    for _, diagnosis in diagnoses.diagnoses(db, project):
        proposal = as_proposal(diagnosis, facts, leads)
        if reasons := objections_to(proposal, facts):
            found.refused.append((proposal, reasons[0]))
        else:
            found.standing.append(proposal)
    # A fix to the surroundings beats one that works round them, call by call.
    for proposal in sorted(
        proven(leads, facts), key=lambda p: (p.leads[0].kind == "episode", -p.score)
    ):
        if not proposal.once and any(covers(other, proposal) for other in found.standing):
            found.refused.append((proposal, "another suggestion covers it"))
        elif not proposal.once and diagnoses.is_vetoed(db, project, proposal.leads[0].key):
            found.refused.append((proposal, "the judge found that it would not help"))
        elif reasons := objections_to(proposal, facts):
            found.refused.append((proposal, reasons[0]))
        else:
            found.standing.append(proposal)
    found.standing.sort(key=lambda proposal: -proposal.score)
    habits = [each for each in found.standing if each.source == "proven" and not each.once]
    surplus = {id(proposal) for proposal in habits[_MOST_PROVEN:]}
    found.standing = [proposal for proposal in found.standing if id(proposal) not in surplus]
    return found


def as_proposal(diagnosis: Diagnosis, facts: Facts, leads: Sequence[Lead]) -> Proposal:
    probe = diagnosis.probe
    own = leads_of(probe, leads) if probe.leads else []
    return Proposal(
        diagnosis.title,
        diagnosis.why,
        [remedy_from(diagnosis.remedy)],
        own,
        diagnosis.weight,
        "judged",
        occurrences_of(probe, facts),
        probe.matcher,
        diagnosis=diagnosis.id,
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
    return found + [occurrence_of(event, facts.sessions[event.session], "cited") for event in cited]
