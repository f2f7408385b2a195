"""The agents, as their users call them."""

_NAMES = {"claude-code": "Claude Code", "codex": "Codex", "cursor": "Cursor"}


def agent_name(agent: str) -> str:
    return _NAMES.get(agent, agent)
