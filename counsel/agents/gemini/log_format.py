"""The fields of Gemini CLI's records that are read."""

from typing import Any

from msgspec import Struct, field


class Tokens(Struct, gc=False):
    input: int = 0  # with `cached`
    output: int = 0  # without `thoughts`
    cached: int = 0
    thoughts: int = 0
    tool: int = 0


class Call(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    timestamp: str | float | None = None
    result: Any = None
    resultDisplay: Any = None
    displayName: str | None = None
    agentId: str | None = None


class Changes(Struct, gc=False):
    summary: str | None = None


class Record(Struct, gc=False):
    """The header, a message, or a change to them."""

    sessionId: str | None = None
    projectHash: str | None = None
    startTime: str | float | None = None
    kind: str | None = None
    summary: str | None = None
    id: str | None = None
    type: str | None = None
    timestamp: str | float | None = None
    content: Any = None
    displayContent: Any = None
    model: str | None = None
    tokens: Tokens | None = None
    toolCalls: list[Call] | None = None
    changes: Changes | None = field(default=None, name="$set")


def texts_in(content: Any) -> list[str]:
    """Without the model's thoughts."""
    parts = content if isinstance(content, list) else [content]
    texts = (p.get("text") if isinstance(p, dict) and not p.get("thought") else p for p in parts)
    return [text for text in texts if isinstance(text, str)]
