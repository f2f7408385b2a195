"""Remedies that only tell the agent something: rules, hints and guards."""

import os

from counsel.core.guards import load_guards
from counsel.remedies.live.payloads import (
    calls_in,
    caught,
    checkout_of,
    context,
    denial,
    for_here,
    in_force,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.remedies.live.payloads import Payload


def rules(folder: str, payload: "Payload") -> "Payload | None":
    lines = [f"- {rule['message']}" for rule in in_force(folder, "rule", payload)]
    heading = ["The user's own standing rules for this project. Follow them:"]
    return context(payload, heading + lines) if lines else None


def guard(folder: str, payload: "Payload") -> "Payload | None":
    """Stop a guarded call. A guard never approves or rewrites one."""
    calls = calls_in(payload)
    likely = []
    for entry in load_guards(folder, "guard"):
        # A file from 0.1.0 has its command beside its message.
        given = entry.get("matcher") or {"commands": [entry["command"]], "unless": entry["unless"]}
        programs = [command.split()[0].rpartition("/")[2] for command in given.get("commands", ())]
        if any(name in c.command for c in calls for name in programs) or not programs:
            likely.append(entry | {"matcher": given})
    if not (likely := for_here(likely, payload)):
        return None
    from counsel.core.matching.matcher import Matcher

    for entry in likely:
        matcher = Matcher(**entry["matcher"])
        root = checkout_of(payload) if matcher.path else ""
        if any(matcher.matches(call, root) for call in calls) and not _venv_has(entry["matcher"]):
            return denial(caught(folder, entry, "guard"))
    return None


def _venv_has(matcher: "Payload") -> bool:
    """An agent that was started in a virtual environment has programs that its history lacked."""
    venv = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if not (venv and matcher.get("as_typed")):
        return False
    return os.path.exists(os.path.join(venv, "bin", matcher["commands"][0].split()[0]))


def hint(folder: str, payload: "Payload") -> "Payload | None":
    call = calls_in(payload)[0]
    output = call.output.lower()
    likely = [
        entry
        for entry in load_guards(folder, "hint")
        if any(word in output for word in entry["matcher"]["error"].lower().split() if word[2:])
    ]
    if not (likely := for_here(likely, payload)):
        return None
    from counsel.core.matching.commands import LOOKS, action_of
    from counsel.core.matching.failures import shell_complaint
    from counsel.core.matching.matcher import Matcher

    # A file that mentions an error is not that error.
    is_a_look = call.outcome == "ok" and (not call.command or action_of(call.command) in LOOKS)
    if is_a_look and not shell_complaint(call.command, call.output):
        return None
    due = [entry for entry in likely if Matcher(**entry["matcher"]).matches(call)]
    return context(payload, [caught(folder, entry, "hint") for entry in due])
