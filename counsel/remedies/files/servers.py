"""counsel's entry among an agent's MCP servers, in JSON or in TOML."""

import os
import shutil
from collections.abc import Mapping
from typing import Any

from counsel.core.toml import toml_document
from counsel.remedies.files.agent_settings import Json, JsonChange, untouched
from counsel.remedies.files.changes import Change
from counsel.remedies.files.codex_config import written

NAME = "counsel"
_MODULE = ["-P", "-m", "counsel", "mcp"]


def server_entry(python: str, options: list[str], env: dict[str, str]) -> Json:
    entry: Json = {"command": python, "args": [*_MODULE, *options]}
    return entry | {"env": env} if env else entry


def _options_of(entry: Any) -> list[str] | None:
    """What follows `counsel mcp`. None for an entry that runs something else."""
    if not isinstance(entry, Mapping) or not isinstance(entry.get("args"), list):
        return None
    program = os.path.basename(str(entry.get("command"))).removesuffix(".exe")
    words = [program, *map(str, entry["args"])]
    for place in range(len(words)):
        if words[place : place + 2] == ["counsel", "mcp"]:
            return words[place + 2 :]
    return None


def _mended(path: str, found: Any, wanted: Json) -> Json:
    """The keys to set. One that the user registered keeps its options and its variables."""
    if found is None:
        return wanted
    if (options := _options_of(found)) is None:
        raise untouched(path, f"it has another MCP server called {NAME}")
    keys: Json = {}
    if not shutil.which(str(found.get("command"))):
        keys |= server_entry(wanted["command"], options, {})
    env = dict(found["env"]) if isinstance(found.get("env"), Mapping) else {}
    home = {name: value for name, value in wanted.get("env", {}).items() if name == "COUNSEL_HOME"}
    if not home.items() <= env.items():
        keys["env"] = wanted["env"] | env | home
    return keys


def _servers(path: str, settings: Any, key: str) -> Any:
    if not isinstance(servers := settings.get(key, {}), dict):
        raise untouched(path, f"{key} is not a table")
    return servers


def _plain(entry: Any) -> Any:
    """From the form in which `command` has the arguments too."""
    if not (isinstance(entry, dict) and isinstance(words := entry.get("command"), list) and words):
        return entry
    return entry | {"command": words[0], "args": words[1:], "env": entry.get("environment")}


def _as_one_list(keys: Json) -> Json:
    keys = {"environment" if key == "env" else key: value for key, value in keys.items()}
    if "command" in keys:
        keys["command"] = [keys["command"], *keys.pop("args")]
    return keys


class JsonServer(JsonChange, frozen=True):
    entry: Json
    table: str
    is_one_list: bool

    def _add(self, settings: Json) -> None:
        servers = _servers(self.path, settings, self.table)
        keys = _mended(self.path, _plain(servers.get(NAME)), self.entry)
        keys = _as_one_list(keys) if self.is_one_list else keys
        settings[self.table] = servers | {NAME: (servers.get(NAME) or {}) | keys}

    def _remove(self, settings: Json) -> None:
        # With no scope, `claude mcp add` files a server under the project.
        projects = settings["projects"] if isinstance(settings.get("projects"), dict) else {}
        for table in (settings, *projects.values()):
            servers = table.get(self.table) if isinstance(table, dict) else None
            if isinstance(servers, dict) and _options_of(_plain(servers.get(NAME))) is not None:
                del servers[NAME]
                if table is settings and not servers:
                    del settings[self.table]


class TomlServer(Change, frozen=True):
    entry: Json
    table: str

    def made(self, text: str | None) -> str | None:
        document = toml_document(self.path, text)
        found = _servers(self.path, document.unwrap(), self.table).get(NAME)
        if not (keys := _mended(self.path, found, self.entry)):
            return text
        if self.table not in document:
            document[self.table] = {NAME: keys}
        elif found is None:
            document[self.table][NAME] = keys
        else:
            document[self.table][NAME].update(keys)
        return written(self.path, document, text)

    def taken_back(self, text: str | None) -> str | None:
        document = toml_document(self.path, text)
        if _options_of(_servers(self.path, document.unwrap(), self.table).get(NAME)) is None:
            return text
        del document[self.table][NAME]
        if self.table in document and not document[self.table]:
            del document[self.table]
        return written(self.path, document, text)
