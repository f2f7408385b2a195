"""Codex as a judge, with counsel's tools or none, and no shell, files, hooks or saved log.

It runs as `codex app-server`, since `codex exec` takes a second message only from a saved log.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from counsel.agents.codex import billing
from counsel.agents.codex.app_server import AppServer, Refused
from counsel.agents.codex.home import NAMESPACE
from counsel.agents.codex.profile import codex_home
from counsel.agents.codex.strict_schema import strict, without_nulls
from counsel.core.paths import shown
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.llm.dialogue import Dialogue
from counsel.llm.hosted import HostedJudge, without_tools
from counsel.llm.judge import Conversation, JudgeError, Question, Reply, Tool, TransientJudgeError
from counsel.llm.process import QUEUED, Json, table

_LOG_IN = "Log in with `codex login`. The work stays queued."
_ABOUT_TOOLS = "The only tools that work in this conversation. Call them directly."
_TURNS_FOR_A_QUESTION, _LOGIN_SECONDS = 3, 30
_LONGEST_SCHEMA = 4500  # From about 5,000 bytes, Codex drops the descriptions of the fields.
# None of these can start. If a later Codex lets one, the judge is stopped.
_ACTIONS = """commandExecution collabAgentToolCall subAgentActivity webSearch imageView
imageGeneration hookPrompt"""
_PASSING = ("serverOverloaded", "internalServerError", "rateLimitExceeded")


class CodexJudge(HostedJudge):
    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        super().__init__(program, settings, folder)
        self._model = settings.judge_codex_model.strip()
        self.name = f"codex ({self._model or 'your own model'}), paid by {billing.who_pays()}"

    def metered_account(self) -> str:
        if account := billing.configured_account():
            return account
        if (status := self._login()) is None:
            return "an account that codex would not name"
        return billing.logged_in_account(status)

    def is_logged_out(self) -> bool:
        return not (codex_home() / "auth.json").exists() and lacks_login(self._login() or {})

    def _login(self) -> Json | None:
        try:
            with self._process(_LOGIN_SECONDS) as process:
                return AppServer(self._program, process).request("account/read")
        except JudgeError:
            return None

    def _ask(self, question: Question) -> Reply:
        talk = Conversation(
            question.system, question.prompt, (), lambda *_: "", str, _TURNS_FOR_A_QUESTION
        )
        with self._process() as process:
            thread = _Thread(AppServer(self._program, process), Dialogue(talk), self._model)
            said = thread.say(talk.prompt, outputSchema=strict(question.schema))
        try:
            return thread.reply(without_nulls(json.loads(said)))
        except (ValueError, RecursionError) as error:
            message = "The judge failed: it gave no answer in the required form."
            raise JudgeError(message, QUEUED) from error

    def _converse(self, dialogue: Dialogue) -> Reply:
        with self._process() as process:
            server = AppServer(self._program, process)
            thread = _Thread(server, dialogue, self._model)
            thread.say(dialogue.conversation.prompt)
            while text := dialogue.reminder():
                thread.say(text)
            if not dialogue.has_called and not _takes_tools(server):
                raise without_tools("codex", "codex ignored them")
        return thread.reply(None)


def lacks_login(status: Json) -> bool:
    return bool(status.get("requiresOpenaiAuth") and not status.get("account"))


class _Thread:
    def __init__(self, server: AppServer, dialogue: Dialogue, model: str) -> None:
        self._server, self._dialogue, self._usage = server, dialogue, Json()
        if lacks_login(server.request("account/read")):
            # Codex would send the prompt all the same.
            raise JudgeError("The judge failed: codex is not logged in.", _LOG_IN)
        # The machine's settings can name servers too.
        servers = table(table(server.request("config/read").get("config")).get("mcp_servers"))
        started = server.request(
            "thread/start",
            ephemeral=True,
            environments=[],
            model=model or None,
            baseInstructions=dialogue.conversation.system,
            dynamicTools=_offered(dialogue.conversation.tools),
            config={"mcp_servers": {name: {"enabled": False} for name in servers}},
        )
        if files := started.get("instructionSources"):
            message = f"Nothing was sent, because codex would give the judge {shown(files[0])}."
            hint = 'Set cli_auth_credentials_store = "file" for Codex, and run `codex login`.'
            raise JudgeError(message, hint)
        self._id = table(started.get("thread")).get("id")

    def say(self, text: str, **options: object) -> str:
        """Returns the judge's last words, once it stops."""
        # As a turn's own input, `$name` in the text would send the skill of that name.
        item = {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        }
        self._server.request("thread/inject_items", threadId=self._id, items=[item])
        self._server.request("turn/start", threadId=self._id, input=[], **options)
        dialogue, said, turns_before = self._dialogue, "", self._dialogue.turns
        for event in self._server.events():
            params = table(event.get("params"))
            match event.get("method"), params:
                case "item/tool/call", _:
                    self._call(event, params)
                case _ if "id" in event:
                    raise without_tools("codex", f"codex asked for {event.get('method')}")
                case "item/started", {"item": {"type": str(kind)}}:
                    _check_item(kind)
                case "item/completed", {"item": {"type": "agentMessage", "text": str(words)}}:
                    said = words
                case "thread/tokenUsage/updated", {"tokenUsage": {"total": dict(usage)}}:
                    # It grows with each reply, after that reply's calls.
                    if usage != self._usage:
                        dialogue.require_turn()
                        dialogue.turns, self._usage = dialogue.turns + 1, usage
                case "turn/completed", {"turn": dict(turn)}:
                    if turn.get("status") != "completed":
                        raise failure_in(table(turn.get("error")))
                    break
        dialogue.turns = max(dialogue.turns, turns_before + 1)
        return said

    def reply(self, answer: object) -> Reply:
        tokens, cached = (self._usage.get(name, 0) for name in ("totalTokens", "cachedInputTokens"))
        return Reply(answer, tokens, cached=cached)

    def _call(self, request: Json, params: Json) -> None:
        self._dialogue.require_turn()
        text = self._dialogue.call(str(params.get("tool")), params.get("arguments"))
        content = [{"type": "inputText", "text": text}]
        self._server.answer(request, {"success": True, "contentItems": content})


def _listed(tool: Tool) -> Json:
    about, schema = tool.description, json.dumps(tool.schema, separators=(",", ":"))
    if len(schema) > _LONGEST_SCHEMA:
        about += f"\n\nIts arguments in full: {schema}"
    return {"type": "function", "name": tool.name, "description": about, "inputSchema": tool.schema}


def _offered(tools: Sequence[Tool]) -> list[Json]:
    namespace = {"type": "namespace", "name": NAMESPACE, "description": _ABOUT_TOOLS}
    return [namespace | {"tools": [_listed(tool) for tool in tools]}] if tools else []


def _takes_tools(server: AppServer) -> bool:
    """Codex never lists a thread's tools, but one that reads ours refuses a nameless tool."""
    try:
        nameless = _offered([Tool("", "", {"type": "object"})])
        server.request("thread/start", ephemeral=True, environments=[], dynamicTools=nameless)
    except Refused:
        return True
    return False


def _check_item(kind: str) -> None:
    if kind == "contextCompaction":
        raise JudgeError("The judge failed: the conversation outgrew its model.", QUEUED)
    if kind in _ACTIONS.split():
        message = f"The judge was stopped, because codex gave it more tools: {kind}."
        raise JudgeError(message, "Update counsel, or add --no-judge.")


def failure_in(error: Json) -> JudgeError:
    message = f"The judge failed: {one_line(str(error.get('message', 'it was interrupted')), 300)}"
    cause = error.get("codexErrorInfo")
    # A failure of the connection is an object, which holds the HTTP status if there was one.
    statuses = [table(each).get("httpStatusCode") for each in table(cause).values()]
    if cause == "unauthorized" or 401 in statuses:
        return JudgeError(message, _LOG_IN)
    if cause in _PASSING or any(code in (None, 429) or code >= 500 for code in statuses):
        return TransientJudgeError(message, QUEUED)
    return JudgeError(message, QUEUED)
