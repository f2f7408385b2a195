"""The hook entry: `python -I -S hook.py ACTION FOLDER`, with the agent's payload on stdin.

It runs on every guarded call, so it opens no database and imports no third-party package.
The installed command discards errors and the exit code, so any failure lets the agent carry on.
"""

import json
import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from counsel.core import guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

_MOST_NOTICES = 3
_NOTICES = "notices.json"
_UNCHECKED = "unchecked"  # a folder, with a file for each stop guard that is waiting in a session


def session_start(folder: str, payload: "Payload") -> "Payload | None":
    """One line for the person: once a day, and three times for each suggestion."""
    pending = _json_in(folder, guards.PENDING, [])
    # Cursor runs Claude Code's hooks too, and shows nothing that they print.
    if not pending or "cursor_version" in payload:
        return None
    from counsel.core import clock

    notices, now = _json_in(folder, _NOTICES, {}), clock.now()
    shown = {str(number): notices.get(str(number), 0) for number in pending}
    if 0 <= now - notices.get("at", 0) < clock.DAY or min(shown.values()) >= _MOST_NOTICES:
        return None
    notices |= {number: times + 1 for number, times in shown.items()} | {"at": now}
    path = os.path.join(folder, _NOTICES)
    with open(draft := f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
        json.dump(notices, file)
    os.replace(draft, path)
    waiting = "1 suggestion is" if len(pending) == 1 else f"{len(pending)} suggestions are"
    return {"systemMessage": f"counsel: {waiting} waiting. Run counsel-ledger to read."}


def session_end(folder: str, payload: "Payload") -> None:
    """Start a sweep that outlives the agent. The sweep itself knows its cooldown and its cap."""
    import subprocess

    null = subprocess.DEVNULL
    sweep = [sys.executable, "-P", "-m", "counsel", "sweep", "--background"]
    subprocess.Popen(
        sweep, stdin=null, stdout=null, stderr=null, cwd=os.sep, start_new_session=True
    )


def before_call(folder: str, payload: "Payload") -> "Payload | None":
    """Stop a guarded command. A guard never approves or rewrites one."""
    command = _command(payload)
    likely = [g for g in _guards(folder, "guard", payload) if g["command"].split()[0] in command]
    if not likely:
        return None
    from counsel.core.matching.matchers import command_matches

    for guard in likely:
        if command_matches(command, guard["command"], guard["unless"]):
            decision = {
                "permissionDecision": "deny",
                "permissionDecisionReason": _catch(folder, guard),
            }
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
    return None


def after_call(folder: str, payload: "Payload") -> None:
    """Keep track of whether source has changed since each stop guard's check passed."""
    if not (watching := _guards(folder, "stop_guard", payload)):
        return
    from counsel.core.matching.matchers import needs_check

    for guard in watching:
        flag = _flag(folder, guard, payload)
        was = needed = os.path.exists(flag)
        for path in _edited(payload):
            needed = needs_check(needed, guard["command"], edited=path)
        passed = not needs_check(True, guard["command"], passed=_command(payload))
        if was and passed and not _failed(payload):
            os.remove(flag)
        elif needed and not was:
            os.makedirs(os.path.dirname(flag), exist_ok=True)
            os.close(os.open(flag, os.O_CREAT | os.O_WRONLY, 0o600))


def stop(folder: str, payload: "Payload") -> "Payload | None":
    """Ask for the check, once."""
    for guard in _guards(folder, "stop_guard", payload):
        if os.path.exists(flag := _flag(folder, guard, payload)):
            os.remove(flag)
            if not payload.get("stop_hook_active"):
                return {"decision": "block", "reason": _catch(folder, guard)}
    return None


def _guards(folder: str, kind: str, payload: "Payload") -> list[dict[str, str]]:
    from counsel.core.projects import project_of

    here = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd", "")
    projects = ("", project_of(here), project_of(os.path.realpath(here)))
    return [guard for guard in guards.load_guards(folder, kind) if guard["project"] in projects]


def _catch(folder: str, guard: dict[str, str]) -> str:
    from counsel.core import clock

    guards.record_catch(folder, guard["id"], clock.now())
    return f"{guard['message']} (counsel guard {guard['id']})"


def _command(payload: "Payload") -> str:
    return str(payload["tool_input"].get("command", "")) if payload["tool_name"] == "Bash" else ""


def _edited(payload: "Payload") -> list[str]:
    given = payload["tool_input"]
    if payload["tool_name"] == "apply_patch":
        lines = str(given.get("command", "")).splitlines()
        return [line.partition(" File: ")[2] for line in lines if line.startswith("*** ")]
    writes = payload["tool_name"].endswith(("Edit", "Write"))
    return [given.get("file_path", "")] if writes else []


def _failed(payload: "Payload") -> bool:
    from counsel.core.matching.failures import masked_failure

    result = payload.get("tool_response")
    if isinstance(result, dict):
        output = f"{result.get('stdout', '')}\n{result.get('stderr', '')}"
        return masked_failure(_command(payload), output.strip())
    # Codex reports failures here too, with no exit code, so all that there is to go on is output.
    return masked_failure(f"{_command(payload)}; true", str(result or "").strip())


def _flag(folder: str, guard: dict[str, str], payload: "Payload") -> str:
    session = "".join(filter(str.isalnum, str(payload["session_id"])))[:64]
    return os.path.join(folder, _UNCHECKED, f"{guard['id']}.{session}")


def _json_in(folder: str, name: str, default: "Any") -> "Any":
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return json.loads(file.read())
    except (FileNotFoundError, ValueError):
        return default


ACTIONS = {
    "session-start": session_start,
    "session-end": session_end,
    "before-call": before_call,
    "after-call": after_call,
    "stop": stop,
}


def main(action: str, folder: str) -> None:
    payload = json.loads(sys.stdin.buffer.read() or b"{}")
    if not os.environ.get(guards.INSIDE_JUDGE) and (answer := ACTIONS[action](folder, payload)):
        print(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
