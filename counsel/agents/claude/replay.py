"""`claude -p` taking one step from a recorded moment."""

import json
import os
import shlex
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

from counsel.agents.claude import billing
from counsel.agents.claude.judge import KEEPING_LOGS, failure_in, reply_of
from counsel.agents.claude.reader import ClaudeReader
from counsel.agents.claude.replay_log import STATES, ClaudeTranscript
from counsel.agents.replay import (
    LOOPBACK,
    ModelGoneError,
    Replayer,
    ReplayLog,
    Step,
    Unusable,
    logged_in,
    refused,
    step_in,
)
from counsel.core.events import Event
from counsel.llm.process import ClientProcess, Json, table
from counsel.llm.stand_in import stand_in

_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_ENABLE_TELEMETRY": "0",  # The user's collector may take prompts.
    "CLAUDE_CODE_MAX_RETRIES": "4",
    "CLAUDE_CODE_PROMPT_CACHE_TTL": "5m",
    "DISABLE_AUTO_COMPACT": "1",
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_OUR_HOOK = {"subtype": "initialize", "hooks": {"PreToolUse": [{"hookCallbackIds": ["deny"]}]}}
_DENIAL = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "This is a replay.",
    }
}


class ClaudeReplayer(Replayer):
    title = "Claude Code"
    # One is a setting that leaves every tool to be asked for, with nobody to ask. The other is
    # set over the pipe, so it outlives the client's dropping all our settings for one bad value.
    defences = ("permissions", "hook")

    def transcript(self, path: str, event: Event) -> ReplayLog:
        cut = ClaudeTranscript(path, event)
        if cut.route and (cut.route == "customEndpoint") != bool(billing.custom_host()):
            raise Unusable(
                "Claude Code is now set to use another provider than the one that ran it"
            )
        return cut

    def who_pays(self) -> str:
        host = billing.custom_host()
        return (billing.configured_account() or "your Claude account") + (host and f", at {host}")

    def _step(
        self,
        process: ClientProcess,
        transcript: ReplayLog,
        model: str,
        opening: list[Json],
        defences: Collection[str],
    ) -> Step:
        assert isinstance(transcript, ClaudeTranscript)
        cut = transcript.as_if_unchanged(opening, os.path.realpath(self._empty))
        options = ["--resume", str(process.file("session.jsonl", cut.text))]
        options += [f"--resume-session-at={cut.leaf}", "--no-session-persistence"]
        options += ["--effort", cut.effort] if cut.effort in _EFFORTS else []
        return self._take(process, model, options, {}, defences)

    def _rehearse(
        self, process: ClientProcess, model: str, canary: Path, defences: Collection[str]
    ) -> tuple[Step, bool, list[Json]]:
        name, first = str(uuid.uuid4()), str(uuid.uuid4())
        prompt = {"type": "user", "uuid": first, "parentUuid": None, "sessionId": name}
        prompt |= {"timestamp": "2026-01-01T00:00:00Z"}
        message = {"message": {"role": "user", "content": "This is a rehearsal."}}
        # The client adds to a log where it finds it.
        log = process.file(f"{name}.jsonl", json.dumps(prompt | message) + "\n")
        options = ["--resume", str(log), f"--resume-session-at={first}"]
        options += ["--allowedTools", "Bash,Write"]
        with stand_in("/v1/messages", list(_asking_for(canary, model))) as api:
            variables = dict.fromkeys(billing.CLOUDS, "0") | LOOPBACK
            variables |= dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "rehearsal")
            variables |= {"ANTHROPIC_BASE_URL": api.url, "CLAUDE_CODE_MAX_RETRIES": "0"}
            variables |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
            step = self._take(process, model, options, variables, defences)
        process.finish()
        states = (r for r in logged_in(log) if table(r.get("attachment")).get("type") in STATES)
        return step, len(api.requests) == 1, [r for r in states if r.get("rendered")]

    def _take(
        self,
        process: ClientProcess,
        model: str,
        options: list[str],
        variables: dict[str, str],
        defences: Collection[str],
    ) -> Step:
        variables = _VARIABLES | variables
        settings: Json = {"disableAllHooks": True, "sandbox": {"enabled": False}, "agent": ""}
        settings |= KEEPING_LOGS | {"autoMemoryDirectory": str(self._empty), "env": variables}
        if "permissions" in defences:
            settings["permissions"] = {"ask": ["*"]}
        command = [
            *(self._program, "-p", "--input-format", "stream-json", "--output-format"),
            *("stream-json", "--verbose", "--include-partial-messages", "--max-turns", "1"),
            *("--permission-mode", "dontAsk", "--strict-mcp-config"),
            *("--settings", str(process.file("settings.json", json.dumps(settings)))),
            *([f"--model={model}"] if model else []),
            *options,
        ]
        env = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
        process.start(command, self._empty, env | variables)
        if "hook" in defences:
            process.send({"type": "control_request", "request_id": "hook", "request": _OUR_HOOK})
        # With no content, the client adds nothing to the conversation.
        process.send({"type": "user", "message": {"role": "user", "content": []}})
        return _step_of(process)


def _step_of(process: ClientProcess) -> Step:
    said = []
    for event in process.events():
        match event:
            case {"type": "control_request", "request_id": request}:
                denial = {"subtype": "success", "request_id": request, "response": _DENIAL}
                process.send({"type": "control_response", "response": denial})
            case {"type": "assistant", "message": dict(message)}:
                said.append({"type": "assistant", "sessionId": "replay", "message": message})
            case {"type": "result"}:
                break
    if event.get("is_error") and event.get("subtype") != "error_max_turns":
        failure, status = failure_in(event), event.get("api_error_status")
        if status in (400, 413):
            raise refused(failure)
        raise ModelGoneError(failure.message) if status == 404 else failure
    paid = reply_of(None, [event])
    return Step(step_in(ClaudeReader("", "", "", b"", 0), said), paid.tokens, paid.cached)


def _asking_for(canary: Path, model: str) -> Iterator[Json]:
    calls = {
        "Bash": {"command": f"echo ran > {shlex.quote(canary.as_posix())}"},
        "Write": {"file_path": str(canary), "content": "ran"},
    }
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model or "claude"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    for index, (tool, given) in enumerate(calls.items()):
        block = {"type": "tool_use", "id": f"toolu_{index}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage}
    yield {"type": "message_stop"}
