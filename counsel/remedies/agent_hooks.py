"""Installing our hooks in each agent's settings."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from counsel.agents.fixes import every_fixes
from counsel.agents.hooking import Handlers, Hooking, Team, purposes_in
from counsel.agents.loading import loading_of
from counsel.agents.registry import CLIENTS, agent_name
from counsel.core.documents import at
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.wrapping import listed
from counsel.remedies.files import edits
from counsel.remedies.files.agent_settings import Hooks, action_of_handler, our_handlers, parsed
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.personal import kept_out_of_git
from counsel.remedies.files.scripts import ScriptHook
from counsel.remedies.hook_command import command_for
from counsel.remedies.live.copies import SCRIPT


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
            return f"every hook is switched off by {hooking_of(self.agent).switch_words}"
        if self.complete:
            return f"installed for {', '.join(self.events)}"
        if self.has_session_hooks:
            return "out of date; run counsel hook install"
        if self.events:
            return f"only those of fixes or /counsel, for {', '.join(self.events)}"
        return "not installed"


def installed_agents() -> list[str]:
    return [
        name
        for name, client in CLIENTS.items()
        if client.home().is_dir() or shutil.which(client.program)
    ]


def hookings() -> dict[str, Hooking]:
    """Of the agents that run command hooks."""
    return {agent: fixes.hooks for agent, fixes in every_fixes().items() if fixes.hooks}


def hooking_of(agent: str) -> Hooking:
    if agent not in (known := hookings()):
        raise CounselError(
            f"{agent_name(agent)} runs no command hooks.",
            f"counsel setup --agent {agent} adds what it does take.",
        )
    return known[agent]


def agents_for(purpose: str) -> list[str]:
    """Those whose hooks can serve it."""
    return [agent for agent, each in hookings().items() if purpose in purposes_in(each.template)]


def without_hooks(agents: Iterable[str], purpose: str) -> list[str]:
    return sorted((CLIENTS.keys() & agents).difference(agents_for(purpose)))


def no_hooks_in(agents: Iterable[str], kind: str) -> str:
    return f"A {kind} needs hooks that counsel cannot add to {listed([*map(agent_name, agents)])}"


def hook_file(agent: str, project: str | None) -> Path:
    hooks = hooking_of(agent)
    return Path(project, hooks.project_file) if project else CLIENTS[agent].home() / hooks.file


def hooking_in(path: str, root: str) -> Hooking:
    """Of the agent whose own file it is. Its home may have moved since."""
    own = [each for agent, each in hookings().items() if hook_file(agent, root) == Path(path)]
    alike = (each for each in hookings().values() if Path(path).match(each.file))
    return next(iter(own or alike), Hooking())


def hooks_change(agent: str, project: str | None, purpose: str | None, folder: Path) -> Hooks:
    """The entries for one purpose in the agent's template, or for all of them."""
    hooks = hooking_of(agent)
    templates = purposes_in(hooks.template)
    chosen = [templates[purpose]] if purpose else templates.values()
    events: dict[str, list[Any]] = {}
    for template in chosen:
        for event, entries in template.items():
            events[event] = [*events.get(event, ()), *entries]
    filled = _filled(events, partial(command_for, folder=folder))
    return Hooks(str(hook_file(agent, project)), project or "", filled, hooks.is_versioned)


def untrusted_events(hooks: Hooking, file: Path, ours: Handlers | None = None) -> list[str]:
    """Those whose hook was never trusted, or is switched off."""
    if not hooks.trust_note:
        return []
    events = parsed(str(file), edits.read(file, "")).get("hooks", {})
    return hooks.untrusted(file, events, ours or (lambda group: our_handlers(group.get("hooks"))))


def teams(in_use: Iterable[str] = CLIENTS) -> dict[str, Team]:
    """With those that are so common that a teammate is likely to use one."""
    return {
        agent: hooks.team
        for agent, hooks in hookings().items()
        if hooks.team and (agent in in_use or loading_of(agent).is_assumed)
    }


def team_hooks(project: str, purpose: str, in_use: Iterable[str]) -> Iterator[ScriptHook]:
    for team in teams(in_use).values():
        command = team.command.replace("SCRIPT", SCRIPT)
        for event, groups in purposes_in(team.template)[purpose].items():
            for group in groups:
                filled = _filled(group, partial(command.replace, "ACTION"))
                action = group["hooks"][0]["command"].partition(".")[0]
                yield ScriptHook(str(Path(project, team.file)), project, event, action, filled)


def teams_reading(change: AnyChange, in_use: Iterable[str] = CLIENTS) -> dict[str, Team]:
    """For the agents whose committed settings it changes."""
    path = Path(change.path)
    return {a: team for a, team in teams(in_use).items() if path == Path(change.root, team.file)}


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
    key, off = hooking_of(agent).switch
    return HookStatus(agent, path, events, complete, at(settings, key) is off, sweeps)
