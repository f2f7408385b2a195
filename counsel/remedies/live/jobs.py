"""Remedies that run a command of the project's: a formatter, an install, or a check."""

import os

from counsel.remedies.live.payloads import (
    Call,
    calls_in,
    caught,
    checkout_of,
    context,
    denial,
    in_force,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.core.matching.matcher import Matcher
    from counsel.remedies.live.payloads import Payload

_UNCHECKED = "unchecked"  # a folder, with a file for each check that is owed in a session
SECONDS, _FORMAT_SECONDS = 600, 60
_SHOWN_CHARACTERS = 3000


def format_files(folder: str, payload: "Payload") -> None:
    if not (entries := in_force(folder, "format", payload)):
        return
    from shlex import quote

    from counsel.core.matching.matcher import is_under

    root = checkout_of(payload)
    for entry in entries:
        paths = [call.path for call in calls_in(payload) if os.path.isfile(call.path)]
        paths = [p for p in paths if any(is_under(p, root, glob) for glob in entry["files"])]
        # Its own quotes would undo ours.
        command = entry["run"].replace('"{file}"', "{file}").replace("'{file}'", "{file}")
        for each in dict.fromkeys(command.replace("{file}", quote(path)) for path in paths):
            _run(each, root, _FORMAT_SECONDS)


def prepare(folder: str, payload: "Payload") -> "Payload | None":
    lines = []
    for entry in in_force(folder, "prepare", payload):
        root = checkout_of(payload)
        # The session's own checkout had its turn when the session started.
        is_new = "agent_id" not in payload or root != checkout_of(payload | {"cwd": ""})
        if is_new and not os.path.exists(os.path.join(root, entry["absent"])):
            failure = _run(entry["run"], root, SECONDS)
            ending = f"which failed:\n{failure}" if failure else "so it is ready"
            said = f"This checkout had no {entry['absent']}. `{entry['run']}` was run, {ending}"
            lines.append(caught(folder, entry, "hook", said))
    return context(payload, lines)


def note_call(folder: str, payload: "Payload") -> None:
    """Keep track of whether source has changed since each check passed."""
    entries = in_force(folder, "check", payload) + in_force(folder, "stop_guard", payload)
    if not entries:
        return
    root, calls = checkout_of(payload), calls_in(payload)
    if calls and _failed(calls[0], payload):
        return
    for entry in entries:
        matcher, flag = _matcher(entry), _flag(folder, entry, payload)
        was = owed = os.path.exists(flag)
        for call in calls:
            owed = matcher.is_owed(owed, call, root)
        if was and not owed:
            os.remove(flag)
        elif owed and not was:
            os.makedirs(os.path.dirname(flag), exist_ok=True)
            os.close(os.open(flag, os.O_CREAT | os.O_WRONLY, 0o600))


def check(folder: str, payload: "Payload") -> "Payload | None":
    """Run each check that is owed now. One failure is reported once, so no agent is trapped."""
    call = calls_in(payload)[0] if "tool_name" in payload else None
    for entry in in_force(folder, "check", payload):
        if not os.path.exists(flag := _flag(folder, entry, payload)):
            continue
        matcher = _matcher(entry)
        # A command may run the check itself, before it commits.
        is_due = (
            matcher.matches(call) and matcher.is_owed(True, call) if call else not matcher.commands
        )
        if not is_due or payload.get("stop_hook_active"):
            continue
        os.remove(flag)
        failure = _run(entry["run"], checkout_of(payload), SECONDS)
        said = f"`{entry['run']}` fails:\n{failure}\nFix that first, or say plainly why not."
        reason = caught(folder, entry, "hook", said)  # A pass counts too, since no log shows it.
        if failure:
            return denial(reason) if call else {"decision": "block", "reason": reason}
    return None


def ask_for_check(folder: str, payload: "Payload") -> "Payload | None":
    """A stop guard from 0.1.0 was agreed to as one that asks, so it runs nothing."""
    for entry in in_force(folder, "stop_guard", payload):
        if os.path.exists(flag := _flag(folder, entry, payload)):
            os.remove(flag)
            if not payload.get("stop_hook_active"):
                return {"decision": "block", "reason": caught(folder, entry, "guard")}
    return None


def _matcher(entry: "Payload") -> "Matcher":
    from counsel.core.matching.matcher import Matcher

    return Matcher(**entry.get("matcher") or {"needs": entry["command"]})


def _failed(call: Call, payload: "Payload") -> bool:
    from counsel.core.matching.failures import masked_failure, ran_no_tests

    # Codex reports failures here too, with no exit code, so all that there is to go on is output.
    has_code = isinstance(payload.get("tool_response"), dict)
    command = call.command if has_code else f"{call.command}; true"
    return bool(call.command) and (
        masked_failure(command, call.output) or ran_no_tests(call.output)
    )


def _flag(folder: str, entry: "Payload", payload: "Payload") -> str:
    session = "".join(filter(str.isalnum, str(payload["session_id"])))[:64]
    return os.path.join(folder, _UNCHECKED, f"{entry['id']}.{session}")


def _run(command: str, root: str, seconds: int) -> str:
    """The end of its output if it failed. One that takes too long is ended, and not blamed."""
    import signal
    import subprocess
    import tempfile

    # A file, unlike a pipe, is not held open by a daemon that the command leaves behind.
    with tempfile.TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log.fileno(), "stderr": log.fileno()}
        process = subprocess.Popen(command, shell=True, cwd=root, start_new_session=True, **streams)  # type: ignore[call-overload]
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return ""
        log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_CHARACTERS))
        output = log.read().decode(errors="replace").strip()
    return (output or f"It exited with {code}.") if code else ""
