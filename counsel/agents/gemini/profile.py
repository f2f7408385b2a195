"""Where Gemini CLI keeps things."""

import os
from pathlib import Path

from counsel.agents.profile import Agent, Client

CHATS = "chats"


def gemini_home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def _folders() -> list[Path]:
    # A project's folder holds much else, which is not worth walking at every command.
    projects = gemini_home() / "tmp"
    return (sorted(projects.glob(f"*/{CHATS}")) if projects.is_dir() else []) or [projects]


def _is_log(path: str) -> bool:
    """A subagent's is in a folder that is named for its session."""
    *folders, name = path.split(os.sep)
    is_ours = CHATS in folders[-2:] or name.startswith("session-")
    return is_ours and name.endswith((".jsonl", ".json"))


AGENT = Agent(
    "gemini",
    "counsel.agents.gemini.reader:GeminiReader",
    1,
    _folders,
    "gemini --resume {id}",
    loading="counsel.agents.gemini.loading:LOADING",
    is_log=_is_log,
    client=Client(
        title="Gemini CLI",
        program="gemini",
        home=gemini_home,
        judge="counsel.agents.gemini.judge:GeminiJudge",
        fixes="counsel.agents.gemini.fixes:FIXES",
        task_options=("--prompt-interactive",),
        variables=("GEMINI_CLI_HOME",),
    ),
)
