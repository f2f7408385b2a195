"""The command that takes a session up again."""

import os

from counsel.agents.registry import AGENTS
from counsel.core.events import Session
from counsel.core.shells import to_type
from counsel.core.text import inert


def resume_command(session: Session) -> str | None:
    """None when the agent has none, or when the log's id or folder is not safe to paste."""
    agent, both = AGENTS.get(session.agent), session.id + session.cwd
    is_odd = inert(both) != both or "\n" in both or "[redacted" in both
    if not (agent and agent.resume) or is_odd or "-" in (session.id[:1], session.cwd[:1]):
        return None
    command = agent.resume.format(id=to_type(session.id))
    then = ";" if os.name == "nt" else " &&"  # Windows PowerShell has no &&.
    return f"cd {to_type(session.cwd)}{then} {command}" if session.cwd else command
