"""The MCP server: which tools it has."""

import asyncio
import json
from typing import Any

from mcp.server import MCPServer

from counsel.core.settings import Settings
from counsel.mcp import advice, daily, history, terminal
from counsel.mcp.access import Access
from counsel.mcp.quick_start import IDENTITY, INSTRUCTIONS, TOOLS_FILE
from counsel.mcp.tools import Tool, register

_READING: list[Tool] = [
    advice.status,
    history.search,
    history.recall,
    history.sessions,
    history.events,
    history.event,
    advice.lessons,
    advice.suggestions,
    advice.suggestion,
    *daily.TOOLS,
    *terminal.TOOLS,
]


def build_server(access: Access) -> MCPServer:
    server = MCPServer(
        IDENTITY["name"],
        instructions=INSTRUCTIONS,
        version=IDENTITY["version"],
        log_level="WARNING",
    )
    for tool in _READING:
        register(server, access, tool)
    register(server, access, history.add_note, read_only=False)
    return server


def listed_tools() -> list[dict[str, Any]]:
    tools = asyncio.run(build_server(Access(Settings(), None)).list_tools())
    return [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]


if __name__ == "__main__":
    TOOLS_FILE.write_text(json.dumps(listed_tools(), indent=1) + "\n")
