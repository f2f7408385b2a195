"""What is worth raising the first time that it happens."""

from collections.abc import Sequence

from counsel.advice.proofs.phrases import code
from counsel.advice.proposals import Proposal
from counsel.core.projects import project_name
from counsel.detect.leads import Lead
from counsel.detect.risks import Leak
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.repair import Repair
from counsel.remedies.kinds.setting import Option, Setting
from counsel.remedies.remedy import Remedy


def secret(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    leaks = [leak for _, leak in lead.facts(Leak)]
    text = (
        f"Revoke the `{leaks[0].kind}` in the evidence and issue a new one. counsel has redacted "
        "its own copy, but the agent's log still holds it in plain text."
    )
    remedies: list[Remedy] = [Repair(text)]
    names = (project_name(leak.file) for leak in leaks)
    if name := next((name for name in names if name.startswith(".env")), ""):
        remedies.append(Setting((Option("deny_read", name),)))
    title = f"A credential ({leaks[0].kind}) was exposed in a session."
    return Proposal(title, "", remedies, [lead], 40.0, stake="whatever that credential can reach")


def destruction(lead: Lead, facts: Facts, _leads: Sequence[Lead]) -> Proposal | None:
    title = f"{code(lead.subject)} threw away work that then had to be recovered."
    remedy = Setting((Option("ask", lead.subject),))
    return Proposal(title, "", [remedy], [lead], 8.0, stake="work that was thrown away")
