"""The MCP servers that are set up for a project. Only their names are taken."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from counsel.core.paths import claude_home, shown
from counsel.core.redaction import redact
from counsel.setup.documents import data_in, table, texts
from counsel.setup.fault import line_of
from counsel.setup.places import raw_text
from counsel.setup.project import Setup
from counsel.setup.rules import CLAUDE, OTHERS, Readers


class Server(NamedTuple):
    name: str
    file: str
    line: int
    readers: Readers
    since: int  # 0 where nothing dates it


def servers_of(setup: Setup) -> Iterator[Server]:
    folder = claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    own = folder / ".claude.json"
    here = table(table(data_in(own.name, raw_text(own)).get("projects")).get(setup.project))
    off = {*texts(here.get("disabledMcpServers")), *texts(here.get("disabledMcpjsonServers"))}
    for name in sorted(table(here.get("mcpServers")).keys() - off):
        yield Server(redact(name), shown(own), 0, CLAUDE, 0)
    for file in setup.of_kind("settings"):
        if file.name in (".mcp.json", ".codex/config.toml") and not file.logged:
            data = data_in(file.name, file.text)
            readers = CLAUDE if file.name == ".mcp.json" else OTHERS
            for name, server in table(data.get("mcpServers") or data.get("mcp_servers")).items():
                if name not in off and table(server).get("enabled") is not False:
                    line = line_of(file.text, name)
                    yield Server(name, file.name, line, readers, setup.changed[file.name])
