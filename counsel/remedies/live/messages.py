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
    heading = ["The user's own standing rules. Follow them:"]
    return context(payload, heading + lines) if lines else None


def guard_command(folder: str, payload: "Payload") -> "Payload | None":
    command = calls_in(payload)[0].command
    likely = [
        entry
        for entry in _guards(folder)
        for pattern in entry["matcher"].get("commands", ())
        if pattern.split()[0].rpartition("/")[2] in command
    ]
    return _stop(folder, payload, likely)


def guard_edit(folder: str, payload: "Payload") -> "Payload | None":
    return _stop(folder, payload, [e for e in _guards(folder) if "path" in e["matcher"]])


def _guards(folder: str) -> "list[Payload]":
    entries = load_guards(folder, "guard")
    for entry in entries:
        if "matcher" not in entry:  # A file from 0.1.0 has its command beside its message.
            fails = not entry["message"].startswith("This project's instructions say")
            matcher = {"commands": [entry["command"]], "unless": entry["unless"]}
            entry["matcher"] = matcher | {"as_typed": fails}
    return entries


def _stop(folder: str, payload: "Payload", likely: "list[Payload]") -> "Payload | None":
    """A guard never approves or rewrites a call."""
    if not (likely := for_here(likely, payload)):
        return None
    from counsel.core.matching.matcher import Matcher

    for entry in likely:
        matcher = Matcher(**entry["matcher"])
        root = checkout_of(payload) if matcher.path else ""
        is_guarded = any(matcher.matches(call, root) for call in calls_in(payload))
        if is_guarded and not _venv_has(entry["matcher"]):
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
    likely = [entry for entry in load_guards(folder, "hint") if entry["clue"] in output]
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
