"""The fields of OpenCode's messages that are read. One set serves both formats."""

from typing import Any

from msgspec import Struct


class Times(Struct, gc=False):
    created: float | None = None
    completed: float | None = None
    start: float | None = None
    end: float | None = None


class Cache(Struct, gc=False):
    read: int = 0
    write: int = 0


class Tokens(Struct, gc=False):
    input: int = 0  # without the cache
    output: int = 0
    reasoning: int = 0
    total: int | None = None
    cache: Cache | None = None

    def counts(self) -> list[int]:
        """Older versions count reasoning in `output` too, which only the total shows."""
        cache, output = self.cache or Cache(), self.output + self.reasoning
        if self.total == self.input + self.output + cache.read + cache.write:
            output = self.output
        return [self.input, output, cache.read, cache.write]


class Metadata(Struct, gc=False):
    exit: Any = None
    exists: Any = None  # whether a write found a file
    sessionId: Any = None
    sessionID: Any = None
    childID: Any = None
    shellID: Any = None
    status: Any = None
    state: Any = None
    answers: Any = None


class CallState(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: Any = None
    content: Any = None
    error: Any = None
    metadata: Metadata | None = None
    time: Times | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: Any = None
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str | None = None
    callID: str | None = None
    name: str | None = None
    state: CallState | None = None
    time: Times | None = None
    tokens: Tokens | None = None
    command: Any = None
    url: Any = None  # of a file that was attached


class Model(Struct, gc=False):
    id: str | None = None
    providerID: str | None = None


class Message(Struct, gc=False):
    role: str = ""  # In the second format, it is the row's type.
    time: Times | None = None
    content: list[Part] | None = None  # In the first format, they are rows of their own.
    text: Any = None
    files: Any = None
    agents: Any = None
    model: Model | None = None
    modelID: str | None = None
    providerID: str | None = None
    tokens: Tokens | None = None
    error: Any = None
    summary: Any = None
    status: Any = None
    metadata: Metadata | None = None
    command: Any = None
    output: Any = None
    exit: Any = None


class Exported(Struct, gc=False):
    info: Message
    parts: list[Part] = []


def error_in(error: Any) -> tuple[str, str]:
    """Its type and its words."""
    if not isinstance(error, dict):
        return "", error if isinstance(error, str) else ""
    inner = error["data"] if isinstance(error.get("data"), dict) else error
    kind = str(error.get("type") or error.get("name") or "")
    return kind, str(inner.get("message") or kind)
