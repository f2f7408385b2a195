"""The files through which the CLI and the hook talk. The hook imports this."""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GUARDS = "guards"  # a folder, with one JSON file for each remedy that the hook carries out
CHECKED = "checked"  # a folder, with the state in which each check last saw each checkout
CATCHES = "catches.log"
PENDING = "pending.json"
ECHO = "counsel_echo"  # in a payload from `doctor`, which the hook only gives back
INSIDE_JUDGE = "COUNSEL_INSIDE_JUDGE"


def guard_file(folder: str, suggestion: int, kind: str) -> str:
    return os.path.join(folder, GUARDS, f"{suggestion}.{kind}.json")


def decoded(name: str, content: bytes) -> "Any":
    return json.loads(content)


def load_guards(folder: str, kind: str) -> "list[dict[str, Any]]":
    """Each has `id`, `project` and what its kind needs. A damaged one is left out."""
    guards = []
    home = os.path.join(folder, GUARDS)
    for name in sorted(os.listdir(home)) if os.path.isdir(home) else ():
        if name.endswith(f".{kind}.json"):
            try:
                with open(os.path.join(home, name), "rb") as file:
                    entry = decoded(name, file.read())
                if isinstance(entry["id"], str) and isinstance(entry["project"], str):
                    guards.append(entry)
            except (OSError, ValueError, KeyError, TypeError):
                continue
    return guards


def record_catch(folder: str, guard: str, at: int) -> None:
    try:
        with open(os.path.join(folder, CATCHES), "a", encoding="utf-8") as log:
            log.write(f"{guard} {at}\n")
    except OSError:  # A guard has to hold even on a full or read-only disk.
        return
