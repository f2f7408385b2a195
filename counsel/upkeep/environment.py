"""The variables that a server needs from the shell in which it was registered."""

import os
from dataclasses import fields

from counsel.agents.registry import CLIENTS
from counsel.core.paths import state_dir
from counsel.core.settings import Settings

VARIABLES = (
    "COUNSEL_HOME",
    *(name for client in CLIENTS.values() for name in client.variables),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *(f"COUNSEL_{setting.name.upper()}" for setting in fields(Settings)),
)


def carried_variables() -> dict[str, str]:
    """Codex hands a server almost none of its environment, and so would lose `exclude`."""
    carried = {name: os.environ[name] for name in VARIABLES if os.environ.get(name)}
    if "COUNSEL_HOME" in carried:
        carried["COUNSEL_HOME"] = str(state_dir())
    return carried
