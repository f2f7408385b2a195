"""A hook's payload, as the matcher and the remedies need it."""

import os

from counsel.agents.dialects import start_of as start_of
from counsel.core import guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

# Any other word after `git` may be an alias of the person's.
GIT_VERBS = frozenset(
    "add blame branch checkout clone commit config diff fetch grep init log merge mv pull push "  # noqa: SIM905
    "rebase remote reset restore rm show stash status switch tag worktree".split()
)
_SHELLS = ("Bash", "PowerShell")


class Call:
    """One tool call, or one file of a patch."""

    def __init__(self, tool: str, command: str = "", path: str = "") -> None:
        self.tool, self.command, self.path, self.diff = tool, command, path, ""
        self.action = "write" if path else ""
        self.outcome, self.error, self.output, self.marks = "ok", "", "", ""


def calls_in(payload: "Payload") -> list[Call]:
    tool, given = payload["tool_name"], payload["tool_input"]
    if tool == "apply_patch":
        # Each file is named on a line such as `*** Update File: a` or `*** Move to: b`.
        heads = (line for line in str(given["command"]).splitlines() if line.startswith("*** "))
        names = (head.partition(": ")[2].strip() for head in heads)
        return [Call(tool, path=os.path.join(cwd_of(payload), name)) for name in names if name]
    if tool.endswith(("Edit", "Write")):
        path = given.get("file_path") or given.get("notebook_path", "")
        return [Call(tool, path=os.path.join(cwd_of(payload), os.path.expanduser(path)))]
    call = Call("Bash", str(given.get("command", ""))) if tool in _SHELLS else Call(tool)
    result = payload.get("tool_response") or payload.get("error") or ""
    if given.get("run_in_background") or (
        isinstance(result, dict) and "backgroundTaskId" in result
    ):
        call.marks = "background"
    if isinstance(result, dict):
        result = f"{result.get('stdout', '')}\n{result.get('stderr', '')}"
    call.output = str(result).strip()
    if "error" in payload:
        call.outcome = "failed"
    return [call]


def cwd_of(payload: "Payload") -> str:
    return str(payload.get("cwd") or start_of(payload))


def for_place(entries: "list[Payload]", place: str) -> "list[Payload]":
    """Those that belong to the repository around a place, in whichever clone or worktree.

    This is for remedies that only speak. One that runs a command has to pass `approval`.
    """
    if not entries:
        return []
    from counsel.core.path_spellings import real_path
    from counsel.core.projects import live_root, project_of, remote_of

    projects = {"", project_of(place), project_of(real_path(place))}
    # A project that is no repository holds its subfolders.
    if not live_root(place):
        projects |= {e["project"] for e in entries if place.startswith(e["project"] + os.sep)}
    is_elsewhere = any(e["project"] not in projects and "remote" in e for e in entries)
    remote = remote_of(place) if is_elsewhere else ""
    return [
        e for e in entries if e["project"] in projects or (remote and e.get("remote") == remote)
    ]


def caught(folder: str, entry: "Payload", kind: str, message: str = "") -> str:
    """Count it, and give the words for the agent."""
    from counsel.core import clock

    guards.record_catch(folder, entry["id"], clock.now())
    return f"{message or entry['message']} (counsel {kind} {entry['id']})"


def context(payload: "Payload", lines: list[str]) -> "Payload | None":
    told = {"hookEventName": payload["hook_event_name"], "additionalContext": "\n".join(lines)}
    return {"hookSpecificOutput": told} if lines else None


def denial(reason: str) -> "Payload":
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def notice(words: str) -> "Payload | None":
    """For the person, and not the agent."""
    return {"systemMessage": f"counsel: {words}"} if words else None
