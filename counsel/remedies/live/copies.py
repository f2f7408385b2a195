"""A person may have a fix twice: their own copy, and the team's. Only one of them acts."""

import json
import os
import time
from contextlib import suppress
from zlib import crc32

from counsel.agents.dialects import COMMON_FILE, instructions_of, start_of
from counsel.core.projects import git_folder, live_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.remedies.live.payloads import Payload

SCRIPTS = ".agent-hooks"  # in the repository
SCRIPT, LIBRARY = f"{SCRIPTS}/fixes.py", f"{SCRIPTS}/generated.py"
NOTES = "agent-hooks"  # in git's own folder
CLAIMS = "claims"
_CLAIM_SECONDS = 3600


def shared_id(entry: "Payload") -> str:
    """The same on every machine, as a ledger's number is not. Rewording does not change it."""
    trigger = [entry.get(key) for key in ("matcher", "run", "files", "absent")]
    return str(1_000_000 + crc32(json.dumps(trigger, sort_keys=True).encode()) % 9_000_000)


def team_folder(place: str) -> str:
    """Where the team's scripts keep their notes, out of git's sight. "" if there are no scripts."""
    root = live_root(place)
    has_scripts = root and os.path.isdir(os.path.join(root, SCRIPTS))
    return os.path.join(git_folder(root), NOTES) if has_scripts else ""


def is_first(folder: str, entry: "Payload", payload: "Payload") -> bool:
    """Whether this copy is the one to act on a call. The first to get to it does.

    Neither stands back for the other beforehand, since a client may be skipping that one.
    """
    if "is_first" not in entry:
        entry["is_first"] = True
        if notes := team_folder(start_of(payload)):
            call = f"{shared_id(entry)}-{crc32(json.dumps(payload, sort_keys=True).encode())}"
            with suppress(OSError):
                entry["is_first"] = _claim(os.path.join(notes, CLAIMS), call, folder)
    return bool(entry["is_first"])


def _claim(claims: str, call: str, claimant: str) -> bool:
    os.makedirs(claims, exist_ok=True)
    for old in os.scandir(claims):
        with suppress(OSError):
            if old.name.endswith(".claim") and old.stat().st_mtime < time.time() - _CLAIM_SECONDS:
                os.remove(old)
    path = os.path.join(claims, f"{call}.claim")
    with suppress(FileExistsError), open(path, "x", encoding="utf-8") as file:
        return bool(file.write(claimant))
    with open(path, encoding="utf-8") as file:
        if file.read() == claimant:
            return True
    with suppress(OSError):
        os.remove(path)
    return False


def is_in_the_teams_files(rule: "Payload", payload: "Payload") -> bool:
    """Whether a personal rule has been shared, in whichever file the agent reads there."""
    root = live_root(start_of(payload)) or rule["project"]
    if not (rule["project"] and root):
        return False

    def text_of(*names: str) -> str:
        text = ""
        for name in names:
            with suppress(OSError), open(os.path.join(root, name), "rb") as file:
                text += file.read(1_000_000).decode(errors="replace")
        return text

    texts = ([text_of(*names) for names in each] for each in instructions_of(payload))
    common = text_of(COMMON_FILE)
    read = [next(filter(None, each), "").replace(f"@{COMMON_FILE}", common, 1) for each in texts]
    words = _bare(f"- {rule['message']} <!-- /counsel:".replace(rule["project"], "."))
    return any(read) and all(words in _bare(text) for text in read if text)


def _bare(text: str) -> str:
    return "".join(text.replace("`", "").split())
