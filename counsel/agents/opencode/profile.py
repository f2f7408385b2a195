"""Where OpenCode keeps things. It uses the XDG folders on every system."""

import os
from pathlib import Path

from counsel.agents.profile import Agent, Client


def opencode_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "opencode"


def _databases() -> list[Path]:
    """A build from another release channel has a database of its own."""
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / "opencode"
    found = [data / "opencode.db", *(sorted(data.glob("opencode-*.db")) if data.is_dir() else ())]
    chosen = os.environ.get("OPENCODE_DB", "")
    return [*found, data / chosen] if _is_database(chosen) else found


def _is_database(path: str) -> bool:
    return path.endswith((".db", ".sqlite", ".sqlite3"))


AGENT = Agent(
    "opencode",
    "counsel.agents.opencode.reader:OpenCodeReader",
    1,
    _databases,
    "opencode --session {id}",
    loading="counsel.agents.opencode.loading:LOADING",
    is_log=_is_database,
    # Beside its database are snapshots and whole checkouts, with databases of their own.
    may_hold_logs=lambda folder: not os.path.exists(f"{os.path.dirname(folder)}/opencode.db"),
    is_database=_is_database,
    client=Client(
        title="OpenCode",
        program="opencode",
        home=opencode_home,
        judge="counsel.agents.opencode.judge:OpenCodeJudge",
        fixes="counsel.agents.opencode.fixes:FIXES",
        task_options=("--prompt",),
        variables=("OPENCODE_DB",),
    ),
)
