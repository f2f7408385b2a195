"""Cursor's hook for finished calls, which adds each to the spool."""

import json
import os
from contextlib import suppress
from typing import Any

import msgspec

from counsel.agents.claude.text import text_of
from counsel.agents.codex.text import parsed
from counsel.agents.cursor.spool import Ending, call_of, spool_file
from counsel.agents.intake import admit, settle
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Event, Outcome, key_of
from counsel.core.exclusion import Exclusion
from counsel.core.paths import state_dir
from counsel.core.redaction import redact
from counsel.core.settings import load_settings


def record(payload: dict[str, Any]) -> None:
    conversation, tool = text_of(payload.get("conversation_id")), text_of(payload.get("tool_name"))
    roots = payload.get("workspace_roots")
    cwd = text_of(roots[0] if isinstance(roots, list) and roots else payload.get("cwd"))[:4096]
    if not (conversation and tool):
        return
    given = payload.get("tool_input")
    call = call_of(tool, parsed(given) if isinstance(given, str) else given)
    outcome, output, code = _result(payload)
    details: dict[str, Any] = call.details
    event = admit(Event(conversation, "call", clock.now(), call.text, call.tool, **details))
    event.cwd = cwd
    if Exclusion(load_settings().exclude).touches(settle(event, outcome, output)):
        return
    duration, hook_id = payload.get("duration"), text_of(payload.get("tool_use_id"))
    ending = Ending(
        call.subject,
        event.at,
        redact(cwd),
        redact(call.tool[:200]),
        event.text,
        {"action": event.action, "path": event.path, "span": event.span, "diff": event.diff},
        outcome,
        event.output,
        code,
        int(duration) if isinstance(duration, int | float) and 0 < duration < 2**40 else 0,
        event.leaks,
        key_of(f"{hook_id}{call.subject}") if hook_id else 0,
    )
    path = spool_file(conversation)
    for folder in (state_dir(), path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # One unbuffered append, so that the hooks of parallel calls never interleave.
    with open(path, "ab", buffering=0, opener=lambda p, flags: os.open(p, flags, 0o600)) as file:
        file.write(msgspec.json.encode(ending) + b"\n")


def _result(payload: dict[str, Any]) -> tuple[Outcome, str, int | None]:
    if payload.get("hook_event_name") == "postToolUseFailure":
        denied = payload.get("failure_type") == "permission_denied"
        outcome: Outcome = "denied" if denied else "failed"
        error = text_of(payload.get("error_message"))
        return "stopped" if payload.get("is_interrupt") else outcome, error, None
    raw = payload.get("tool_output")
    result = parsed(raw) if isinstance(raw, str) else raw
    if not isinstance(result, dict) or "exitCode" not in result:
        return "ok", text_of(raw), None
    streams = (text_of(result.get(name)) for name in ("output", "stdout", "stderr"))
    code = result["exitCode"]
    code = code if isinstance(code, int) and 0 < abs(code) < 2**33 else None
    return "failed" if code else "ok", "\n".join(filter(None, streams)), code


def receive(data: bytes) -> None:
    # A payload that cannot be read or kept must not disturb the agent.
    with suppress(OSError, ValueError, RecursionError, CounselError):
        payload = json.loads(data.decode("utf-8-sig", "replace"))
        if isinstance(payload, dict):
            # The round trip replaces lone surrogates, which cannot be stored.
            record(json.loads(json.dumps(payload, ensure_ascii=False).encode(errors="replace")))
