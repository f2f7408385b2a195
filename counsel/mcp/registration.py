"""The commands that register the server with an agent."""

import shlex

from counsel.agents.fixes import every_fixes
from counsel.upkeep.environment import carried_variables


def registrations(arguments: list[str]) -> dict[str, str]:
    pairs = carried_variables().items()
    options = [word for name, value in pairs for word in ("--env", f"{name}={value}")]
    rest = shlex.join(["counsel", *options, "--", "counsel", "mcp", *arguments])
    servers = {agent: fixes.server() for agent, fixes in every_fixes().items()}
    return {
        a: f"{server.by_hand} {rest}" for a, server in servers.items() if server and server.by_hand
    }
