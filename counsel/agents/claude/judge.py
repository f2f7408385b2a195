"""`claude -p` as a judge, with counsel's tools or none, and no hooks, attachments or saved log."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from counsel.agents.claude import billing, tool_server
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.llm.dialogue import Dialogue
from counsel.llm.hosted import HostedJudge, without_tools
from counsel.llm.judge import JudgeError, Question, Reply, TransientJudgeError
from counsel.llm.process import QUEUED, ClientProcess, Json, table

# Seconds after it starts, the client deletes its old logs. That must not be our doing.
KEEPING_LOGS = {"cleanupPeriodDays": 36_500}
# These go in --settings, which beats both the process environment and the user's own settings.
# One invalid value there makes the client drop them all, and say nothing.
_ISOLATION = {
    **KEEPING_LOGS,
    "disableAllHooks": True,
    "verbose": False,
    "language": "",
    "outputStyle": "default",
    "agent": "",
    "sandbox": {"enabled": False},  # Its start-up writes files, and nothing here runs in it.
}
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_ENABLE_TELEMETRY": "0",  # The user's collector may take prompts.
}
_FOR_A_QUESTION = {"CLAUDE_CODE_MAX_RETRIES": "2", "DISABLE_PROMPT_CACHING": "1"}
_FOR_A_CONVERSATION = {
    "CLAUDE_CODE_MAX_RETRIES": "4",  # We cannot try again ourselves.
    "DISABLE_PROMPT_CACHING": "0",
    "CLAUDE_CODE_PROMPT_CACHE_TTL": "5m",
    "DISABLE_AUTO_COMPACT": "1",
    "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "60000",  # Otherwise they are cut at 2,048.
    # A call can take minutes, and has to be waited for.
    "MCP_TOOL_TIMEOUT": "86400000",
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
}
_TOKENS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


class ClaudeJudge(HostedJudge):
    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        super().__init__(program, settings, folder)
        self.name = f"claude ({settings.judge_model}), paid by {billing.who_pays()}"
        self._safe_mode = True

    def metered_account(self) -> str:
        return billing.configured_account() or billing.logged_in_account(self._program)

    def _ask(self, question: Question) -> Reply:
        def run(process: ClientProcess) -> Reply:
            schema = json.dumps(question.schema, separators=(",", ":"))
            options = ["--max-turns", "3", "--json-schema", schema]
            self._start(process, question.system, _FOR_A_QUESTION, options, question.prompt)
            result = next(e for e in _events(process, set()) if e.get("type") == "result")
            if result.get("is_error"):
                raise failure_in(result)
            if (answer := result.get("structured_output")) is None:
                message = "The judge failed: it gave no answer in the required form."
                raise JudgeError(message, QUEUED)
            return reply_of(answer, [result])

        return self._run(run)

    def _converse(self, dialogue: Dialogue) -> Reply:
        def run(process: ClientProcess) -> Reply:
            talk = dialogue.conversation
            options = [
                *("--input-format", "stream-json", "--max-turns", str(talk.most_turns)),
                *("--mcp-config", str(process.file("mcp.json", tool_server.CONFIG))),
                *("--allowedTools", tool_server.RULE, "--permission-mode", "dontAsk"),
            ]
            self._start(process, talk.system, _FOR_A_CONVERSATION, options)
            return _held(process, dialogue)

        return self._run(run)

    def _run(self, run: Callable[[ClientProcess], Reply]) -> Reply:
        was_safe = self._safe_mode
        try:
            with self._process() as process:
                return run(process)
        except JudgeError as error:
            if not was_safe or "unknown option '--safe-mode'" not in error.message:
                raise
        # Older clients lack the flag, and the other flags isolate them just as well.
        self._safe_mode = False
        return self._run(run)

    def _start(
        self,
        process: ClientProcess,
        system: str,
        variables: dict[str, str],
        options: list[str],
        prompt: str | None = None,
    ) -> None:
        settings = json.dumps(_ISOLATION | {"env": _VARIABLES | variables})
        command = [
            self._program,
            # With partial messages, a long reply is not silence.
            *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *(["--safe-mode"] if self._safe_mode else []),
            *("--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--no-session-persistence", "--model", self._settings.judge_model),
            *("--effort", "medium", *options),
            *("--system-prompt-file", str(process.file("system.txt", system))),
            *("--settings", str(process.file("settings.json", settings))),
        ]
        env = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
        # The folder's name is sent, so one that changed from run to run would spoil the cache.
        process.start(command, self._folder, env, prompt and _no_command(prompt))


def _held(process: ClientProcess, dialogue: Dialogue) -> Reply:
    def say(text: str) -> None:
        process.send({"type": "user", "message": {"role": "user", "content": _no_command(text)}})

    results, replies, has_tools, turns_before = list[Json](), set[object](), False, 0
    say(dialogue.conversation.prompt)
    for event in _events(process, tool_server.names(dialogue.conversation.tools)):
        match event:
            case {"type": "system", "subtype": "init"}:
                has_tools = True
            case {"type": "control_request"}:
                process.send(tool_server.response(event, dialogue))
            case {"type": "assistant", "message": {"id": str(reply)}} if reply not in replies:
                # --max-turns starts again at each reminder.
                replies.add(reply)
                dialogue.require_turn()
                dialogue.turns += 1
            case {"type": "result", "subtype": "error_max_turns"}:
                raise dialogue.out_of_turns()
            case {"type": "result"}:
                if event.get("is_error"):
                    raise failure_in(event)
                if not has_tools:
                    raise without_tools("claude", "claude never listed them")
                results.append(event)
                dialogue.turns = turns_before = max(dialogue.turns, turns_before + 1)
                if not (text := dialogue.reminder()):
                    break
                say(text)
    return reply_of(None, results)


def _events(process: ClientProcess, tools: set[str]) -> Iterator[Json]:
    """The client exits 0 when our tools are missing or denied, so that is looked for here."""
    for event in process.events():
        match event:
            case {"type": "system", "subtype": "init", "tools": list(listed)}:
                given = set(map(str, listed)) - {"StructuredOutput"}
                if tools - given:
                    raise without_tools("claude", "claude did not offer them")
                if others := one_line(", ".join(sorted(given - tools))):
                    message = f"The judge was stopped, because claude gave it more tools: {others}."
                    raise JudgeError(message, "Update counsel, or add --no-judge.")
            case {"subtype": "permission_denied"} | {"permission_denials": [_, *_]} if tools:
                raise without_tools("claude", "claude's permission rules denied a call")
        yield event


def _no_command(text: str) -> str:
    return f"Message:\n{text}" if text.lstrip().startswith("/") else text


def reply_of(answer: object, results: list[Json]) -> Reply:
    """Each result has the tokens since the one before, and the cost so far."""

    def total(*names: str) -> int:
        counts = [table(result.get("usage")).get(name) for result in results for name in names]
        return sum(count for count in counts if isinstance(count, int))

    usd = results[-1].get("total_cost_usd")
    usd = usd if isinstance(usd, int | float) else 0
    return Reply(answer, total(*_TOKENS), usd, total("cache_read_input_tokens"))


def failure_in(result: Json) -> JudgeError:
    said = one_line(str(result.get("result") or result.get("errors") or result.get("subtype")), 300)
    cause, status = result.get("api_error"), result.get("api_error_status")
    message = f"The judge failed: {said}"
    if cause == "no_credential" or status == 401 or said.startswith("Not logged in"):
        return JudgeError(message, "Log in with `claude auth login`. The work stays queued.")
    overloaded = status in (429, 500, 502, 503, 504, 529) or said.startswith("API Error: 5")
    out_of_quota = cause == "usage_limit_reached" or "usage limit" in said.lower()
    if (overloaded or cause == "connection_failed") and not out_of_quota:
        return TransientJudgeError(message, QUEUED)
    return JudgeError(message, QUEUED)
