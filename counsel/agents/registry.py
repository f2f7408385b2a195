"""The agents. A new one is an adapter and an entry here."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from counsel.agents.claude.desktop import cowork_folders
from counsel.core.paths import (
    claude_home,
    claude_homes,
    codex_home,
    codex_homes,
    cursor_home,
    state_dir,
)


class Client(NamedTuple):
    """An agent's program on this machine, which counsel can add its hooks to."""

    title: str  # as its users call it
    program: str
    home: Callable[[], Path]
    hook_file: str  # in its home
    project_hook_file: str
    has_versioned_hooks: bool = False  # that file must state its format's version
    asks_for_trust: bool = False  # before it runs a new hook
    runs_remedies: bool = False  # its hooks can carry a guard, a hint or a job
    plugin_verbs: tuple[str, str] | None = None  # to add a plugin, and to remove one
    plan_models: tuple[str, ...] = ()  # words in the names of models that its plan's limits cover
    login: tuple[str, str] = ("", "")  # its arguments to say who is logged in, and to log in
    judge: str = ""  # "module:class", imported only when it is to judge
    replay: str = ""  # likewise, for a trial


class Agent(NamedTuple):
    name: str
    reader: str  # "module:class", imported only when there is something to read
    version: int  # raise it to read every log of this agent again
    folders: Callable[[], list[Path]]
    resume: str = ""  # the command that resumes a session, given its id
    suffixes: tuple[str, ...] = (".jsonl",)
    client: Client | None = None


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
            5,
            _claude_folders,
            "claude --resume {id}",
            client=Client(
                title="Claude Code",
                program="claude",
                home=claude_home,
                hook_file="settings.json",
                project_hook_file=".claude/settings.local.json",
                runs_remedies=True,
                plugin_verbs=("install", "uninstall"),
                plan_models=("claude",),
                login=("auth status", "auth login"),
                judge="counsel.agents.claude.judge:ClaudeJudge",
                replay="counsel.agents.claude.replay:ClaudeReplayer",
            ),
        ),
        Agent(
            "codex",
            "counsel.agents.codex.reader:CodexReader",
            5,
            lambda: [home / n for home in codex_homes() for n in ("sessions", "archived_sessions")],
            "codex resume {id}",
            (".jsonl", ".jsonl.zst"),
            client=Client(
                title="Codex",
                program="codex",
                home=codex_home,
                hook_file="hooks.json",
                project_hook_file=".codex/hooks.json",
                asks_for_trust=True,
                runs_remedies=True,
                plugin_verbs=("add", "remove"),
                plan_models=("gpt", "codex", "o3", "o4", "unknown"),
                login=("login status", "login"),
                judge="counsel.agents.codex.judge:CodexJudge",
                replay="counsel.agents.codex.replay:CodexReplayer",
            ),
        ),
        Agent(
            "cursor",
            "counsel.agents.cursor.reader:CursorReader",
            3,
            _cursor_folders,
            "cursor-agent --resume {id}",
            client=Client(
                title="Cursor",
                program="cursor-agent",
                home=cursor_home,
                hook_file="hooks.json",
                project_hook_file=".cursor/hooks.json",
                has_versioned_hooks=True,
            ),
        ),
        Agent("generic", "counsel.agents.generic.reader:GenericReader", 2, list),
    ]
}
CLIENTS = {name: agent.client for name, agent in AGENTS.items() if agent.client}


def agent_name(agent: str) -> str:
    return CLIENTS[agent].title if agent in CLIENTS else agent
