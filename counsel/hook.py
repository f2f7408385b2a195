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


def session_end(folder: str, payload: "Payload") -> None:
    """Start a sweep that outlives the agent. The sweep itself knows its cooldown and its cap."""
    import subprocess

    from counsel.core.processes import detached

    null = subprocess.DEVNULL
    sweep = [sys.executable, "-P", "-m", "counsel", "sweep", "--background"]
    detached(sweep, stdin=null, stdout=null, stderr=null, cwd=os.sep)


def answer(action: str, folder: str, payload: "Payload") -> "Payload | None":
    if action == "session-start":
        from counsel.upkeep.notice import session_start

        return session_start(folder, payload)
    if action == "session-end":
        session_end(folder, payload)
        return None
    if action == "stop":
        from counsel.upkeep.upgrade.stop_guard import ask

        return ask(folder, payload)
    module, name, _ = ACTIONS[action]  # Only the one that is called for is imported.
    found = __import__(f"counsel.remedies.live.{module}", fromlist=[name])
    said: Payload | None = getattr(found, name)(folder, payload)
    return said


def main(action: str, folder: str) -> None:
    payload = json.loads(sys.stdin.buffer.read() or b"{}")
    if guards.ECHO in payload:
        print(json.dumps(payload))
        return
    action, _, name = action.partition(".")
    # A client that runs another's hooks has its own for the fixes that are meant for it.
    if os.environ.get(guards.INSIDE_JUDGE) or (not name and dialects.guest(payload)):
        return
    dialect = __import__(f"counsel.agents.{name}.dialect", fromlist=["heard"]) if name else None
    if dialect and (payload := dialect.heard(payload)) is None:
        return
    try:
        said = answer(action, folder, payload)
    except KeyError:  # No command may have run since an upgrade, so a guard's file can be old.
        from counsel.upkeep.upgrade import guard_files

        guards.decoded = guard_files.decoded
        said = answer(action, folder, payload)
    if said:
        print(json.dumps(dialect.said(said) if dialect else said))


if __name__ == "__main__":
    main(*sys.argv[1:])
