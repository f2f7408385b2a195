"""How hooks speak. The hook imports this, and a team's script has a copy.

counsel's hook speaks as Claude Code and Codex do. A client that differs has a `dialect.py`, whose
`heard` turns its payload into that form, or into None for one to pass over, and whose `said` turns
the answer back. Its template names its folder after each action, as in `hint.gemini`.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Payload = dict[str, Any]

COMMON_FILE = "AGENTS.md"


def guest(payload: "Payload") -> str:
    """The dialect of another client that is running a hook from Claude Code's settings."""
    return "copilot" if "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ else ""


def start_of(payload: "Payload") -> str:
    """The folder in which the session started."""
    return os.environ.get("CLAUDE_PROJECT_DIR") or str(payload.get("cwd", ""))


def instructions_of(payload: "Payload") -> "Sequence[Sequence[Sequence[str]]]":
    """For each client that it may be, groups of files, of which it reads the first with text."""
    owns = (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.override.md",))
    named = payload.get("instruction_files")
    return [[named]] if named else [[own, [COMMON_FILE]] for own in owns]


def shows_notices(payload: "Payload") -> bool:
    """Cursor runs Claude Code's hooks too, and shows nothing that they print."""
    return "cursor_version" not in payload


def answers_command(payload: "Payload") -> bool:
    """Whether our hook would answer /counsel in this session."""
    from counsel.agents.claude.profile import claude_home

    is_there = "CLAUDE_PLUGIN_ROOT" in os.environ or (claude_home() / "skills/counsel").is_dir()
    return is_there and "CLAUDE_PROJECT_DIR" in os.environ and "timestamp" not in payload
