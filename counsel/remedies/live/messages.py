"""Remedies that only tell the agent something: rules, hints and guards."""

import os

from counsel.core.guards import load_guards
from counsel.remedies.live.payloads import (
    Call,
    calls_in,
    caught,
    context,
    cwd_of,
    denial,
    for_place,
    start_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.core.matching.matcher import Matcher
    from counsel.remedies.live.payloads import Payload

RULES_HEADING = "The user's own standing rules. Follow them:"


def rules(folder: str, payload: "Payload") -> "Payload | None":
    own = for_place(load_guards(folder, "rule"), start_of(payload))
    if not own:
        return None
    from counsel.remedies.live.copies import is_in_the_teams_files

    lines = [f"- {r['message']}" for r in own if not is_in_the_teams_files(r, payload)]
    return context(payload, [RULES_HEADING, *lines]) if lines else None


def guard_command(folder: str, payload: "Payload") -> "Payload | None":
    command = calls_in(payload)[0].command
    likely = [
        entry
        for entry in load_guards(folder, "guard")
        for pattern in entry["matcher"].get("commands", ())
        if pattern.split()[0].rpartition("/")[2] in command
    ]
    return _stop(folder, payload, likely)


def guard_edit(folder: str, payload: "Payload") -> "Payload | None":
    guards = load_guards(folder, "guard")
    return _stop(folder, payload, [e for e in guards if "path" in e["matcher"]])


def _stop(folder: str, payload: "Payload", likely: "list[Payload]") -> "Payload | None":
    """A guard never approves or rewrites a call."""
    if not likely:
        return None
    from counsel.core.matching.matcher import Matcher

    for call in calls_in(payload):
        for entry in likely:
            matcher = Matcher(**entry["matcher"])
            if _is_met(matcher, entry, call, cwd_of(payload)) and not _is_installed(entry):
                from counsel.remedies.live.copies import is_first

                if is_first(folder, entry, payload):
                    return denial(caught(folder, entry, "guard"))
    return None


def _is_met(matcher: "Matcher", entry: "Payload", call: Call, cwd: str) -> bool:
    """Whether a call matches, and does so in the repository that the entry is for."""
    if not call.path:
        return matcher.matches(call) and any(
            for_place([entry], place) for place in _places(matcher.commands, call.command, cwd)
        )
    from counsel.core.projects import root_of

    for path in {os.path.normpath(call.path), os.path.realpath(call.path)}:
        place = os.path.dirname(path)
        is_inside = path.startswith(entry["project"] + os.sep) and root_of(place) == place
        roots = {root_of(place), *([entry["project"] or cwd] if is_inside else [])}
        edit = Call(call.tool, path=path)
        if for_place([entry], place) and any(matcher.matches(edit, root) for root in roots):
            return True
    return False


def _places(patterns: list[str], command: str, cwd: str) -> list[str]:
    """Where the steps that start so take effect."""
    if not any(sign in command for sign in ("cd", "pushd", "-C", "--", "GIT_", "Location")):
        return [cwd]  # Most commands stay where they are, and are spared the import.
    from counsel.core.matching.routes import route
    from counsel.core.matching.spellings import command_matches

    stops = route(command, cwd)[0]
    met = [s for s in stops if any(command_matches(s.step.typed, each) for each in patterns)]
    return [place for stop in met or stops for place in stop.acts_in or (cwd,)] or [cwd]


def _is_installed(entry: "Payload") -> bool:
    """A teammate, or an agent in a virtual environment, has programs that the history lacked."""
    if program := entry.get("unless_installed"):
        from shutil import which

        return bool(which(program))
    matcher = entry["matcher"]
    venv = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if not (venv and matcher.get("as_typed")):
        return False
    return os.path.exists(os.path.join(venv, "bin", matcher["commands"][0].split()[0]))


def hint(folder: str, payload: "Payload") -> "Payload | None":
    call = calls_in(payload)[0]
    output = call.output.lower()
    likely = [entry for entry in load_guards(folder, "hint") if entry["clue"] in output]
    if not likely:
        return None
    from counsel.core.matching.commands import LOOKS, action_of
    from counsel.core.matching.failures import shell_complaint
    from counsel.core.matching.matcher import Matcher
    from counsel.remedies.live.copies import is_first

    # A file that mentions an error is not that error.
    is_a_look = call.outcome == "ok" and (not call.command or action_of(call.command) in LOOKS)
    if is_a_look and not shell_complaint(call.command, call.output):
        return None
    # By now the shell has made its moves, and the client reports where it ended.
    places = {cwd_of(payload), _places([], call.command, cwd_of(payload))[-1]}
    own = {entry["id"]: entry for place in places for entry in for_place(likely, place)}.values()
    due = [entry for entry in own if Matcher(**entry["matcher"]).matches(call)]
    return context(
        payload,
        [caught(folder, entry, "hint") for entry in due if is_first(folder, entry, payload)],
    )
