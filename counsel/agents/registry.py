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
CLIENT_NAMES = [*CLIENTS, "claude"]  # that a person may type
USUAL = next(iter(CLIENTS))  # where nothing shows which agent a person uses


def agent_name(agent: str) -> str:
    return CLIENTS[agent].title if agent in CLIENTS else agent
