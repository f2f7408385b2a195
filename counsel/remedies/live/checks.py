"""Checks before a commit, a push or a stop. One is owed by the state of a checkout's files."""

import os

from counsel.core.guards import CHECKED, load_guards
from counsel.remedies.live.payloads import (
    GIT_VERBS,
    calls_in,
    caught,
    cwd_of,
    denial,
    notice,
    start_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from counsel.remedies.live.checkouts import Checkout
    from counsel.remedies.live.commits import Shipment
    from counsel.remedies.live.payloads import Call, Payload

_EDITED = "edited"  # a folder, with a file for each session that lists where else it has edited
_ASK = (
    "This stays stopped while it fails. Fix the failure. If you cannot, or it is not from your "
    "work, stop and ask the person: do not work round the check."
)


def check(folder: str, payload: "Payload") -> "Payload | None":
    entries = load_guards(folder, "check")
    if "tool_name" not in payload:
        return _before_stopping(folder, [e for e in entries if not _stops(e)], payload)
    command = calls_in(payload)[0].command
    verbs = ("".join(part.split()[:1]) for part in command.split("git ")[1:])
    is_odd = "--continue" in command or any(v.isalpha() and v not in GIT_VERBS for v in verbs)
    likely = [e for e in entries if any(is_odd or c.split()[1] in command for c in _stops(e))]
    return _before_shipping(folder, likely, command, payload) if likely else None


def _stops(entry: "Payload") -> list[str]:
    """The commands that it comes before. There are none for a check before stopping."""
    commands: list[str] = entry.get("matcher", {}).get("commands", [])
    return commands


def _before_shipping(
    folder: str, entries: "list[Payload]", command: str, payload: "Payload"
) -> "Payload | None":
    from time import monotonic

    from counsel.remedies.live.approval import refusal
    from counsel.remedies.live.commits import shipments
    from counsel.remedies.live.copies import is_first
    from counsel.remedies.live.jobs import SECONDS

    deadline, refused = monotonic() + SECONDS, ""
    for entry in entries:
        for shipment in shipments(entry, command, cwd_of(payload)):
            if why := refusal(folder, "check", entry, shipment.root):
                refused = why
            elif not is_first(folder, entry, payload):
                continue
            elif why := _objection(folder, entry, shipment, deadline - monotonic()):
                return denial(caught(folder, entry, "hook", why))
            else:
                caught(folder, entry, "hook", "passed")  # A pass counts too, since no log shows it.
    return notice(refused)


def _objection(folder: str, entry: "Payload", shipment: "Shipment", seconds: float) -> str:
    from counsel.remedies.live.commits import leaves_out_changes, other_branch
    from counsel.remedies.live.jobs import run

    first, checkout = (
        f"`{entry['run']}` has to pass first",
        _checkout(folder, entry, shipment.root),
    )
    if shipment.writer:
        return (
            f"{first}, and `{shipment.writer}` may change the files that it checks. "
            "Run that in a call of its own, and then the rest."
        )
    if branch := other_branch(shipment):
        return f"{first}, and `{branch}` is not checked out here. Switch to it, or ask the person."
    if (state := checkout.state()) != checkout.kept("passed"):
        if failure := run(entry["run"], shipment.root, seconds):
            checkout.failed()
            return f"`{entry['run']}` fails:\n{failure}\n{_ASK}"
        checkout.passed(state)
    if checkout.has_failed_on_this_commit() and leaves_out_changes(shipment):
        return (
            f"`{entry['run']}` failed, and passes only with changes that this call leaves out. "
            "Add and commit those too, or ask the person."
        )
    return ""


def owed_before_stopping(
    folder: str, entries: "list[Payload]", payload: "Payload"
) -> "Iterator[tuple[Payload, str, Checkout]]":
    """Each check, with each checkout whose source it has not seen."""
    if not entries or payload.get("stop_hook_active"):
        return
    from counsel.remedies.live.approval import checkout_for

    places = [cwd_of(payload), start_of(payload), *_edited(folder, payload)]
    for entry in entries:
        for root in dict.fromkeys(filter(None, (checkout_for(entry, p) for p in places))):
            if (checkout := _checkout(folder, entry, root)).has_new_source():
                yield entry, root, checkout
    if os.path.exists(listed := _edited_file(folder, payload)):
        os.remove(listed)


def _before_stopping(folder: str, entries: "list[Payload]", payload: "Payload") -> "Payload | None":
    """This alone gives up: it speaks once for each state of the source, so no agent is trapped."""
    refused = ""
    for entry, root, checkout in owed_before_stopping(folder, entries, payload):
        from counsel.remedies.live.approval import refusal
        from counsel.remedies.live.copies import is_first
        from counsel.remedies.live.jobs import SECONDS, run

        if why := refusal(folder, "check", entry, root):
            refused = why
        elif is_first(folder, entry, payload):
            state = checkout.state()
            failure = run(entry["run"], root, SECONDS)
            said = f"`{entry['run']}` fails:\n{failure}\nFix that first, or say plainly why not."
            reason = caught(folder, entry, "hook", said)
            if failure:
                checkout.settle()
                return {"decision": "block", "reason": reason}
            checkout.passed(state)
    return notice(refused)


def note_call(folder: str, payload: "Payload") -> None:
    """Spare the hook a check that the agent has just run, and note an edit in another checkout."""
    entries = load_guards(folder, "check") + load_guards(folder, "stop_guard")
    for call in calls_in(payload) if entries else ():
        if call.path and "agent_id" not in payload and not all(map(_stops, entries)):
            _note_edit(folder, payload, call.path)
        # Codex tells a hook of failures too, and gives no exit code.
        has_passed = isinstance(payload.get("tool_response"), dict) and not call.marks
        for entry in entries if has_passed else ():
            if entry["run"].split()[-1] in call.command:
                _note_run(folder, entry, payload, call)


def _note_run(folder: str, entry: "Payload", payload: "Payload", call: "Call") -> None:
    """Whether it vouches for a checkout is worked out only when that is asked."""
    import json
    import time

    from counsel.core.matching.failures import ran_no_tests

    rest = call.command.partition("&&")[2] if call.command.startswith("cd /") else call.command
    # Any longer command is another one, and may hold a secret.
    is_plain = len(rest.replace(" 2>&1", "").split()) <= len(entry["run"].split()) + 1
    if (
        is_plain
        and not ran_no_tests(call.output)
        and not payload["tool_response"].get("interrupted")
    ):
        ended = time.time_ns()
        started = ended - int(payload.get("duration_ms", 0)) * 1_000_000
        os.makedirs(os.path.join(folder, CHECKED), exist_ok=True)
        with open(
            os.path.join(folder, CHECKED, f"{entry['id']}.ran"), "w", encoding="utf-8"
        ) as file:
            json.dump([call.command, cwd_of(payload), started, ended], file)


def _checkout(folder: str, entry: "Payload", root: str) -> "Checkout":
    """With credit for the agent's last run of the check, if nothing has changed since."""
    import json

    from counsel.remedies.live.checkouts import Checkout
    from counsel.remedies.live.commits import checked_by
    from counsel.remedies.live.copies import team_folder

    # What one copy of a check has seen, the other need not see again.
    checkout = Checkout(team_folder(root) or folder, root, entry["run"])
    try:
        with open(os.path.join(folder, CHECKED, f"{entry['id']}.ran"), "rb") as file:
            command, cwd, started, ended = json.load(file)
    except (FileNotFoundError, ValueError):
        return checkout
    if checked_by(entry, entry["run"], command, cwd) == root:
        os.remove(file.name)
        state = checkout.state()
        if checkout.is_as_it_was(started, ended):
            checkout.passed(state)
    return checkout


def _note_edit(folder: str, payload: "Payload", path: str) -> None:
    from counsel.core.projects import live_root

    root = live_root(os.path.dirname(path))
    if root and root != live_root(start_of(payload)) and root not in _edited(folder, payload):
        os.makedirs(os.path.join(folder, _EDITED), exist_ok=True)
        with open(_edited_file(folder, payload), "a", encoding="utf-8") as file:
            file.write(f"{root}\n")


def _edited(folder: str, payload: "Payload") -> list[str]:
    try:
        with open(_edited_file(folder, payload), encoding="utf-8") as file:
            return file.read().splitlines()
    except FileNotFoundError:
        return []


def _edited_file(folder: str, payload: "Payload") -> str:
    return os.path.join(folder, _EDITED, "".join(filter(str.isalnum, payload["session_id"]))[:64])
