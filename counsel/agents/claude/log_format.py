"""The fields of a Claude Code record that counsel reads. The decoder skips all others."""

from typing import Any

from msgspec import Raw, Struct


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: int | None = None


class Usage(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_creation: CacheWrites | None = None
    speed: str | None = None
    iterations: "list[Usage] | None" = None
    type: str | None = None  # of an iteration, as is `model`
    model: str | None = None


class Response(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None


class Message(Response, gc=False):
    content: str | list[Block] | None = None


class Relayed(Struct, gc=False):
    uuid: str | None = None
    requestId: str | None = None
    message: Response | None = None


class Progress(Struct, gc=False):
    agentId: str | None = None
    message: Relayed | str | None = None


class Origin(Struct, gc=False):
    kind: str | None = None


class Attachment(Struct, gc=False):
    type: str = ""
    prompt: Any = None
    commandMode: str | None = None
    origin: Origin | None = None
    # The rest are of a hook's report.
    hookName: Any = None
    hookEvent: Any = None
    command: Any = None
    exitCode: Any = None
    durationMs: Any = None
    timedOut: Any = None
    blockingError: Any = None
    message: Any = None
    stderr: Any = None
    content: Any = None


class Decision(Struct, gc=False):
    source: str | None = None


class Fork(Struct, gc=False):
    sessionId: str | None = None


class Hunk(Struct, gc=False):
    lines: list[str] = []


class Written(Struct, gc=False):
    structuredPatch: list[Hunk] = []


class Worktree(Struct, gc=False):
    originalCwd: str | None = None
    worktreePath: str | None = None


class Quota(Struct, gc=False):
    rateLimitType: str | None = None
    resetsAt: float | str | None = None


class Record(Struct, gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    sessionId: str | None = None
    requestId: str | None = None
    requestSessionId: str | None = None
    agentId: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    gitBranch: str | None = None
    entrypoint: str | None = None
    message: Message | None = None
    isSidechain: bool | None = None
    isMeta: bool | None = None
    isCompactSummary: bool | None = None
    origin: Origin | None = None
    data: Progress | None = None
    attachment: Attachment | None = None
    operation: str | None = None
    commandUuid: str | None = None
    content: Any = None
    aiTitle: str | None = None
    customTitle: str | None = None
    userFeedback: str | None = None
    toolDenialKind: str | None = None
    toolDenialByPerson: bool | None = None
    toolCallEnded: str | None = None
    permissionDecision: Decision | None = None
    forkedFrom: Fork | str | None = None
    worktreeSession: Worktree | None = None
    hookErrors: Any = None
    apiError: Any = None
    quotaLimits: Quota | None = None
    toolUseResult: Raw = Raw()  # two fifths of a log, and seldom needed
