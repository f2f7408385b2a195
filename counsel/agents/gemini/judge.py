"""`gemini --acp` as a judge, with counsel's tools or none, in a home that has only the login.

`gemini -p` takes one message, and sends any file that the message names after an `@`.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from counsel.agents.gemini.billing import GOOGLE, PAYERS
from counsel.agents.gemini.profile import gemini_home
from counsel.agents.loading import raw_text
from counsel.core.documents import at, data_in
from counsel.core.settings import Settings
from counsel.llm import exchange
from counsel.llm.dialogue import Dialogue
from counsel.llm.exchange import Exchange, ExchangeJudge, failure, number
from counsel.llm.judge import Conversation, JudgeError
from counsel.llm.process import ClientProcess, Json, table
from counsel.llm.relay import Relay, relay_for
from counsel.llm.rpc import Rpc
from counsel.llm.tool_server import NAME

_LOG_IN = "Set GEMINI_API_KEY, or give `gemini` your key."
_A_DAY = 86_400_000  # A call can take minutes, and has to be waited for.
_ISOLATION = {
    "general": {"enableAutoUpdate": False, "maxAttempts": 4, "plan": {"enabled": False}},
    "privacy": {"usageStatisticsEnabled": False},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False},
    "tools": {"useRipgrep": False, "truncateToolOutputThreshold": 0},
}
_RULE = '[[rule]]\ntoolName = "{}"\ndecision = "{}"\npriority = {}\n'
# Set here, they are not taken from the person's .env file.
_VARIABLES = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "GEMINI_SANDBOX": "false",
    "GEMINI_TELEMETRY_ENABLED": "false",
    "GEMINI_WRITE_SYSTEM_MD": "false",
    "GEMINI_DEBUG_LOG_FILE": "",
    "GEMINI_CLI_ACTIVITY_LOG_TARGET": "",
    "GEMINI_CONTEXT_TRACE_DIR": "",
    "NO_BROWSER": "true",
}
_ADDED = ("wait_for_previous",)  # to the arguments of every tool
_NO = ("", "false")
_CHOSEN_BY = {
    "GOOGLE_GENAI_USE_GCA": "oauth-personal",
    "GOOGLE_GENAI_USE_VERTEXAI": "vertex-ai",
    "GOOGLE_GEMINI_BASE_URL": "gateway",
}


class GeminiJudge(ExchangeJudge):
    provider = GOOGLE
    window_bytes = 240_000  # From 256 KB, it cuts the earlier results short.

    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        super().__init__(program, settings, folder)
        own = data_in(".jsonc", raw_text(gemini_home() / "settings.json"))
        given = (kind for name, kind in _CHOSEN_BY.items() if os.environ.get(name, "") not in _NO)
        self._login = str(at(own, "security.auth.selectedType") or next(given, "gemini-api-key"))
        model = str(os.environ.get("GEMINI_MODEL") or at(own, "model.name") or "auto")
        # To choose for itself, it would send each message to another model first.
        self._model = "pro" if model.startswith("auto") else model
        self.name = f"gemini ({self._model}), paid by {self.metered_account()}"

    def metered_account(self) -> str:
        return PAYERS.get(self._login, "your Google account")

    def obstacle(self) -> str:
        """It renews a Google login by replacing the file, so a link to that becomes a copy."""
        return "" if self._login in PAYERS else "gemini can judge only with an API key or Vertex AI"

    def is_logged_out(self) -> bool:
        try:
            with self._exchange(Dialogue(Conversation("-", "", (), lambda *_: "", str, 0))):
                return False
        except JudgeError as error:
            return error.hint.startswith(_LOG_IN)

    @contextmanager
    def _exchange(self, dialogue: Dialogue) -> Iterator[Exchange]:
        with self._process() as process, relay_for(process, dialogue, _ADDED) as relay:
            folder, env = self._home(process, dialogue, relay)
            options = ["--acp", "--extensions", "none", "--allowed-mcp-server-names", NAME]
            process.start([self._program, *options], folder, env)
            server = Rpc(process, relay.events(), _LOG_IN)
            server.request("initialize", protocolVersion=1, clientCapabilities={})
            try:
                session = server.request("session/new", cwd=str(folder), mcpServers=[])
            except JudgeError as error:
                if "API key" not in error.message:
                    raise
                raise failure("gemini has no API key.", 401, _LOG_IN) from error
            yield _Session(server, relay, session.get("sessionId"), dialogue)

    def _home(
        self, process: ClientProcess, dialogue: Dialogue, relay: Relay
    ) -> tuple[Path, dict[str, str]]:
        home, own, talk = process.scratch / ".gemini", gemini_home(), dialogue.conversation
        (home / "policies").mkdir(parents=True)
        exchange.link_login(own / "gemini-credentials.json", home / "gemini-credentials.json")
        keys = own / ".env" if (own / ".env").exists() else own.parent / ".env"
        exchange.link_login(keys, home / ".env")
        program, *words = relay.command
        server = {"command": program, "args": words, "timeout": _A_DAY}
        # It would ask another model whether it is in a loop, or for a summary.
        model = {"name": self._model, "disableLoopDetection": True, "compressionThreshold": 1}
        settings = _ISOLATION | {
            "security": {"auth": {"selectedType": self._login}},
            "model": model,
            "mcpServers": {NAME: server} if talk.tools else {},
        }
        process.file(".gemini/settings.json", json.dumps(settings))
        # The model is not told of a tool that is denied. Over ACP, a rule cannot name a server.
        rules = [_RULE.format(f"mcp_{NAME}_{tool.name}", "allow", 950) for tool in talk.tools]
        rules.append(_RULE.format("*", "deny", 900))
        process.file(".gemini/policies/judge.toml", "\n".join(rules))
        folder, apart = exchange.empty_project(process.scratch)
        return folder, exchange.environment_without("GEMINI_CLI_IDE_") | apart | _VARIABLES | {
            "GEMINI_CLI_HOME": str(process.scratch),
            "GEMINI_MODEL": self._model,
            "GEMINI_SYSTEM_MD": str(process.file("system.md", talk.system)),
            # After a failure, it writes the whole conversation there.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(process.scratch)),
        }


class _Session(Exchange):
    def __init__(self, server: Rpc, relay: Relay, session: object, dialogue: Dialogue) -> None:
        super().__init__(dialogue)
        self._server, self._relay, self._id = server, relay, session

    def _say(self, text: str) -> str:
        prompt, said = [{"type": "text", "text": text}], ""
        self._server.send("session/prompt", sessionId=self._id, prompt=prompt)
        for event in self._server.events():
            if "result" in event:
                self._end(table(event["result"]))
                break
            update = table(at(event, "params.update"))
            match update.get("sessionUpdate"):
                case "agent_message_chunk":
                    said = "" if at(update, "_meta.reset") else said
                    said += str(at(update, "content.text") or "")
                case "usage_update":  # after each reply, and before its calls
                    self._relay.require_tools("gemini")
                    self.count_turn()
        return said

    def _end(self, result: Json) -> None:
        if (reason := result.get("stopReason")) != "end_turn":
            raise failure(f"gemini stopped with {reason}.", None, _LOG_IN)
        self._relay.require_tools("gemini")
        used = table(result.get("usage"))
        self.tokens += number(used.get("totalTokens")) + number(used.get("thoughtTokens"))
        self.cached += number(used.get("cachedReadTokens"))
