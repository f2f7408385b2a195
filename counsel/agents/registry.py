"""The agents. A new one is a folder and a line here."""

from importlib import import_module

from counsel.agents.profile import Agent

# A file that is imported belongs to the first that recognises it.
_FOLDERS = (
    "claude",
    "codex",
    "cursor",
    "copilot",
    "opencode",
    "gemini",
    "generic",
)
AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (import_module(f"counsel.agents.{folder}.profile").AGENT for folder in _FOLDERS)
}
CLIENTS = {name: agent.client for name, agent in AGENTS.items() if agent.client}


def agent_name(agent: str) -> str:
    known = AGENTS.get(agent)
    return ((known.client or known).title or agent) if known else agent
