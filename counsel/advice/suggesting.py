"""From a verified proposal to a suggestion: the store's figures and quotes, and each backtest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from counsel.advice.proposals import Proposal
from counsel.advice.verify import objections_to_remedy
from counsel.core import clock
from counsel.core.events import Event
from counsel.core.matching.commands import main_step
from counsel.core.matching.matcher import Matcher
from counsel.core.sampling import evenly
from counsel.core.suggestions import Evidence, Per, Probe, Suggestion
from counsel.remedies.facts import Facts
from counsel.remedies.quotes import cited, last_question, pointed
from counsel.setup.rules import SetupRule
from counsel.store import record
from counsel.store.signals import TOPIC

_MOST_QUOTES = 6
_MOST_PROBED = 500
_BARE_ANSWER = 12  # characters


def suggestion_for(proposal: Proposal, facts: Facts) -> Suggestion:
    tally, (first, *stronger) = proposal.tally, proposal.remedies
    sound = [r for r in stronger if not objections_to_remedy(r, tally, facts, proposal.source)]
    events = record.events_by_id(facts.db, proposal.probe.events)
    per, about = _opportunity(proposal, list(events.values()))
    subject = " ".join([proposal.title, *matcher_of(proposal).get("commands", ())])
    return Suggestion(
        facts.setup.project,
        proposal.title,
        [remedy.offer(remedy.backtest(facts, tally)) for remedy in (first, *sound)],
        Probe(proposal.probe.leads, proposal.probe.events, matcher_of(proposal), per, about),
        proposal.source,
        why=proposal.why,
        cause=proposal.cause,
        cause_rule=proposal.cause_rule,
        session_ids=tally.sessions,
        sessions=len(tally.sessions),
        of_sessions=sum(session.agent in tally.agents for session in facts.sessions.values()),
        occurrences=len(tally.occurrences),
        # Of a hook's failures and warnings, only the first in a session is recorded.
        are_more=any(e.kind == "hook" and e.outcome != "blocked" for e in events.values()),
        days=tally.days,
        last_at=tally.occurrences[-1].at if tally.occurrences else clock.now(),
        cost=tally.cost,
        stake=proposal.stake,
        score=proposal.score,
        evidence=_chosen(proposal, facts)
        or [
            _in_context(event, subject, facts)
            for event in _spread([events[e] for e in proposal.probe.events if e in events])
        ],
        agents=tally.agents,
    )


def _chosen(proposal: Proposal, facts: Facts) -> list[Evidence]:
    """The judge points at words, and they are shown only if the record has them."""
    events, chosen = record.events_by_id(facts.db, (event for event, _ in proposal.quotes)), []
    for number, words in proposal.quotes:
        if (event := events.get(number)) and (session := facts.sessions.get(event.session)):
            evidence = _in_context(event, words, facts)
            if words not in evidence.quote or (
                event.kind != "call" and len(event.text) > _BARE_ANSWER
            ):
                evidence = replace(evidence, quote=pointed(event, session.root, words))
            chosen.append(evidence)
    return sorted(chosen, key=lambda evidence: -evidence.at)


def matcher_of(proposal: Proposal) -> dict[str, Any]:
    """A broken rule is known by what it forbids, which outlasts its wording."""
    rules = (lead.detail for lead in proposal.leads if isinstance(lead.detail, SetupRule))
    breaches = (rule.breach.as_json() for rule in rules if rule.breach)
    return proposal.matcher or next(breaches, {})


def probe_of_calls(matcher: Matcher, calls: Sequence[Event]) -> Probe:
    """For a suggestion that rests on calls which a matcher caught, and on no lead."""
    events = [call.id for call in calls][-_MOST_PROBED:]
    return Probe([], events, matcher.as_json(), "command", about_of(matcher))


def quotes_of(events: list[Event]) -> list[Evidence]:
    return [cited(event) for event in _spread(events)]


def _spread(events: list[Event]) -> list[Event]:
    """One for each session, from the newest to the oldest."""
    # A session's first occurrence stands alone better than those that follow from it.
    latest = list({event.session: event for event in reversed(events)}.values())
    return evenly(latest, _MOST_QUOTES)


def _in_context(event: Event, subject: str, facts: Facts) -> Evidence:
    """A bare "yes" tells nothing without the question that it answers."""
    session = facts.sessions.get(event.session)
    evidence = cited(event, session.root if session else "", subject)
    if event.kind != "prompt" or len(event.text) > _BARE_ANSWER:
        return evidence
    before = record.events_by_id(facts.db, [event.id - 1]).get(event.id - 1)
    if not before or (before.session, before.kind, before.actor) != (event.session, "reply", ""):
        return evidence
    if not (question := last_question(before)):
        return evidence
    return replace(evidence, quote=f"“{question}” → {evidence.quote}")


def about_of(breach: Matcher) -> str:
    """A word that a command has whether or not it keeps the rule, as `push` for a forced one."""
    words = [word for word in "".join(breach.commands[:1]).split() if word[0] != "-"]
    if breach.unless:
        return next((word for word in reversed(words) if word in breach.unless), "")
    has_flags = " -" in "".join(breach.commands[:1])
    return words[-1] if breach.needs or has_flags else words[0] if words[1:] else ""


def _opportunity(proposal: Proposal, events: list[Event]) -> tuple[Per, str]:
    """What could have gone wrong in the same way, whether or not the fix is followed."""
    if proposal.is_of_turns:
        is_judged = any(lead.kind == TOPIC for lead in proposal.leads) or not proposal.leads
        return "judged turn" if is_judged else "turn", ""
    if (commands := matcher_of(proposal)).get("needs"):
        return "command", about_of(Matcher(**commands))
    if 2 * sum(bool(event.command) for event in events) <= len(events):
        return "call", ""
    steps = filter(None, (main_step(event.command) for event in events))
    words = Counter(word for step in steps for word in dict.fromkeys(step.words[:3]))
    fix = proposal.remedies[0]
    right = getattr(proposal.remedies[-1], "instead", "") or fix.prose()
    shared = (
        w for w, times in words.items() if times == len(events) and w.isalpha() and w in right
    )
    return "command", next(reversed(list(shared)), "")
