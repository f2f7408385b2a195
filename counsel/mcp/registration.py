"""The commands that register the server with an agent."""

import shlex

from counsel.upkeep.environment import carried_variables


def registrations(arguments: list[str]) -> dict[str, str]:
    pairs = carried_variables().items()
    options = [word for name, value in pairs for word in ("--env", f"{name}={value}")]
    rest = shlex.join(["counsel", *options, "--", "counsel", "mcp", *arguments])
    return {"claude-code": f"claude mcp add --scope user {rest}", "codex": f"codex mcp add {rest}"}
