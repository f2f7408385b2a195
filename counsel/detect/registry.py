"""Every family of leads. A new one is a file, and a line here."""

from collections.abc import Iterator

from counsel.detect import (
    broken_rules,
    clean_ups,
    consent,
    episodes,
    excuses,
    hook_feedback,
    left_failing,
    pastes,
    repeated_searches,
    repeats,
    risks,
    setup_faults,
    topics,
    unrun_checks,
    untried,
)
from counsel.detect.leads import History, Lead
from counsel.detect.signals import Signal, Transcript

FAMILIES = [
    episodes.FAMILY,
    excuses.FAMILY,
    repeats.FAMILY,
    clean_ups.FAMILY,
    setup_faults.FAMILY,
    broken_rules.FAMILY,
    topics.FAMILY,
    consent.FAMILY,
    risks.FAMILY,
    pastes.FAMILY,
    hook_feedback.FAMILY,
    untried.FAMILY,
    unrun_checks.FAMILY,
    left_failing.FAMILY,
    repeated_searches.FAMILY,
]


def signals_in(transcript: Transcript) -> Iterator[Signal]:
    for family in FAMILIES:
        yield from family.signals(transcript)


def leads_in(history: History) -> list[Lead]:
    """Every lead, whether or not it recurs yet, the most costly first."""
    found = [lead for family in FAMILIES for lead in family.leads(history) if lead.occurrences]
    return sorted(found, key=lambda lead: -lead.burden)


def meaning_of(lead: Lead) -> str:
    return next(family.kinds[lead.kind] for family in FAMILIES if lead.kind in family.kinds)
