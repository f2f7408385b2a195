"""The command line by which a client starts our hook."""

import os
import shlex
import sys
from pathlib import Path


def command_for(action: str, folder: Path) -> str:
    """A shell command that is silent and succeeds, even once counsel has been removed."""
    script = Path(__file__).parent.with_name("hook.py")
    words = ["-I", "-S", str(script), action, str(folder)]
    if action == "record":  # It redacts what it records, which takes our dependencies.
        words = ["-P", "-m", "counsel.capture.cursor_hook"]
    elif action == "slash":  # It reads the ledger.
        words = ["-P", "-m", "counsel", "hook", "run", action]
    home = f"COUNSEL_HOME={shlex.quote(str(folder))} " if os.environ.get("COUNSEL_HOME") else ""
    return f"{home}{shlex.join([sys.executable, *words])} 2>/dev/null || true"
