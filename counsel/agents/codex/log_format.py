"""The fields of a Codex rollout that counsel reads. The decoder skips all others."""

from typing import Any

from msgspec import Raw, Struct


class Tokens(Struct, gc=False):
    input_tokens: int | None = None  # includes cached tokens, read or written
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None
    output_tokens: int | None = None


class Counts(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class Git(Struct, gc=False):
    branch: str | None = None
    commit_hash: str | None = None
    repository_url: str | None = None


class ThreadSettings(Struct, gc=False):
    model_provider_id: str | None = None
    service_tier: str | None = None


class Change(Struct, gc=False):
    type: str = ""
    content: str | None = None  # of a file that is added or deleted
    unified_diff: str | None = None


class Item(Struct, gc=False):
    """Something that finished: the `item` of a newer rollout, or an `*_end` of an older one."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    content: Raw = Raw()  # raw, because most messages are copies or the client's own
    text: Any = None
    source: Any = None
    status: Any = None
    success: bool | None = None
    command: Any = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    stderr: str | None = None
    changes: dict[str, Change] | None = None
    server: str | None = None
    tool: Any = None
    arguments: Any = None
    agent_thread_id: str | None = None
    agent_path: Any = None
    receiver_thread_id: str | None = None
    statuses: Any = None
    agents_states: Any = None
    invocation: dict[str, Any] | None = None
    result: Any = None
    error: Any = None


class Payload(Item, gc=False):
    item: Item | None = None
    author: Any = None
    role: str | None = None
    message: Raw = Raw()  # a guardian's is a whole transcript
    name: str | None = None
    namespace: str | None = None
    input: Any = None
    action: Any = None
    output: Any = None
    reason: Any = None
    turn_id: str | None = None
    thread_name: str | None = None
    cwd: str | None = None
    model: str | None = None
    approvals_reviewer: Any = None
    info: Counts | None = None
    rate_limits: Raw = Raw()  # raw, so that an odd one cannot lose the counts beside it
    usage: Tokens | None = None
    response_id: str | None = None
    session_id: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    subagent_history_start_ordinal: int | None = None
    git: Git | None = None
    model_provider: str | None = None
    service_tier: str | None = None
    thread_settings: ThreadSettings | None = None


class Record(Payload, gc=False):
    """The earliest rollouts have no envelope: each line is its own payload."""

    timestamp: str | float | None = None
    ordinal: int | None = None
    payload: Payload | None = None
