"""Where Claude Desktop keeps Cowork's logs, and its own record of each session."""

import json
import os
import sys
from pathlib import Path

COWORK = "local-agent-mode-sessions"
_CODE = "claude-code-sessions"
_ACCOUNTS = ("*/*", "*/*/agent")


def cowork_folders() -> list[Path]:
    return _matching([COWORK], "local_*/.claude/projects")


def session_records() -> list[Path]:
    return _matching([COWORK, _CODE], "local_*.json")


def is_stray(path: str) -> bool:
    """Beside a Cowork session's log are an audit copy of it and the user's own files."""
    return COWORK in path and f"{os.sep}.claude{os.sep}projects{os.sep}" not in path


def shared_folders(log: str) -> list[str]:
    """The user's folders that a Cowork session was given. Its log has only the sandbox's paths."""
    session = Path(log.partition(f"{os.sep}.claude{os.sep}projects{os.sep}")[0])
    if COWORK not in log or not (file := session.with_name(f"{session.name}.json")).is_file():
        return []
    try:
        folders = json.loads(file.read_bytes())["userSelectedFolders"]
        return [folder.encode(errors="replace").decode() for folder in folders]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _matching(kinds: list[str], pattern: str) -> list[Path]:
    roots = [root for app in _app_folders() for kind in kinds if os.path.isdir(root := app / kind)]
    return sorted(p for root in roots for up in _ACCOUNTS for p in root.glob(f"{up}/{pattern}"))


def _app_folders() -> list[Path]:
    if sys.platform == "darwin":
        return [Path.home() / "Library/Application Support/Claude"]
    if sys.platform == "win32":
        packages = Path(os.environ.get("LOCALAPPDATA", "")) / "Packages"
        from_store = packages.glob("*Claude_*/LocalCache/Roaming/Claude")
        return [Path(os.environ.get("APPDATA", "")) / "Claude", *from_store]
    return [Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "Claude"]
