"""The commands that register the server with an agent."""

import os
import shlex
from dataclasses import fields

from counsel.core.paths import state_dir
from counsel.core.settings import Settings

_PLACES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def registrations(arguments: list[str]) -> dict[str, str]:
    """Codex hands a server almost none of its environment, and so would lose `exclude`."""
    names = [*_PLACES, *(f"COUNSEL_{setting.name.upper()}" for setting in fields(Settings))]
    carried = {name: os.environ[name] for name in names if os.environ.get(name)}
    if os.environ.get("COUNSEL_HOME"):
        carried["COUNSEL_HOME"] = str(state_dir())
    options = [word for name, value in carried.items() for word in ("--env", f"{name}={value}")]
    rest = shlex.join(["counsel", *options, "--", "counsel", "mcp", *arguments])
    return {"claude-code": f"claude mcp add --scope user {rest}", "codex": f"codex mcp add {rest}"}
