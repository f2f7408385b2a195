"""The MCP servers that are set up for a project. Only their names are taken."""

from collections.abc import Iterator
from typing import NamedTuple

from counsel.agents.loading import loading_of
from counsel.core.paths import shown
from counsel.core.redaction import redact
from counsel.setup.fault import line_of
from counsel.setup.project import Setup


class ConfiguredServer(NamedTuple):
    name: str
    file: str
    line: int
    readers: frozenset[str]
    since: int  # 0 where nothing dates it


def servers_of(setup: Setup) -> Iterator[ConfiguredServer]:
    off = {agent: loading_of(agent).servers_off(setup.look) for agent in setup.agents}
    for agent in setup.agents:
        for name, path in loading_of(agent).private_servers(setup.look):
            if name not in off[agent]:
                yield ConfiguredServer(redact(name), shown(path), 0, frozenset([agent]), 0)
    for file in setup.of_kind("settings"):
        for name in sorted(file.config.servers) if file.is_the_projects and not file.logged else ():
            asked = (a for a, load in file.taken() if load.has_servers and name not in off[a])
            if readers := frozenset(asked):
                line = line_of(file.text, name)
                yield ConfiguredServer(name, file.name, line, readers, setup.changed[file.name])
