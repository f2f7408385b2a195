"""Installing our hooks in each agent's settings."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import bundled, shown
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Hooks, action_of_handler, our_handlers, parsed
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.personal import kept_out_of_git
from counsel.remedies.files.scripts import ScriptHook
from counsel.remedies.hook_command import command_for
from counsel.remedies.live.copies import SCRIPT

TRUST_NOTE = "Codex runs a new hook only once you trust it: start `codex` and accept its prompt."


@dataclass(frozen=True)
class HookStatus:
    agent: str
    file: Path
    events: list[str]  # that have a hook of ours
    complete: bool  # the session hooks are there, and point at this counsel
    switched_off: bool
    has_session_hooks: bool

    @property
    def summary(self) -> str:
        if self.switched_off:
            return "every hook is switched off by disableAllHooks"
        if self.complete:
            return f"installed for {', '.join(self.events)}"
        if self.has_session_hooks:
            return "out of date; run counsel hook install"
        if self.events:
            return f"only those of fixes or /counsel, for {', '.join(self.events)}"
        return "not installed"


@dataclass(frozen=True)
class Team:
    """How an agent takes hooks from a repository."""

    file: str
    is_read_in_subfolders: bool  # when a session starts in one
    caveat: str
    command: str  # that starts SCRIPT with ACTION


def installed_agents() -> list[str]:
    return [
        name
        for name, client in CLIENTS.items()
        if client.home().is_dir() or shutil.which(client.program)
    ]


def hook_file(agent: str, project: str | None) -> Path:
    client = CLIENTS[agent]
    return Path(project, client.project_hook_file) if project else client.home() / client.hook_file


def switched_off_note(project: str) -> str:
    """Empty unless Claude Code is told to run no hooks there."""
    local = hook_file("claude-code", project)
    for file in (local, local.with_name("settings.json"), hook_file("claude-code", None)):
        with suppress(CounselError):  # The client passes over a file that it cannot read.
            value = parsed(str(file), edits.read(file, "")).get("disableAllHooks")
            if isinstance(value, bool):
                return f"It does nothing while {shown(file)} has disableAllHooks." if value else ""
    return ""


def hooks_change(agent: str, project: str | None, purpose: str | None, folder: Path) -> Hooks:
    """The entries for one purpose in the agent's template, or for all of them."""
    templates = json.loads(bundled("hooks", f"{agent}.json"))
    chosen = [templates[purpose]] if purpose else templates.values()
    events: dict[str, list[Any]] = {}
    for template in chosen:
        for event, entries in template.items():
            events[event] = [*events.get(event, ()), *entries]
    path = str(hook_file(agent, project))
    versioned = CLIENTS[agent].has_versioned_hooks
    filled = _filled(events, partial(command_for, folder=folder))
    return Hooks(path, project or "", filled, versioned=versioned)


def team_hooks(project: str, purpose: str) -> Iterator[ScriptHook]:
    """For every agent that can run one, since nobody knows which a teammate uses."""
    for agent, team in teams().items():
        command = team.command.replace("SCRIPT", SCRIPT)
        for event, groups in json.loads(bundled("hooks", f"{agent}.json"))[purpose].items():
            for group in groups:
                filled = _filled(group, partial(command.replace, "ACTION"))
                action = group["hooks"][0]["command"]
                yield ScriptHook(str(Path(project, team.file)), project, event, action, filled)


def team_agent_of(change: AnyChange) -> str:
    """The agent whose committed settings it changes, if any."""
    own = (
        name for name, team in teams().items() if Path(change.path) == Path(change.root, team.file)
    )
    return next(own, "")


def teams() -> dict[str, Team]:
    return {name: Team(**each) for name, each in json.loads(bundled("hooks", "team.json")).items()}


def _filled(node: Any, command: Callable[[str], str]) -> Any:
    if isinstance(node, list):
        return [_filled(item, command) for item in node]
    if not isinstance(node, dict):
        return node
    return {k: command(v) if k == "command" else _filled(v, command) for k, v in node.items()}


def changes_for(
    agent: str, project: str | None, purpose: str | None, folder: Path
) -> list[AnyChange]:
    change = hooks_change(agent, project, purpose, folder)
    return [*kept_out_of_git(project or "", change.path), change]


def install(agent: str, project: str | None, folder: Path) -> bool:
    """False when they were there already."""
    with locked(folder, "actions"):
        planned = edits.edits_for(folder, make=changes_for(agent, project, "session", folder))
        edits.write(planned, folder)
    return bool(planned)


def uninstall(agent: str, project: str | None, folder: Path) -> bool:
    """False when there were none."""
    with locked(folder, "actions"):
        planned = edits.edits_for(folder, take_back=changes_for(agent, project, None, folder))
        edits.write(planned, folder)
    return bool(planned)


def status(agent: str, project: str | None, folder: Path) -> HookStatus:
    path = hook_file(agent, project)
    settings = parsed(str(path), edits.read(path, project or ""))
    hooks = settings["hooks"] if isinstance(settings.get("hooks"), dict) else {}
    events = [event for event, entries in hooks.items() if any(our_handlers(entries))]
    complete = not edits.edits_for(folder, make=[hooks_change(agent, project, "session", folder)])
    ours = (action_of_handler(each) for entries in hooks.values() for each in our_handlers(entries))
    sweeps = any(action.startswith("session-") for action in ours)
    return HookStatus(
        agent, path, events, complete, settings.get("disableAllHooks") is True, sweeps
    )
