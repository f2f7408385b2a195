"""The hook entry: `python -I -S hook.py ACTION FOLDER`, with the agent's payload on stdin.

It runs on every guarded call, so it imports no third-party package and opens no database. Only
the notice at the start of a session, which is due at most once a day, takes a glance at the store.
The installed command discards errors and the exit code, so any failure lets the agent carry on.
"""

import json
import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from counsel.agents import dialects
from counsel.core import guards
from counsel.remedies.live.actions import ACTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

_MOST_NOTICES = 3
_NOTICES = "notices.json"


def session_start(folder: str, payload: "Payload") -> "Payload | None":
    """One line for the person: once a day, and three times for each suggestion."""
    pending = _json_in(folder, guards.PENDING, [])
    if not (pending and dialects.shows_notices(payload)):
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
    from counsel.store.glance import pending_count

    here = pending_count(folder, str(payload.get("session_id")), payload.get("cwd") or ".", now)
    return {"systemMessage": _notice(payload, here, len(pending) - here)}


def _notice(payload: "Payload", here: int, elsewhere: int) -> str:
    first = here or elsewhere
    waiting = "1 suggestion is waiting" if first == 1 else f"{first} suggestions are waiting"
    if not here:
        return f"counsel: {waiting} outside this project. Run counsel review."
    rest = f", and {elsewhere} elsewhere" if elsewhere > 0 else ""
    step = "Type /counsel" if dialects.answers_command(payload) else "Run counsel review"
    return f"counsel: {waiting} in this project{rest}. {step}."


def session_end(folder: str, payload: "Payload") -> None:
    """Start a sweep that outlives the agent. The sweep itself knows its cooldown and its cap."""
    import subprocess

    null = subprocess.DEVNULL
    sweep = [sys.executable, "-P", "-m", "counsel", "sweep", "--background"]
    subprocess.Popen(
        sweep, stdin=null, stdout=null, stderr=null, cwd=os.sep, start_new_session=True
    )


def _json_in(folder: str, name: str, default: "Any") -> "Any":
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return json.loads(file.read())
    except (FileNotFoundError, ValueError):
        return default


def answer(action: str, folder: str, payload: "Payload") -> "Payload | None":
    if action == "session-start":
        return session_start(folder, payload)
    if action == "session-end":
        session_end(folder, payload)
        return None
    module, name, _ = ACTIONS[action]  # Only the one that is called for is imported.
    found = __import__(f"counsel.remedies.live.{module}", fromlist=[name])
    said: Payload | None = getattr(found, name)(folder, payload)
    return said


def main(action: str, folder: str) -> None:
    payload = json.loads(sys.stdin.buffer.read() or b"{}")
    action, _, name = action.partition(".")
    # A client that runs another's hooks has its own for the fixes that are meant for it.
    if os.environ.get(guards.INSIDE_JUDGE) or (not name and dialects.guest(payload)):
        return
    dialect = __import__(f"counsel.agents.{name}.dialect", fromlist=["heard"]) if name else None
    if dialect and (payload := dialect.heard(payload)) is None:
        return
    if said := answer(action, folder, payload):
        print(json.dumps(dialect.said(said) if dialect else said))


if __name__ == "__main__":
    main(*sys.argv[1:])
