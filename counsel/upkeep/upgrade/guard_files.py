"""0.1.0's guard files. The hook may meet one first, so this uses the standard library only."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from counsel.core.files import write_atomically
from counsel.core.guards import GUARDS


def upgrade(folder: Path) -> None:
    for file in folder.glob(f"{GUARDS}/*guard.json"):
        if file.is_file():
            old = file.read_text("utf-8", "replace")
            if (new := converted(file.name, old)) != old:
                write_atomically(file, new.encode())


def decoded(name: str, content: bytes) -> Any:
    """For the hook, which leaves the file as it is."""
    return json.loads(converted(name, content.decode()))


def converted(name: str, content: str) -> str:
    """A damaged one stays as it is, and the hook leaves it out."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        if added := _lacking(name, entry := json.loads(content)):
            return json.dumps(entry | added, indent=2, ensure_ascii=False) + "\n"
    return content


def _lacking(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    if name.endswith(".stop_guard.json") and "run" not in entry:
        return {"run": entry["command"]}
    if name.endswith(".guard.json") and "matcher" not in entry:
        fails = not entry["message"].startswith("This project's instructions say")
        matcher = {"commands": [entry["command"]], "unless": entry["unless"]}
        return {"matcher": matcher | {"as_typed": fails}}
    return {}
