"""A hook's payload, as the matcher and the remedies need it."""

import os

from counsel.core import guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

_SHELLS = ("Bash", "PowerShell")


class Call:
    """One tool call, or one file of a patch."""

    def __init__(self, tool: str, command: str = "", path: str = "", diff: str = "") -> None:
        self.tool, self.command, self.path, self.diff = tool, command, path, diff
        self.action = "write" if path else ""
        self.outcome, self.error, self.output, self.marks = "ok", "", "", ""


def calls_in(payload: "Payload") -> list[Call]:
    tool, given = payload["tool_name"], payload["tool_input"]
    if tool == "apply_patch":
        parts = (part.partition("\n") for part in str(given["command"]).split("\n*** ")[1:])
        files = ((head.partition(" File: ")[2], body) for head, _, body in parts)
        cwd = payload.get("cwd", "")
        return [Call(tool, path=os.path.join(cwd, name), diff=body) for name, body in files if name]
    if tool.endswith(("Edit", "Write")):
        path = given.get("file_path") or given.get("notebook_path", "")
        return [Call(tool, path=path, diff=_diff(given))]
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


def _diff(given: "Payload") -> str:
    lines: list[str] = []
    for edit in given.get("edits") or [given]:
        old, new = (str(edit.get(name, "")).splitlines() for name in ("old_string", "new_string"))
        lines += [f"-{line}" for line in old if line not in new]
        lines += [f"+{line}" for line in new if line not in old]
    return "\n".join(lines)


def checkout_of(payload: "Payload") -> str:
    """The agent may have moved to a worktree, or have wandered into another repository."""
    from counsel.core.projects import project_of, root_of

    start = _start_of(payload)
    now = payload.get("cwd") or start
    return root_of(now if now == start or project_of(now) == project_of(start) else start)


def _start_of(payload: "Payload") -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or str(payload.get("cwd", ""))


def for_here(entries: "list[Payload]", payload: "Payload") -> "list[Payload]":
    """Those that belong to the repository that the agent is in, in whichever clone or worktree."""
    if not entries:
        return []
    from counsel.core.projects import project_of, remote_of

    here = _start_of(payload)
    projects = ("", project_of(here), project_of(os.path.realpath(here)))
    is_elsewhere = any(e["project"] not in projects and "remote" in e for e in entries)
    remote = remote_of(here) if is_elsewhere else ""
    return [
        e for e in entries if e["project"] in projects or (remote and e.get("remote") == remote)
    ]


def in_force(folder: str, kind: str, payload: "Payload") -> "list[Payload]":
    return for_here(guards.load_guards(folder, kind), payload)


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
