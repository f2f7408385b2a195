"""The agents whose logs are read. A new one is an adapter and a line here."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from counsel.agents.claude.desktop import cowork_folders
from counsel.core.paths import claude_homes, codex_homes, cursor_home, state_dir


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


def _claude_folders() -> list[Path]:
    folders = [home / "projects" for home in claude_homes()]
    # Some versions of the client kept their logs here instead.
    older = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "claude/projects"
    if not os.environ.get("CLAUDE_CONFIG_DIR") and os.path.isdir(older):
        folders.append(older)
    return folders + cowork_folders()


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
            3,
            _claude_folders,
            "claude --resume {id}",
        ),
        Agent(
            "codex",
            "counsel.agents.codex.reader:CodexReader",
            3,
            lambda: [home / n for home in codex_homes() for n in ("sessions", "archived_sessions")],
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
        Agent("generic", "counsel.agents.generic.reader:GenericReader", 2, list),
    ]
}
