"""Which kinds of lead can be proven. Any other is left to the judge."""

from collections.abc import Callable, Collection, Iterator, Sequence

from counsel.advice.proofs import chores, failures, preparation, safety, setup
from counsel.advice.proposals import Proposal
from counsel.advice.verify import cannot_run
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.rule import Rule

Proof = Callable[[Lead, Facts, Sequence[Lead]], Proposal | None]
PROOFS: dict[str, Proof] = {
    "episode": failures.changed_command,
    "step": preparation.fresh_checkout,
    "astray": preparation.left_in_a_subfolder,
    "sandbox": preparation.sandbox,
    "pasted_output": chores.pasted_output,
    "approval": chores.approval,
    "gone": setup.gone_path,
    "dead hook": setup.dead_hook,
    "broken_rule": setup.broken_rule,
    "secret": safety.secret,
    "destruction": safety.destruction,
}


def proven(
    leads: Sequence[Lead], facts: Facts, only: Collection[str] | None = None
) -> Iterator[Proposal]:
    """`only` has the keys of the leads to prove. A proof may still draw on the others."""
    for lead in leads:
        is_wanted = lead.is_due and (only is None or lead.key in only)
        proof = PROOFS.get(lead.kind) if is_wanted else None
        if proof and (proposal := proof(lead, facts, leads)):
            first = proposal.remedies[0]
            if cannot_run(first, proposal.tally.agents) and (text := first.as_a_rule()):
                proposal.remedies[0] = Rule(text)
            yield proposal
