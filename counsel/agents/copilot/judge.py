"""Copilot CLI as a judge, with counsel's tools or none, and no hooks, plugins or saved log.

It runs as the server of its SDK, which keeps the login in the person's home and the session in
another. `copilot -p` has one home for both, and runs the person's hooks and servers.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from counsel.agents.copilot import billing
from counsel.agents.copilot.profile import copilot_home
from counsel.agents.loading import raw_text
from counsel.core.documents import data_in
from counsel.core.settings import Settings
from counsel.llm import exchange
from counsel.llm.dialogue import Dialogue
from counsel.llm.exchange import Exchange, ExchangeJudge, failure, more_tools, number
from counsel.llm.judge import JudgeError
from counsel.llm.process import ClientProcess, Json, table
from counsel.llm.rpc import Rpc

_LOG_IN = "Log in with `copilot login`."
_LOGIN_SECONDS = 30
_OFF = """enableConfigDiscovery enableFileHooks enableHostGitOperations enableSessionStore
enableOnDemandInstructionDiscovery enableSessionTelemetry enableSkills isExperimentalMode
requestExtensions requestPermission requestUserInput"""
_ISOLATION = dict.fromkeys(_OFF.split(), False) | {
    **{name: {"enabled": False} for name in ("memory", "infiniteSessions", "largeOutput")},
    "toolSearch": {"enabled": False},
    "availableTools": ["custom:*"],
    "disabledMcpServers": ["github-mcp-server", "githubiq"],  # These come with a GitHub login.
    "customAgentsLocalOnly": True,
    "skipEmbeddingRetrieval": True,
    "embeddingCacheStorage": "in-memory",
    "mcpOAuthTokenStorage": "in-memory",
    "remoteSession": "off",
    "streaming": True,  # so that a long reply is not silence
}
_LATER = {"skipCustomInstructions": True, "installedPlugins": [], "includedBuiltinSkills": []}
_PROVIDER = {
    "type": "TYPE",
    "baseUrl": "BASE_URL",
    "apiKey": "API_KEY",
    "apiKeyCommand": "API_KEY_COMMAND",
    "bearerToken": "BEARER_TOKEN",
    "wireApi": "WIRE_API",
    "transport": "TRANSPORT",
    "modelId": "MODEL_ID",
    "wireModel": "WIRE_MODEL",
}
_LIMITS = {"maxPromptTokens": "MAX_PROMPT_TOKENS", "maxOutputTokens": "MAX_OUTPUT_TOKENS"}


class CopilotJudge(ExchangeJudge):
    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        super().__init__(program, settings, folder)
        self._model = _model()
        self.provider = billing.provider(self._model)
        self.name = f"copilot ({self._model or 'its default model'}), paid by {billing.who_pays()}"

    def metered_account(self) -> str:
        return billing.who_pays()

    def is_logged_out(self) -> bool:
        if self.provider != billing.GITHUB:
            return False
        try:
            with self._process(_LOGIN_SECONDS) as process:
                return not _is_logged_in(self._server(process))
        except JudgeError:
            return False

    @contextmanager
    def _exchange(self, dialogue: Dialogue) -> Iterator[Exchange]:
        with self._process() as process:
            server, talk = self._server(process), dialogue.conversation
            if not (own := _own_provider()) and not _is_logged_in(server):
                raise failure("copilot is not logged in.", 401, _LOG_IN)
            how = {"skipPermission": True, "overridesBuiltInTool": True, "defer": "never"}
            session = server.request(
                "session.create",
                **_ISOLATION,
                **({"provider": own} if own else {}),
                **({"model": self._model} if self._model else {}),
                configDir=str(process.scratch),
                workingDirectory=str(process.scratch / "empty"),
                systemMessage={"mode": "replace", "content": talk.system},
                tools=[
                    {"name": tool.name, "description": tool.description, "parameters": tool.schema}
                    | how
                    for tool in talk.tools
                ],
            ).get("sessionId")
            server.request("session.options.update", sessionId=session, **_LATER)
            yield _Session(server, session, dialogue)

    def _server(self, process: ClientProcess) -> Rpc:
        folder, apart = exchange.empty_project(process.scratch)
        unwanted = ("COPILOT_OTEL_", "COPILOT_ALLOW_ALL", "COPILOT_CUSTOM_INSTRUCTIONS_DIRS")
        env = exchange.environment_without(*unwanted) | apart
        env["COPILOT_HOME"] = str(copilot_home().absolute())
        command = [self._program, "--headless", "--stdio", "--no-auto-update"]
        process.has_headers = True
        process.start([*command, "--log-level", "none", "--log-dir", "../logs"], folder, env)
        return Rpc(process, process.events(), _LOG_IN)


class _Session(Exchange):
    def __init__(self, server: Rpc, session: object, dialogue: Dialogue) -> None:
        super().__init__(dialogue)
        self._server, self._id = server, session

    def _say(self, text: str) -> str:
        self._server.send("session.send", sessionId=self._id, prompt=text)
        said = ""
        for message in self._server.events():
            event = table(table(message.get("params")).get("event"))
            data = table(event.get("data"))
            match event.get("type"):
                case "assistant.turn_start":
                    self.count_turn()
                case "assistant.message":
                    said = str(data.get("content") or said)
                case "assistant.usage":
                    self.tokens += number(data.get("inputTokens"))
                    self.tokens += number(data.get("outputTokens"))
                    self.cached += number(data.get("cacheReadTokens"))
                case "external_tool.requested":
                    self._call(data)
                case "hook.start" | "permission.requested" | "subagent.started" as kind:
                    raise more_tools("copilot", kind)
                case "session.compaction_start" | "session.truncation":
                    raise failure("the conversation outgrew its model.", None, _LOG_IN)
                case "session.error":
                    is_spent = data.get("errorType") == "quota"
                    status = None if is_spent else data.get("statusCode")
                    raise failure(data.get("message"), status, _LOG_IN)
                case "session.idle":
                    break
        return said

    def _call(self, call: Json) -> None:
        text = self.dialogue.call(str(call.get("toolName")), call.get("arguments", {}))
        self._server.send(
            "session.tools.handlePendingToolCall",
            sessionId=self._id,
            requestId=call.get("requestId"),
            result=text,
        )


def _is_logged_in(server: Rpc) -> bool:
    return bool(server.request("auth.getStatus").get("isAuthenticated"))


def _model() -> str:
    if chosen := os.environ.get("COPILOT_MODEL") or billing.variable("MODEL_ID"):
        return chosen
    # Older versions kept settings in the second.
    files = (copilot_home() / name for name in ("settings.json", "config.json"))
    found = (data_in(".jsonc", raw_text(file)).get("model") for file in files)
    return next((model for model in found if isinstance(model, str)), "")


def _own_provider() -> Json:
    """As a server, the client does not read these variables itself."""
    if not billing.variable("BASE_URL"):
        return {}
    given: Json = {key: billing.variable(name) for key, name in _PROVIDER.items()}
    given["type"] = given["type"].lower()
    limits = {key: billing.variable(name) for key, name in _LIMITS.items()}
    given |= {key: int(limit) for key, limit in limits.items() if limit.isdecimal()}
    lines = billing.variable("HEADERS").replace("\\n", "\n").splitlines()
    pairs = (line.partition(":") for line in lines)
    given["headers"] = {name.strip(): value.strip() for name, colon, value in pairs if colon}
    if version := billing.variable("AZURE_API_VERSION"):
        given["azure"] = {"apiVersion": version}
    return {key: value for key, value in given.items() if value}
