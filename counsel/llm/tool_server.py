"""counsel's tools as an MCP server, whatever carries its messages."""

from counsel.llm.dialogue import Dialogue
from counsel.llm.judge import Tool
from counsel.llm.process import Json, table

NAME = "counsel"
# Otherwise claude puts a result of over 50,000 characters in a file, and sends a preview.
_WHOLE_RESULTS = {"anthropic/maxResultSizeChars": 500_000}


def reply_to(message: Json, dialogue: Dialogue) -> Json:
    reply = {"jsonrpc": "2.0"} | ({"id": message["id"]} if "id" in message else {})
    return reply | _outcome(message, dialogue)


def _outcome(message: Json, dialogue: Dialogue) -> Json:
    params = table(message.get("params"))
    match message.get("method"):
        case "initialize":
            server = {"serverInfo": {"name": NAME, "version": "1"}}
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
