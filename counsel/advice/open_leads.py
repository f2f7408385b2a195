"""Naming the leads that no suggestion answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from counsel.advice import everywhere
from counsel.advice.lead_lists import OpenLead
from counsel.advice.proofs.phrases import code, said
from counsel.advice.proposals import Proposal
from counsel.advice.suggesting import quotes_of
from counsel.core.suggestions import EVERYWHERE, TAKEN, UNDECIDED, Suggestion
from counsel.detect.episodes import CHECK, EPISODE, Episode
from counsel.detect.leads import Lead
from counsel.detect.registry import meaning_of
from counsel.remedies.facts import Facts
from counsel.setup.rules import SetupRule
from counsel.store import judged_proposals, judging, ledger, record
from counsel.store.signals import TOPIC

_MOST = 60
_TROUBLES = {
    "failed": "fails",
    "denied": "is denied",
    "blocked": "is blocked by a hook",
    "rejected": "is refused by you",
    "empty": "passes with no test run",
    "flooded": "prints more than the agent can read",
}
# Where the judge's description of a kind would read badly.
_TOLD = dict.fromkeys(("unrun", "untried", "left_failing", "hook"), "{plain}") | {
    "repeat": "you keep typing {quoted}",
    "command": "`{plain}` fails, with various errors",
    "hunt": "in session after session, the agent {plain}",
    "excuse": "the agent waves failing checks off. Its excuse: {plain}",
    "clean_up": "the agent keeps undoing a side effect: it {plain}",
    "astray": "paths are not found, because an earlier `cd` left the shell in a subfolder",
    "sandbox": "Codex's sandbox stops calls",
}


def open_leads(
    facts: Facts, leads: Sequence[Lead], passed: Sequence[Proposal]
) -> Iterator[OpenLead]:
    """Each event is counted once. Using a command, or typing a word or two, is no friction."""
    db, project = facts.db, facts.setup.project
    decided = [
        s.probe
        for s in ledger.suggestions(db)
        if s.project == project and s.status not in UNDECIDED
    ]
    decided += [item.probe for item in everywhere.preferences(db, project)]
    if project == EVERYWHERE:  # What recurs in one project is named there.
        leads = everywhere.loose(leads)
    taken = {event for each in (*decided, *(p.probe for p in passed)) for event in each.events}
    answered = {key for proposal in passed for key in proposal.closes}
    answered |= {k for s in ledger.suggestions(db) if _is_fixed(s, project) for k in s.probe.leads}
    refused = {
        k: d.reason for _, d in judged_proposals.every(db, project) for k in d.closes if d.reason
    }
    due = (lead for lead in leads if lead.needs_a_judge and lead.key not in answered)
    for lead in [lead for lead in due if not _is_ordinary(lead)][:_MOST]:
        if 2 * len(lead.events & taken) < len(lead.events):
            taken |= lead.events
            latest = list({o.session: o.event for o in lead.occurrences}.values())[-3:]
            quotes = quotes_of(list(record.events_by_id(db, latest).values()))
            if lead.kind == "not loaded":  # Its events only show in which sessions it held.
                quotes = [replace(quotes[0], quote=f"{lead.subject.strip()} was not loaded")]
            reason = refused.get(lead.key) or judged_proposals.why_dropped(db, project, lead.key)
            counts = len(lead.sessions), len(lead.occurrences)
            yield OpenLead(project, _about(lead, facts), *counts, quotes, lead.burden, reason)


def _is_fixed(item: Suggestion, project: str) -> bool:
    """What goes on in spite of a fix is for its verdict to tell."""
    return item.project == project and item.status in TAKEN


def _is_ordinary(lead: Lead) -> bool:
    return lead.kind == "started" or (lead.kind == "repeat" and len(lead.subject.encode()) < 25)


def _about(lead: Lead, facts: Facts) -> str:
    if lead.kind == TOPIC:
        return next((t.title for t in judging.topics(facts.db) if str(t.id) == lead.subject), "")
    if lead.kind in (EPISODE, CHECK):
        episodes = [episode for _, episode in lead.facts(Episode)]
        (form, _), *others = Counter(episode.form for episode in episodes).most_common()
        last = next(episode for episode in reversed(episodes) if episode.form == form)
        also = (
            f" (as do {len(others)} other calls)"
            if others[1:]
            else " (as does another call)" * bool(others)
        )
        error = f": {said(last.error)}" if last.error and last.trouble != "rejected" else ""
        return f"{code(form)} {_TROUBLES.get(last.trouble, 'fails')}{also}{error}"
    subject = lead.detail.text if isinstance(lead.detail, SetupRule) else lead.subject.strip()
    about = _TOLD.get(lead.kind) or f"{meaning_of(lead).partition('; ')[0]}: {{quoted}}"
    about = about.format(plain=subject, quoted=said(subject))
    return f"{about[:1].upper()}{about[1:]}"
