"""Running in a repository, with no counsel.

This is all that differs between a team's script and counsel's own hook. It is never imported:
`bundle` puts each of these in the place of whatever else has its name.
"""

import json
import os
import sys
import time
from contextlib import suppress
from glob import escape, iglob
from shutil import which

from counsel.agents.dialects import guest
from counsel.core.guards import record_catch
from counsel.core.matching.routes import route
from counsel.core.matching.shell import unquoted
from counsel.core.projects import git_folder, live_root
from counsel.remedies.live.approval import checkout_for
from counsel.remedies.live.copies import SCRIPT, team_folder
from counsel.setup.task_steps import hazard_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from counsel.remedies.live.payloads import Payload

    ANSWERS: dict[str, Callable[[str, Payload], Payload | None]]  # These end the library.
    DIALECTS: dict[str, tuple[Callable[[Payload], Any], Callable[[Payload], Payload]]]

FIXES: "list[Payload]" = []
ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
native = os.path.normpath


def main(fixes: "list[Payload]") -> None:
    """Whatever goes wrong here, the agent carries on."""
    FIXES[:] = fixes
    with suppress(Exception):
        folder = team_folder(ROOT) or os.path.expanduser("~/.cache/agent-hooks")
        action, _, name = sys.argv[1].partition(".")
        payload = json.loads(sys.stdin.buffer.read())
        hear, say = DIALECTS.get(name or guest(payload), (dict, dict))  # noqa: F821
        if (payload := hear(payload)) and (answer := ANSWERS[action](folder, payload)):  # noqa: F821
            print(json.dumps(say(answer)))


def load_guards(folder: str, kind: str) -> "list[Payload]":
    """They are for the checkout that holds this script, and git's other checkouts of it."""
    above, name = os.path.split(os.path.realpath(git_folder(ROOT)))
    approved = [ROOT, above] if name == ".git" else [ROOT]
    return [{**f, "project": ROOT, "approved": approved} for f in FIXES if f.get("kind") == kind]


def for_place(entries: "list[Payload]", place: str) -> "list[Payload]":
    return [entry for entry in entries if checkout_for(entry, place)]


def root_of(place: str) -> str:
    return live_root(place) or place


def refusal(folder: str, kind: str, entry: "Payload", root: str) -> str:
    """Why the command is not run, which stops no work. A task can change after its review."""
    for place, stop in enumerate(route(entry["run"], root)[0]):
        program = unquoted(stop.step.words[0])
        if "/" in program:  # After the first step, an earlier one may make it.
            is_there = bool(place) or os.path.exists(os.path.join(*stop.folders[:1], program))
        else:
            is_there = bool(stop.step.lead or which(program))
        if not is_there:
            return f"`{entry['run']}` was not run, because there is no {program} here."
    try:
        hazard = hazard_in(entry["run"], root)
    except ImportError as error:
        hazard = f"this python3 has no {error.name}, with which to read what it would run"
    return hazard and f"`{entry['run']}` was not run, because {hazard}."


def caught(folder: str, entry: "Payload", kind: str, message: str = "") -> str:
    """Note the time, and give the words for the agent."""
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        record_catch(folder, entry["id"], int(time.time() * 1000))
    return f"{message or entry['message']} (counsel {kind} {entry['id']})"


def notice(words: str) -> "Payload | None":
    """For the person, and not the agent."""
    return {"systemMessage": f"{SCRIPT}: {words}"} if words else None


def pairwise(items: "list[Any]") -> "Iterator[tuple[Any, Any]]":
    """As Python 3.10 has it."""
    return zip(items, items[1:], strict=False)  # noqa: RUF007


def glob(pattern: str, root_dir: str) -> "Iterator[str]":
    """As Python 3.10 has it, but with full paths."""
    return iglob(os.path.join(escape(root_dir), pattern))
