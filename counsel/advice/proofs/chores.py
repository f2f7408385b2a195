"""What the person keeps doing by hand."""

from collections.abc import Sequence

from counsel.advice.proofs.phrases import code, share
from counsel.advice.proposals import Proposal
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.setting import Option, Setting


def pasted_output(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    title = f"You paste terminal output that counsel already has, in {share(lead, facts)}."
    text = (
        "Connect counsel's MCP server, as `counsel mcp --help` shows. Then say “see my last "
        "failed command”, and the agent fetches the whole output."
    )
    return Proposal(title, "", [Repair(text)], [lead], 2.0)


def approval(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    title = f"You approve {code(lead.subject)} by hand in {share(lead, facts)}."
    return Proposal(title, "", [Setting((Option("allow", lead.subject),))], [lead])
