"""A local model as the judge."""

import json
import threading
from queue import SimpleQueue
from typing import Any

from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.llm import steps
from counsel.llm.chat import Chat, Completion, Messages, opening
from counsel.llm.dialogue import Dialogue
from counsel.llm.judge import Conversation, JudgeError, Question, Reply

_MOST_TOKENS, _MOST_STEP_TOKENS = 3000, 1500
# What a window of 16,384 tokens holds beside one more step, at three bytes a token.
_CONTEXT_BYTES, _LEAST_RESULT = 44_000, 400
_QUEUED = "What it did not read stays queued. A larger model may do better."
_NOT_A_CALL = "That was not a whole call. Reply with one short JSON object."


class LocalJudge:
    # With the instructions and the answer, a batch fits a window of 16,384 tokens with room over.
    batch_bytes = 9_000
    window_bytes = 28_000  # The rest is for the list of tools, and its own calls.
    workers = 1

    def __init__(self, settings: Settings) -> None:
        self._chat = Chat(settings)
        self.is_local = self._chat.is_local
        self.name = f"{self._chat.name}, {'' if self.is_local else 'not '}on this machine"
        self._results: SimpleQueue[Completion | BaseException] = SimpleQueue()
        self._turn, self._cancelled = threading.Lock(), threading.Event()

    def ask(self, question: Question) -> Reply:
        messages = opening(f"{question.system}\nAnswer in JSON.", question.prompt)
        said = self._said(messages, _MOST_TOKENS, bounded(question.schema, 8, 400))
        try:
            return Reply(json.loads(said.text), said.tokens)
        except (ValueError, RecursionError) as error:
            fault = "was not JSON" if said.is_whole else "ran out of room"
            raise JudgeError(f"The judge failed: its answer {fault}.", _QUEUED) from error

    def converse(self, conversation: Conversation) -> Reply:
        dialogue, tools = Dialogue(conversation), conversation.tools
        system = f"{conversation.system}\n\n{steps.instructions(tools)}"
        messages = opening(system, conversation.prompt)
        schema = bounded(steps.step_schema(tools), 30, 1000)
        tokens, was_garbled = 0, False
        while True:
            dialogue.require_turn()
            _room(messages, 0)
            said = self._said(messages, _MOST_STEP_TOKENS, schema)
            dialogue.turns, tokens = dialogue.turns + 1, tokens + said.tokens
            messages = [*messages, {"role": "assistant", "content": said.text}]
            if not (step := steps.parsed_step(said.text)):
                if was_garbled:
                    raise JudgeError("The judge failed: it could not call a tool.", _QUEUED)
                text = _NOT_A_CALL
            elif step[0] != steps.STOP:
                # Half, so that one long result leaves room to act on it.
                room = _room(messages, 2 * _LEAST_RESULT) // 2
                text = dialogue.call(*step, most_bytes=room) or "(empty)"
            elif not (text := dialogue.reminder()):
                return Reply(None, tokens)
            messages, was_garbled = [*messages, {"role": "user", "content": text}], not step

    def is_logged_out(self) -> bool:
        return False

    def metered_account(self) -> str:
        return ""

    def cancel(self) -> None:
        self._cancelled.set()
        self._results.put(JudgeError("it was stopped.", _QUEUED))
        self._chat.close()

    def _said(self, messages: Messages, most_tokens: int, schema: dict[str, Any]) -> Completion:
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}

        def work() -> None:
            try:
                self._results.put(self._chat.reply(messages, most_tokens, response_format=form))
            except BaseException as error:  # noqa: BLE001 (raised below)
                self._results.put(error)

        # Held for one request only, since a tool may itself ask the judge.
        with self._turn:
            if self._cancelled.is_set():
                raise JudgeError("The judge was stopped.", _QUEUED)
            # A request cannot be interrupted, so it runs on a thread that can be left behind.
            threading.Thread(target=work, daemon=True).start()
            result = self._results.get()
        if isinstance(result, CounselError):
            raise JudgeError(f"The judge failed: {result.message}", result.hint) from result
        if isinstance(result, BaseException):
            raise result
        return result


def _room(messages: Messages, least: int) -> int:
    """Ollama drops the oldest messages when it is full, and says nothing."""
    used = sum(len(message["content"].encode(errors="replace")) for message in messages)
    if _CONTEXT_BYTES - used < least:
        raise JudgeError("The judge failed: the conversation outgrew its model.", _QUEUED)
    return _CONTEXT_BYTES - used


def bounded(node: Any, most_items: int, longest_text: int) -> Any:
    """The schema with an end to every list and text, since a small model can loop for ever."""
    if isinstance(node, list):
        return [bounded(item, most_items, longest_text) for item in node]
    if not isinstance(node, dict):
        return node
    node = {name: bounded(value, most_items, longest_text) for name, value in node.items()}
    match node:
        case {"type": "array"}:
            return {"maxItems": most_items} | node
        case {"type": "string"} if "enum" not in node:
            return {"maxLength": longest_text} | node
        case {"type": "object"}:
            return {"additionalProperties": False} | node
        case {"type": "number", "minimum": 0, "maximum": 1}:
            # llama.cpp's grammars hold only whole numbers to a range.
            return {"enum": [tenth / 10 for tenth in range(11)]}
    return node
