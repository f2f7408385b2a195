"""What a right-sizing or error-rate finding adds up to across its sessions."""

import json

from counsel.advice.findings import Finding
from counsel.store import usage
from counsel.store.connection import Store
from counsel.store.signals import Scope
from counsel.usage.model_sizes import LEAST_ERROR_RATE, LEAST_SAVING


def spending_facts(db: Store, scope: Scope, finding: Finding) -> dict[str, str]:
    """Nothing when it is too small to raise: its title needs these facts."""
    if finding.detector == "oversized":
        nanos = sum(int(json.loads(o.facts)["saving_nanos"]) for o in finding.occurrences)
        return {"saving": f"${nanos / 1e9:,.2f}"} if nanos >= LEAST_SAVING else {}
    if finding.detector not in ("tool_errors", "model_errors"):
        return {}
    by_model = finding.detector == "model_errors"
    calls, failures = usage.calls_in(db, scope, finding.subject, by_model)
    if not calls or failures < LEAST_ERROR_RATE * calls:
        return {}
    return {"rate": f"{failures:,} of {calls:,} ({failures / calls:.0%})"}
