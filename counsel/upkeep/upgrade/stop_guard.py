"""0.1.0's stop guard. It was agreed to as one that only asks, so it cannot become a check."""

from counsel.core.guards import load_guards
from counsel.remedies.live.checks import owed_before_stopping
from counsel.remedies.live.payloads import caught

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.remedies.live.payloads import Payload


def ask(folder: str, payload: "Payload") -> "Payload | None":
    entries = load_guards(folder, "stop_guard")
    for entry, _, checkout in owed_before_stopping(folder, entries, payload):
        checkout.settle()
        return {"decision": "block", "reason": caught(folder, entry, "guard")}
    return None
