"""The hook's notice of waiting advice. Like the hook, it imports only what it needs."""

import json
import os

from counsel.agents import dialects
from counsel.core import guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from counsel.agents.dialects import Payload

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


def _json_in(folder: str, name: str, default: "Any") -> "Any":
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return json.loads(file.read())
    except (FileNotFoundError, ValueError):
        return default
