"""What `counsel setup` adds to an agent. `doctor` and `uninstall` read the same list."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from counsel.agents.fixes import SKILL, ServerEntry, fixes_of
from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import shown
from counsel.core.shells import to_type
from counsel.remedies import agent_hooks as hooks
from counsel.remedies.files import edits
from counsel.remedies.files.changes import Change, OwnFile
from counsel.remedies.files.edits import FileEdit
from counsel.remedies.files.servers import JsonServer, TomlServer, server_entry
from counsel.remedies.files.status_line import StatusLine
from counsel.remedies.hook_command import status_line_command
from counsel.upkeep.environment import carried_variables

PLUGIN = Path(__file__).parents[1] / "plugin"
PLUGIN_ID = "counsel@counsel"
_SKILL_FILES = (SKILL, "agents/openai.yaml")
_ABOUT = {
    "hooks": "When a session ends, counsel reads it and may send your turns to the judge, within "
    "a daily cap. When one starts, it says if advice is waiting.",
    "mcp": "The agent can search this project's earlier sessions, and recall what fixed an error. "
    "Its vendor sees what it reads.",
    "command": "Go through this project's advice without leaving the agent. A fix is applied only "
    "when you confirm it yourself.",
    "statusline": "Shows the context used, the nearest plan limit and the pending count. If you "
    "have a status line, it stays, and counsel's goes below it.",
}
PART_NAMES = tuple(_ABOUT)


@dataclass(frozen=True)
class Part:
    agent: str
    name: str
    label: str
    changes: tuple[Change, ...]

    @property
    def about(self) -> str:
        return _ABOUT[self.name]

    @property
    def is_from_plugin(self) -> bool:
        """No plugin can set a status line."""
        return self.name != "statusline" and has_plugin(self.agent)

    def to_add(self, folder: Path) -> list[FileEdit]:
        """Empty when it is in place."""
        own = fixes_of(self.agent).rival_command()
        if self.name == "command" and own and own.exists():
            raise CounselError(f"You have a /counsel of your own, in {shown(own)}.", "Rename it.")
        return edits.edits_for(folder, make=self.changes)

    def to_remove(self, folder: Path) -> list[FileEdit]:
        """Empty when none of it is there."""
        return edits.edits_for(folder, take_back=[c for c in self.changes if may_hold(c)])

    def add(self, folder: Path) -> None:
        """It is planned again, since a running agent rewrites its own files at any moment."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(folder, "actions"):
            edits.write(self.to_add(folder), folder)


def parts_of(agent: str, folder: Path) -> list[Part]:
    fixes, parts = fixes_of(agent), []
    if fixes.hooks:
        session = hooks.hooks_change(agent, None, "session", folder)
        parts.append(Part(agent, "hooks", "hooks", (session,)))
    if server := fixes.server():
        parts.append(Part(agent, "mcp", "MCP server", (_server(server),)))
    skill = {name: (PLUGIN / "skills/counsel" / name).read_text("utf-8") for name in _SKILL_FILES}
    command: list[Change] = [OwnFile(str(f), "", t) for f, t in fixes.own_command(skill).items()]
    if agent in hooks.agents_for("slash"):
        command.append(hooks.hooks_change(agent, None, "slash", folder))
    if command:
        parts.append(Part(agent, "command", f"{fixes.command_sign}counsel", tuple(command)))
    if CLIENTS[agent].has_status_line:
        line = StatusLine(str(hooks.hook_file(agent, None)), "", status_line_command(folder))
        parts.append(Part(agent, "statusline", "status line", (line,)))
    return parts


def is_set_up(folder: Path) -> bool:
    """Whether any agent has any part."""
    parts = (part for agent in hooks.installed_agents() for part in parts_of(agent, folder))
    with suppress(CounselError):  # A broken file is for `doctor` to name.
        return any(part.is_from_plugin or part.to_remove(folder) for part in parts)
    return False


def may_hold(change: Change) -> bool:
    """A file that is not about us is none of our business, however broken it is."""
    if not (os.path.isfile(change.path) and os.access(change.path, os.R_OK)):
        return False
    data = Path(change.path).read_bytes()
    if isinstance(change, OwnFile):
        return data.replace(b"\r\n", b"\n") == change.content.encode()
    return (b'"counsel"' if isinstance(change, JsonServer) else b"counsel") in data


def has_plugin(agent: str) -> bool:
    return fixes_of(agent).has_plugin(PLUGIN_ID)


def commands_to_add_plugin(agent: str) -> list[str]:
    """Empty for an agent that takes no plugin."""
    program, verbs = CLIENTS[agent].program, fixes_of(agent).plugin_verbs
    if not verbs:
        return []
    return [
        f"{program} plugin marketplace add {to_type(str(PLUGIN))}",
        f"{program} plugin {verbs[0]} {PLUGIN_ID}",
    ]


def commands_to_remove_plugin(agent: str) -> list[str]:
    """Empty unless the agent has it."""
    program, verbs = CLIENTS[agent].program, fixes_of(agent).plugin_verbs
    if not (verbs and has_plugin(agent)):
        return []
    return [
        f"{program} plugin {verbs[1]} {PLUGIN_ID}",
        f"{program} plugin marketplace remove counsel",
    ]


def _server(server: ServerEntry) -> Change:
    entry = {**server.more, **server_entry(sys.executable, [*server.options], carried_variables())}
    if server.file.suffix == ".toml":
        return TomlServer(str(server.file), "", entry, server.table)
    return JsonServer(str(server.file), "", entry, server.table, server.is_one_list)
