"""Where Claude Code keeps things, and what it can do."""

import os
from pathlib import Path

from counsel.agents.claude.desktop import cowork_folders, is_stray, session_records
from counsel.agents.profile import Agent, Client
from counsel.core.paths import homes


def claude_home() -> Path:
    return _homes()[0]


def _homes() -> list[Path]:
    return homes("CLAUDE_CONFIG_DIR", "~/.claude")


def _folders() -> list[Path]:
    folders = [home / "projects" for home in _homes()]
    # Some versions of the client kept their logs here instead.
    older = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "claude/projects"
    if not os.environ.get("CLAUDE_CONFIG_DIR") and os.path.isdir(older):
        folders.append(older)
    return folders + cowork_folders()


AGENT = Agent(
    "claude-code",
    "counsel.agents.claude.reader:ClaudeReader",
    5,
    _folders,
    "claude --resume {id}",
    loading="counsel.agents.claude.loading:LOADING",
    is_log=lambda path: path.endswith(".jsonl") and not is_stray(path),
    name_files=("custom-title.json", "sessions-index.json", "local_*.json"),
    other_name_files=lambda folders: session_records(),
    client=Client(
        title="Claude Code",
        program="claude",
        home=claude_home,
        fixes="counsel.agents.claude.fixes:FIXES",
        variables=("CLAUDE_CONFIG_DIR",),
        plan_models=("claude",),
        has_status_line=True,
        login=("auth status", "auth login"),
        judge="counsel.agents.claude.judge:ClaudeJudge",
        replay="counsel.agents.claude.replay:ClaudeReplayer",
    ),
)
