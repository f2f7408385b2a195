"""The fields of Copilot CLI's events that are read."""

from typing import Any

from msgspec import Struct


class Usage(Struct, gc=False):
    """`inputTokens` includes what was read from the cache and written to it."""

    model: str | None = None
    inputTokens: int | None = None
    outputTokens: int | None = None
    cacheReadTokens: int | None = None
    cacheWriteTokens: int | None = None
    isByok: bool | None = None
    byokKind: str | None = None
    providerType: str | None = None

    def counts(self) -> list[int]:
        read, written = self.cacheReadTokens or 0, self.cacheWriteTokens or 0
        fresh = max(0, (self.inputTokens or 0) - read - written)
        return [fresh, self.outputTokens or 0, read, written]


class Metrics(Struct, gc=False):
    usage: Usage | None = None


class Context(Struct, gc=False):
    cwd: str | None = None
    branch: str | None = None
    headCommit: str | None = None
    repository: str | None = None
    repositoryHost: str | None = None


class Result(Struct, gc=False):
    content: Any = None
    kind: str | None = None  # of a permission's
    feedback: str | None = None


class Exit(Struct, gc=False):
    exitCode: Any = None


class Data(Context, gc=False):
    sessionId: str | None = None
    context: Context | None = None
    content: Any = None
    message: Any = None
    summary: Any = None
    source: Any = None
    delivery: str | None = None
    isAutopilotContinuation: bool | None = None
    model: str | None = None
    outputTokens: int | None = None
    serviceRequestId: str | None = None  # Only GitHub's service gives one.
    usage: Usage | None = None
    compactionTokensUsed: Usage | None = None
    modelMetrics: dict[str, Metrics] | None = None
    toolCallId: str | None = None
    parentToolCallId: str | None = None
    toolName: str | None = None
    mcpServerName: str | None = None
    mcpToolName: str | None = None
    arguments: Any = None
    success: bool | None = None
    result: Result | str | None = None
    error: Any = None
    shellExecution: Exit | None = None
    decisionSource: str | None = None
    hookType: str | None = None
    infoType: str | None = None
    reason: Any = None


class Record(Struct, gc=False):
    type: str
    data: Data
    id: str | None = None
    timestamp: str | float | None = None
    agentId: str | None = None


def field(table: Any, name: str) -> str:
    """A text in a part of a record that has several shapes."""
    value = table.get(name) if isinstance(table, dict) else None
    return value if isinstance(value, str) else ""
