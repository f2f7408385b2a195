"""Tool calls for a small model: each reply is one JSON object, which a grammar holds to its form.

A server's own tool calling depends on the model's template, and small models often break it.
"""

import json
from collections.abc import Sequence
from typing import Any

from counsel.llm.judge import Tool

STOP = "stop_here"
_HOW = f"""Call one tool in each reply. A reply is one JSON object and nothing else:
{{"tool": "NAME", "arguments": {{...}}}}
The next message gives the result. When you have finished, reply:
{{"tool": "{STOP}", "arguments": {{}}}}

The tools, each with the JSON Schema of its arguments:"""


def instructions(tools: Sequence[Tool]) -> str:
    """The model never sees the grammar, so it has to be told."""
    listed = (
        f"{tool.name}: {tool.description}\n{json.dumps(tool.schema, separators=(',', ':'))}"
        for tool in tools
    )
    return "\n\n".join([_HOW, *listed])


def step_schema(tools: Sequence[Tool]) -> dict[str, Any]:
    choices, definitions = [], dict[str, Any]()
    for tool in [*tools, Tool(STOP, "", {"type": "object", "properties": {}})]:
        # References start from the root, where two tools may use one name for different things.
        text = json.dumps(tool.schema).replace('"#/$defs/', f'"#/$defs/{tool.name}_')
        arguments = json.loads(text)
        definitions |= {f"{tool.name}_{k}": v for k, v in arguments.pop("$defs", {}).items()}
        fields = {"tool": {"type": "string", "enum": [tool.name]}, "arguments": arguments}
        choices.append({"type": "object", "properties": fields, "required": list(fields)})
    return {"anyOf": choices} | ({"$defs": definitions} if definitions else {})


def parsed_step(text: str) -> tuple[str, object] | None:
    """A server that ignores the schema lets the model put words or a fence around its call."""
    try:
        step, _ = json.JSONDecoder().raw_decode(text, max(0, text.find("{")))
    except (ValueError, RecursionError):
        return None
    if isinstance(step, dict) and isinstance(step.get("tool"), str):
        return step["tool"], step.get("arguments", {})
    return None
