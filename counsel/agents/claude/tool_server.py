"""counsel's tools as an MCP server over claude's own pipes, the one kind that safe mode keeps."""

import json
from collections.abc import Sequence

from counsel.llm.dialogue import Dialogue
from counsel.llm.judge import Tool
from counsel.llm.process import Json, table
from counsel.llm.tool_server import reply_to

CONFIG = json.dumps({"mcpServers": {"counsel": {"type": "sdk", "name": "counsel"}}})
RULE = "mcp__counsel"


def names(tools: Sequence[Tool]) -> set[str]:
    return {f"{RULE}__{tool.name}" for tool in tools}


def response(event: Json, dialogue: Dialogue) -> Json:
    """The answer to a control request. Any that is not for the server is refused."""
    request = table(event.get("request"))
    if request.get("subtype") == "mcp_message":
        reply = reply_to(table(request.get("message")), dialogue)
        said: Json = {"subtype": "success", "response": {"mcp_response": reply}}
    else:
        said = {"subtype": "error", "error": "Not supported."}
    return {"type": "control_response", "response": said | {"request_id": event.get("request_id")}}
