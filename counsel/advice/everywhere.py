"""What is about the person or their machine, and so adds up across projects."""

from collections import Counter
from collections.abc import Iterable, Sequence

from counsel.advice.proposals import Proposal
from counsel.core.suggestions import EVERYWHERE, UNDECIDED, Suggestion
from counsel.detect.episodes import EPISODE
from counsel.detect.leads import Lead, Tally
from counsel.store import judging, ledger
from counsel.store.connection import Store
from counsel.store.signals import TOPIC

POOLED = (EPISODE, TOPIC)
_LEAST_ELSEWHERE = 2  # sessions, outside the project that has most


def across_projects(db: Store, leads: Sequence[Lead], *, apart: bool = True) -> list[Lead]:
    """The preferences, if they show in several projects. Of all else, what is loose.

    Projects are read side by side, so one preference can have a topic in each. With `apart`,
    those that are in one project are kept too, for a judge to join.
    """
    personal = {f"{TOPIC}:{topic.id}" for topic in judging.topics(db) if topic.is_personal}
    decided = [item for item in ledger.suggestions(db) if item.status not in UNDECIDED]
    own = [_undecided(lead, decided) for lead in leads if lead.key in personal]
    is_spread = apart and _is_spread(Tally(o for lead in own for o in lead.occurrences))
    whole = {lead.key: lead for lead in own if lead.occurrences and (is_spread or _is_spread(lead))}
    return [*whole.values(), *loose(lead for lead in leads if lead.key not in whole)]


def _undecided(lead: Lead, decided: list[Suggestion]) -> Lead:
    """Without the projects in which it was dismissed. Nothing, once each has had its answer."""
    status = {item.project: item.status for item in decided if lead.key in item.probe.leads}
    is_open = any(occurrence.project not in status for occurrence in lead.occurrences)
    return lead.only(lambda occurrence: is_open and status.get(occurrence.project) != "dismissed")


def _is_spread(tally: Tally) -> bool:
    sessions = Counter({o.session: o.project for o in tally.occurrences}.values())
    return sessions.total() - max(sessions.values(), default=0) >= _LEAST_ELSEWHERE


def loose(leads: Iterable[Lead]) -> list[Lead]:
    """Each without the projects in which it recurs by itself, if several are left."""
    pooled = []
    for lead in (lead for lead in leads if lead.kind in POOLED):
        projects = {occurrence.project for occurrence in lead.occurrences}
        thin = {
            project
            for project in (projects if len(projects) > 1 else ())
            if not Tally(o for o in lead.occurrences if o.project == project).recurs
        }
        if len(thin) > 1:
            kept = (o for o in lead.occurrences if o.project in thin)
            pooled.append(Lead(lead.kind, lead.subject, kept))
    return pooled


def preferences(db: Store, project: str) -> list[Suggestion]:
    """The suggestions for every project that make one of this project's own needless."""
    every = ledger.suggestions(db) if project != EVERYWHERE else []
    pooled = (s for s in every if s.project == EVERYWHERE and s.probe.per == "judged turn")
    return [item for item in pooled if item.status not in ("expired", "withdrawn")]


def answers(item: Suggestion, proposal: Proposal) -> bool:
    """One turn can show several things, so shared events count only with a like remedy."""
    events = proposal.tally.events
    is_alike = item.remedies[0].kind == proposal.remedies[0].offer().kind
    is_shared = is_alike and 2 * len(events.intersection(item.probe.events)) > len(events)
    return is_shared or not set(proposal.probe.leads).isdisjoint(item.probe.leads)
