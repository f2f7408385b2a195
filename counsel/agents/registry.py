"""The agents whose logs are read. A new one is an adapter and a line here."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from counsel.core.paths import claude_home, codex_home, cursor_home, state_dir


class Agent(NamedTuple):
    name: str
    reader: str  # "module:class", imported only when there is something to read
    version: int  # raise it to read every log of this agent again
    folders: Callable[[], list[Path]]
    resume: str = ""  # the command that resumes a session, given its id
    suffixes: tuple[str, ...] = (".jsonl",)


def cursor_spool() -> Path:
    """Where our hook keeps the outcomes that Cursor's transcripts lack."""
    return state_dir() / "cursor"


def _cursor_folders() -> list[Path]:
    # A project's folder holds much else, which is not worth walking at every command.
    projects = cursor_home() / "projects"
    transcripts = sorted(projects.glob("*/agent-transcripts")) if projects.is_dir() else []
    return [*(transcripts or [projects]), *filter(Path.is_dir, [cursor_spool()])]


AGENTS = {
    agent.name: agent
    for agent in [
        Agent(
            "claude-code",
            "counsel.agents.claude.reader:ClaudeReader",
            2,
            lambda: [claude_home() / "projects"],
            "claude --resume {id}",
        ),
        Agent(
            "codex",
            "counsel.agents.codex.reader:CodexReader",
            2,
            lambda: [codex_home() / "sessions", codex_home() / "archived_sessions"],
            "codex resume {id}",
            (".jsonl", ".jsonl.zst"),
        ),
        Agent(
            "cursor",
            "counsel.agents.cursor.reader:CursorReader",
            2,
            _cursor_folders,
            "cursor-agent --resume {id}",
        ),
        Agent("generic", "counsel.agents.generic.reader:GenericReader", 1, list),
    ]
}
