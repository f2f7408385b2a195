"""0.1.0's guard files. The hook may meet one first, so this uses the standard library only."""

import json
from contextlib import suppress
from pathlib import Path

from counsel.core.files import write_atomically
from counsel.core.guards import GUARDS


def upgrade(folder: str) -> None:
    for file in Path(folder, GUARDS).glob("*guard.json"):
        # The hook leaves out a damaged one, and another hook may be rewriting it.
        with suppress(ValueError, FileExistsError, FileNotFoundError):
            if (new := converted(file.name, old := file.read_text("utf-8"))) != old:
                write_atomically(file, new.encode())


def converted(name: str, content: str) -> str:
    entry = json.loads(content)
    if name.endswith(".stop_guard.json") and "run" not in entry:
        entry["run"] = entry["command"]
    elif name.endswith(".guard.json") and "matcher" not in entry:
        fails = not entry["message"].startswith("This project's instructions say")
        matcher = {"commands": [entry["command"]], "unless": entry["unless"]}
        entry["matcher"] = matcher | {"as_typed": fails}
    else:
        return content
    return json.dumps(entry, indent=2, ensure_ascii=False) + "\n"
