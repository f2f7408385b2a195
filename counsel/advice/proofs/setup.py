"""Faults of the setup whose fix is plain."""

import re
from collections.abc import Sequence

from counsel.advice.enforcement import enforcement_of
from counsel.advice.proofs.failures import cite
from counsel.advice.proofs.phrases import code, share
from counsel.advice.proposals import Proposal
from counsel.core.text import count, one_line
from counsel.detect.broken_rules import tested_by
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.setting import Option, Setting
from counsel.setup.fault_finders import Fault
from counsel.setup.phrasing import plain_words
from counsel.setup.project import Setup
from counsel.setup.rules import RuleProbe, SetupRule

_LONGEST_QUOTE = 100


def _faults(lead: Lead) -> list[Fault]:
    assert isinstance(lead.detail, list)
    return lead.detail


def gone_path(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    (fault,) = _faults(lead)
    if not fault.now or not (remedy := renaming(facts.setup, fault)):
        return None
    title = (
        f"{fault.file} names {code(fault.subject)}, which is gone, and the agent looks for it in "
        f"{share(lead, facts)}."
    )
    return Proposal(title, f"It was moved to {code(fault.now)}.", [remedy], [lead], 2.0)


def renaming(setup: Setup, fault: Fault) -> Edit | None:
    """The new name, in each line that still has the old one as a whole word."""
    if not (file := setup.file(fault.file)):
        return None
    before = r"(?<=[/`])" if fault.kind == "gone skill" else r"(?:(?<![\w./-])|(?<=[\s`(]\./))"
    old = re.compile(rf"{before}{re.escape(fault.subject)}(?![\w-]|[.:]\w(?<!:\d))")
    rows, edits = file.text.split("\n"), []
    for place, row in enumerate(rows):
        if place + 1 in (fault.line, *fault.also_on) and old.search(row):
            # An edit has to quote text that stands only once.
            quotes = ("\n".join(rows[first : place + 1]) for first in range(place, -1, -1))
            quote = next((quote for quote in quotes if file.text.count(quote) == 1), row)
            new = quote.removesuffix(row) + old.sub(lambda _: fault.now, row)
            edits.append(Replacement(file.name, quote, new))
    return Edit(tuple(edits)) if edits else None


def dead_hook(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    faults = _faults(lead)
    if not (file := facts.setup.file(lead.subject)) or file.logged:
        return None
    title = (
        f"{count(len(faults), 'hook')} in {file.name} can never fire, and calls meant for "
        f"{'them' if faults[1:] else 'it'} went by in {share(lead, facts)}."
    )
    return Proposal(title, faults[0].why, [Setting((Option("hook_matchers", file.name),))], [lead])


def broken_rule(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    """Only where the owner would plainly want it enforced. `counsel rules --fix` has the rest."""
    rule = lead.detail
    assert isinstance(rule, SetupRule)
    remedy = None if rule.is_judged else enforcement_of(rule)
    if remedy is None or (isinstance(remedy, Hook) and _is_mostly_kept(rule, facts)):
        return None
    cause = f"It goes against {cite(rule, facts)}"
    return Proposal(title_of(rule, share(lead, facts)), "", [remedy], [lead], 1.5, cause=cause)


def _is_mostly_kept(rule: SetupRule, facts: Facts) -> bool:
    """A check that the agent seldom skips is not worth a wait at every commit."""
    sessions = [
        [kept for _, kept in tested_by(rule, events, session.root)]
        for session, events in facts.transcripts()
        if session.started >= rule.since and rule.is_read_by([session.agent])
    ]
    return 2 * sum(not all(kept) for kept in sessions) <= sum(map(bool, sessions))


def title_of(rule: SetupRule, sessions: str) -> str:
    words = plain_words(rule.text)
    if len(words) > _LONGEST_QUOTE:
        words = _gist(rule.probe or RuleProbe()) or words
    return (
        f"The agent breaks your rule “{one_line(words, _LONGEST_QUOTE).rstrip('.')}” in {sessions}."
    )


def _gist(probe: RuleProbe) -> str:
    if probe.needs:
        return f"Run {code(probe.needs)} before {' or '.join(map(code, probe.moments))}"
    if probe.paths:
        return f"Never edit {' or '.join(map(code, probe.paths))}"
    return f"Never run {' or '.join(map(code, probe.banned))}" if probe.banned else ""
