"""How a session's calls bear on a rule."""

from collections.abc import Iterator, Sequence

from counsel.core.events import Event
from counsel.core.matching.matcher import Matcher
from counsel.detect.leads import Family, History, Lead, Transcript
from counsel.detect.signals import Signal
from counsel.setup.rules import Rule

BROKEN_RULE = "broken_rule"


def tested_by(rule: Rule, events: Sequence[Event], root: str) -> Iterator[tuple[Event, bool]]:
    """Each call to which the rule applied, and whether the agent kept it."""
    calls = [e for e in events if e.kind == "call" and e.outcome not in ("cancelled", "blocked")]
    breach = rule.breach
    if breach and breach.needs:
        yield from breach.replay((call for call in calls if call.outcome == "ok"), root)
        return
    prescribed = Matcher(commands=[rule.probe.prescribes] if rule.probe else [])
    for call in calls:
        if breach and breach.matches(call, root):
            yield call, False
        elif prescribed.matches(call, root):
            yield call, True


def signals(transcript: Transcript) -> Iterator[Signal]:
    for rule in transcript.rules:
        for call, kept in tested_by(rule, transcript.events, transcript.session.root):
            if not kept and call.at >= rule.since:
                yield Signal(BROKEN_RULE, rule.key, call, [call])


def leads(history: History) -> Iterator[Lead]:
    for lead in history.by_subject(BROKEN_RULE):
        own = (
            r for r in history.setup.rules if r.key == lead.subject and r.is_read_by(lead.agents)
        )
        if rule := next(own, None):
            yield Lead(BROKEN_RULE, rule.key, lead.occurrences, rule)


FAMILY = Family(leads, {BROKEN_RULE: "calls that go against a rule in force"}, signals)
