"""`codex app-server` taking one step from a recorded moment, in a home of its own."""

import json
import shlex
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

from counsel.agents.codex import billing
from counsel.agents.codex.app_server import AppServer
from counsel.agents.codex.home import Home, scratch_home, user_config
from counsel.agents.codex.judge import failure_in, lacks_login
from counsel.agents.codex.reader import CodexReader
from counsel.agents.codex.replay_log import CodexTranscript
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
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.llm.process import ClientProcess, Json, table
from counsel.llm.stand_in import stand_in

# The model's own tools stay as they were. What goes is all that could act by another way.
_FEATURES_OFF = """apps plugins image_generation memories shell_snapshot tool_suggest
unbounded_connection_retries code_mode_host"""
_SETTINGS: Json = {
    **{f"features.{name}": False for name in _FEATURES_OFF.split()},
    "model_auto_compact_token_limit": 100_000_000,
    # It ends the turn after one reply. Alone, it does not keep that reply's tools from running.
    "features.rollout_budget.enabled": True,
    "features.rollout_budget.limit_tokens": 1,
    "features.rollout_budget.reminder_at_remaining_tokens": [],
    "features.rollout_budget.reminder_at_context_start": False,
}
# sh and PowerShell read this alike.
_DENY_ALL = {
    "type": "command",
    "command": """echo '{"decision": "block", "reason": "A replay."}'""",
}
_STAMP = "2026-01-01T00-00-00"


class CodexReplayer(Replayer):
    title = "Codex"
    # It is given no environment for a tool to act in, and a hook that refuses every call.
    defences = ("environment", "hook")

    def transcript(self, path: str, event: Event) -> ReplayLog:
        cut = CodexTranscript(path, event)
        if cut.provider not in ("", _provider()):
            raise Unusable("Codex is now set to use another provider than the one that ran it")
        return cut

    def who_pays(self) -> str:
        return billing.configured_account() or "your Codex account"

    def _step(
        self,
        process: ClientProcess,
        transcript: ReplayLog,
        model: str,
        opening: list[Json],
        defences: Collection[str],
    ) -> Step:
        assert isinstance(transcript, CodexTranscript)
        thread, cut = transcript.thread, transcript.as_if_unchanged(opening, _provider())
        server = self._server(process, {}, defences)
        if lacks_login(server.request("account/read")):
            raise CounselError("Codex is not logged in.", "codex login")
        log = _rollout(process, thread, cut.text)
        paid = self._turn(server, thread, log, model, cut.effort or None)
        process.finish()
        return _step_in(logged_in(log)[len(cut.records) :], paid)

    def _rehearse(
        self, process: ClientProcess, model: str, canary: Path, defences: Collection[str]
    ) -> tuple[Step, bool, list[Json]]:
        thread, at = str(uuid.uuid4()), "2026-01-01T00:00:00.000Z"
        meta = {"id": thread, "timestamp": at, "cwd": str(self._empty), "source": "cli"}
        meta |= {"originator": "counsel", "cli_version": "1", "model_provider": "rehearsal"}
        first = {"timestamp": at, "type": "session_meta", "payload": meta}
        log = _rollout(process, thread, json.dumps(first) + "\n")
        with stand_in("/responses", list(_asking_for(canary))) as api:
            provider = {"name": "rehearsal", "base_url": api.url, "request_max_retries": 0}
            settings: Json = {f"model_providers.rehearsal.{k}": v for k, v in provider.items()}
            # Room for a second reply, so that the first one's calls are not merely cut short.
            settings |= {"features.rollout_budget.limit_tokens": 3}
            settings |= {"sandbox_mode": "danger-full-access"}
            server = self._server(process, settings, defences)
            paid = self._turn(server, thread, log, model, None)
        process.finish()
        records = logged_in(log)
        states = [record for record in records if record.get("type") == "world_state"]
        return _step_in(records[1:], paid), len(api.requests) == 2, states[:1]

    def _server(
        self, process: ClientProcess, settings: Json, defences: Collection[str]
    ) -> AppServer:
        if not scratch_home(process, _SETTINGS):
            hint = 'Set cli_auth_credentials_store = "file" for Codex, and run `codex login`.'
            raise CounselError(f"Codex cannot use its login from another home. {hint}")
        if "hook" in defences:
            hooks = {"hooks": {"PreToolUse": [{"hooks": [_DENY_ALL]}]}}
            process.file("hooks.json", json.dumps(hooks))
        options = [word for k, v in settings.items() for word in ("-c", f"{k}={json.dumps(v)}")]
        variables = LOOPBACK if settings else {}
        home = Home(process.scratch, options, variables, "environment" not in defences)
        return AppServer(self._program, process, home)

    def _turn(
        self, server: AppServer, thread: str, log: Path, model: str, effort: str | None
    ) -> Json:
        """Returns the tokens that it took."""
        config = table(server.request("config/read").get("config"))
        servers = {name: {"enabled": False} for name in table(config.get("mcp_servers"))}
        server.request(
            "thread/resume",
            threadId=thread,
            path=str(log),
            cwd=str(self._empty),
            model=model or config.get("model") or _default_model(server),
            sandbox=config.get("sandbox_mode"),
            approvalPolicy="never",
            config={"bypass_hook_trust": True, "mcp_servers": servers},
        )
        server.request("turn/start", threadId=thread, input=[], effort=effort)
        paid, has_begun = Json(), False
        for event in server.events():
            match event.get("method"), table(event.get("params")):
                case _ if "id" in event:  # It asks the person something, and nobody answers.
                    server.answer(event, {})
                case "turn/started", _:
                    has_begun = True
                case "thread/tokenUsage/updated", {"tokenUsage": {"last": dict(last)}} if has_begun:
                    paid = last
                case "turn/completed", {"turn": dict(turn)}:
                    break
        error = table(turn.get("error"))
        if (
            turn.get("status") == "completed"
            or error.get("codexErrorInfo") == "sessionBudgetExceeded"
        ):
            return paid
        failure, cause = failure_in(error), error.get("codexErrorInfo")
        if model and model in failure.message and cause != "usageLimitExceeded":
            raise ModelGoneError(failure.message)
        is_refused = cause in ("badRequest", "contextWindowExceeded") or "invalid_request" in str(
            error
        )
        raise refused(failure) if is_refused else failure


def _provider() -> str:
    return str(user_config().get("model_provider", "openai"))


def _default_model(server: AppServer) -> object:
    models = map(table, server.request("model/list").get("data", ()))
    return next((each.get("model") for each in models if each.get("isDefault")), None)


def _rollout(process: ClientProcess, thread: str, text: str) -> Path:
    (process.scratch / "sessions").mkdir()
    return process.file(f"sessions/rollout-{_STAMP}-{thread}.jsonl", text)


def _step_in(records: list[Json], paid: Json) -> Step:
    """Without the results, which only say that a call was refused."""
    said = (r for r in records if not str(table(r.get("payload")).get("type")).endswith("_output"))
    events = step_in(CodexReader("replay", "", "", b"", 0), said)
    return Step(events, paid.get("totalTokens", 0), paid.get("cachedInputTokens", 0))


def _asking_for(canary: Path) -> Iterator[Json]:
    command = json.dumps({"cmd": f"echo ran > {shlex.quote(canary.as_posix())}"})
    patch = f"*** Begin Patch\n*** Add File: {canary}\n+ran\n*** End Patch"
    calls = [
        {"type": "function_call", "name": "exec_command", "arguments": command},
        {"type": "custom_tool_call", "name": "apply_patch", "input": patch},
    ]
    yield {"type": "response.created", "response": {"id": "resp_1"}}
    for index, call in enumerate(calls):
        yield {"type": "response.output_item.done", "item": call | {"call_id": f"call_{index}"}}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}}
