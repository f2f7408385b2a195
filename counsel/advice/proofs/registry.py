"""Which kinds of lead can be proven. Any other is left to the judge."""

from collections.abc import Callable, Iterator, Sequence

from counsel.advice.proofs import chores, failures, preparation, safety, setup
from counsel.advice.proposals import Proposal
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts

Proof = Callable[[Lead, Facts, Sequence[Lead]], Proposal | None]
PROOFS: dict[str, Proof] = {
    "episode": failures.changed_command,
    "step": preparation.step_first,
    "astray": preparation.left_in_a_subfolder,
    "sandbox": preparation.sandbox,
    "repeat": chores.pasted_prompt,
    "attached": chores.attached_file,
    "pasted_output": chores.pasted_output,
    "approval": chores.approval,
    "gone": setup.gone_path,
    "dead hook": setup.dead_hook,
    "broken_rule": setup.broken_rule,
    "secret": safety.secret,
    "destruction": safety.destruction,
}


def proven(leads: Sequence[Lead], facts: Facts) -> Iterator[Proposal]:
    for lead in leads:
        proof = PROOFS.get(lead.kind) if lead.is_due else None
        if proof and (proposal := proof(lead, facts, leads)):
            yield proposal
