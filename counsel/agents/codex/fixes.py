"""Where Codex takes each kind of remedy, and whether it trusts a hook. It skips any other."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from counsel.agents.codex.profile import codex_home
from counsel.agents.fixes import Fixes, ServerEntry
from counsel.agents.hooking import Handlers, Hooking, Team
from counsel.agents.loading import Look, raw_text
from counsel.core.documents import at, table
from counsel.core.toml import parsed_toml

_CONFIG = "config.toml"


class CodexHooking(Hooking):
    template = Path(__file__).with_name("hooks.json")
    file, project_file = "hooks.json", ".codex/hooks.json"
    trust_note = (
        "Codex runs a new hook only once you trust it: start `codex` and accept its prompt."
    )
    team = Team(project_file, template, trust_note, is_read_in_subfolders=True)
    is_trusted_by_place = counts_bytes = True

    def untrusted(self, file: Path, events: dict[str, Any], ours: Handlers) -> list[str]:
        """One that changed after it was trusted is not noticed: only Codex can check its hash."""
        trusted, names = _trusted(), {str(file), os.path.realpath(file)}
        return [
            event
            for event, groups in events.items()
            for place in _places(groups, ours)
            if not any(f"{name}:{_snake(event)}:{place}" in trusted for name in names)
        ]

    def untrusted_in_plugin(self, plugin: str) -> list[str]:
        trusted, events = _trusted(), ("SessionStart", "SessionEnd")
        return [e for e in events if f"{plugin}:hooks/hooks.json:{_snake(e)}:0:0" not in trusted]


class CodexFixes(Fixes):
    hooks = CodexHooking()
    folders = (".agents", ".codex")
    options = ("writable", "network")
    settings_note = "Codex reads this file only in a folder that you have told it to trust."
    command_sign = "$"
    plugin_verbs = ("add", "remove")

    def settings_file(self, root: str, *, is_teams: bool) -> Path:
        return (Path(root, ".codex") if root else codex_home()) / _CONFIG

    def server(self) -> ServerEntry:
        return ServerEntry(codex_home() / _CONFIG, "mcp_servers", by_hand="codex mcp add")

    def own_command(self, skill: Mapping[str, str]) -> dict[Path, str]:
        return {Path.home() / ".agents/skills/counsel" / name: skill[name] for name in skill}

    def has_plugin(self, plugin: str) -> bool:
        plugins = table(Look("").data(codex_home() / _CONFIG).get("plugins"))
        return bool(at(plugins.get(plugin), "enabled"))


FIXES = CodexFixes()


def _trusted() -> set[str]:
    file = codex_home() / _CONFIG
    state = table(at(parsed_toml(str(file), raw_text(file)), "hooks.state"))
    switched_on = (key for key, hook in state.items() if at(hook, "enabled") is not False)
    return {key for key in switched_on if at(state[key], "trusted_hash")}


def _places(groups: Any, ours: Handlers) -> list[str]:
    """Each as "GROUP:HANDLER", which is how Codex names a hook."""
    return [
        f"{number}:{group['hooks'].index(handler)}"
        for number, group in enumerate(groups if isinstance(groups, list) else ())
        if isinstance(group, dict)
        for handler in ours(group)
    ]


def _snake(event: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
