"""counsel's tools as an MCP server over claude's own pipes, the one kind that safe mode keeps."""

import json
from collections.abc import Sequence

from counsel.llm.dialogue import Dialogue
from counsel.llm.judge import Tool
from counsel.llm.process import Json, table

CONFIG = json.dumps({"mcpServers": {"counsel": {"type": "sdk", "name": "counsel"}}})
RULE = "mcp__counsel"
# Otherwise a result of over 50,000 characters is put in a file, and the model gets a preview.
_WHOLE_RESULTS = {"anthropic/maxResultSizeChars": 500_000}


def names(tools: Sequence[Tool]) -> set[str]:
    return {f"{RULE}__{tool.name}" for tool in tools}


def response(event: Json, dialogue: Dialogue) -> Json:
    """The answer to a control request. Any that is not for the server is refused."""
    request = table(event.get("request"))
    if request.get("subtype") == "mcp_message":
        message = table(request.get("message"))
        reply = {"jsonrpc": "2.0"} | ({"id": message["id"]} if "id" in message else {})
        reply |= _outcome(message, dialogue)
        said: Json = {"subtype": "success", "response": {"mcp_response": reply}}
    else:
        said = {"subtype": "error", "error": "Not supported."}
    return {"type": "control_response", "response": said | {"request_id": event.get("request_id")}}


def _outcome(message: Json, dialogue: Dialogue) -> Json:
    params = table(message.get("params"))
    match message.get("method"):
        case "initialize":
            server = {"serverInfo": {"name": "counsel", "version": "1"}}
            version = {"protocolVersion": params.get("protocolVersion")}
            return {"result": server | version | {"capabilities": {"tools": {}}}}
        case "tools/list":
            return {"result": {"tools": [_listed(tool) for tool in dialogue.conversation.tools]}}
        case "tools/call":
            text = dialogue.call(str(params.get("name")), params.get("arguments", {}))
            return {"result": {"content": [{"type": "text", "text": text}]}}
        case method if method == "ping" or "id" not in message:
            return {"result": {}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def _listed(tool: Tool) -> Json:
    about = {"name": tool.name, "description": tool.description}
    return about | {"inputSchema": tool.schema, "_meta": _WHOLE_RESULTS}
