"""Faults of the setup whose fix is plain."""

from collections.abc import Sequence

from counsel.advice.proofs.failures import cite
from counsel.advice.proofs.phrases import code, share
from counsel.advice.proposals import Proposal
from counsel.core.text import count, one_line
from counsel.detect.leads import Lead
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.kinds.setting import Option, Setting
from counsel.remedies.known import Known
from counsel.remedies.remedy import Remedy
from counsel.setup.faults import Fault
from counsel.setup.rules import Rule


def _faults(lead: Lead) -> list[Fault]:
    assert isinstance(lead.detail, list)
    return lead.detail


def gone_path(lead: Lead, known: Known, _leads: Sequence[Lead]) -> Proposal | None:
    (fault,) = _faults(lead)
    if not fault.now or not (file := known.setup.file(fault.file)):
        return None
    lines = (line for line in file.text.split("\n") if f"`{fault.subject}" in line)
    edits = (
        Replacement(file.name, line, line.replace(f"`{fault.subject}", f"`{fault.now}"))
        for line in lines
    )
    title = (
        f"{file.name} names {code(fault.subject)}, which is gone, and the agent looks for it in "
        f"{share(lead, known)}."
    )
    return Proposal(title, f"It was moved to {code(fault.now)}.", [Edit(tuple(edits))], [lead], 2.0)


def dead_hook(lead: Lead, known: Known, _leads: Sequence[Lead]) -> Proposal | None:
    faults = _faults(lead)
    if not (file := known.setup.file(lead.subject)) or file.logged:
        return None
    title = (
        f"{count(len(faults), 'hook')} in {file.name} can never fire, and calls meant for "
        f"{'them' if faults[1:] else 'it'} went by in {share(lead, known)}."
    )
    why = f"A matcher sees only the tool's name, so {code(faults[0].subject)} matches nothing."
    return Proposal(title, why, [Setting((Option("hook_matchers", file.name),))], [lead])


def broken_rule(lead: Lead, known: Known, _leads: Sequence[Lead]) -> Proposal | None:
    rule = lead.detail
    assert isinstance(rule, Rule)
    if (remedy := enforcement_of(rule)) is None:
        return None
    title = f"The agent breaks one of your rules in {share(lead, known)}."
    return Proposal(title, "", [remedy], [lead], 1.5, cause=f"It goes against {cite(rule, known)}")


def enforcement_of(rule: Rule) -> Remedy | None:
    if (breach := rule.breach) is None:
        return None
    if breach.needs:
        return Hook("before_stop", breach.needs)
    text = f"This project's instructions say: {one_line(rule.meaning, 300)}"
    return Guard(text, "".join(breach.commands[:1]), breach.unless, breach.path)
