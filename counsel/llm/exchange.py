"""A judge whose client only takes messages and tools: a question is a conversation with none."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from counsel.core.paths import shown
from counsel.core.text import one_line
from counsel.llm.dialogue import Dialogue
from counsel.llm.hosted import HostedJudge, without_tools
from counsel.llm.judge import Conversation, JudgeError, Question, Reply, TransientJudgeError
from counsel.llm.process import QUEUED

_TURNS_FOR_A_QUESTION = 4
_FORM = "Answer with one JSON object and nothing else. It has to fit this JSON Schema:"
_AGAIN = "That was not one JSON object. Answer again, with the object alone."
_PASSING = (408, 429, 500, 502, 503, 504, 529)


class Exchange(ABC):
    """One session of the client."""

    tokens = cached = 0
    usd = 0.0

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue

    def say(self, text: str) -> str:
        """Returns the judge's last words, once it stops."""
        before = self.dialogue.turns
        # Otherwise a client may take it for a command of its own.
        said = self._say(f"Message:\n{text}" if text.lstrip()[:1] in "/$!" else text)
        # Only a call makes it take another turn.
        if (
            self.dialogue.conversation.tools
            and self.dialogue.turns > before + 1
            and not self.dialogue.has_called
        ):
            raise without_tools("its client", "none of its calls arrived")
        self.dialogue.turns = max(self.dialogue.turns, before + 1)
        return said

    @abstractmethod
    def _say(self, text: str) -> str: ...

    def count_turn(self) -> None:
        self.dialogue.require_turn()
        self.dialogue.turns += 1

    def reply(self, answer: object) -> Reply:
        return Reply(answer, self.tokens, self.usd, self.cached)


class ExchangeJudge(HostedJudge):
    window_bytes = 330_000  # Many of their models take 128,000 tokens.

    @abstractmethod
    def _exchange(self, dialogue: Dialogue) -> AbstractContextManager[Exchange]: ...

    def _ask(self, question: Question) -> Reply:
        schema = json.dumps(question.schema, separators=(",", ":"))
        system = f"{question.system}\n\n{_FORM}\n{schema}"
        talk = Conversation(system, question.prompt, (), lambda *_: "", str, _TURNS_FOR_A_QUESTION)
        with self._unhindered(Dialogue(talk)) as exchange:
            for text in (talk.prompt, _AGAIN):
                if (answer := _object_in(exchange.say(text))) is not None:
                    return exchange.reply(answer)
        raise JudgeError("The judge failed: it gave no answer in the required form.", QUEUED)

    def _converse(self, dialogue: Dialogue) -> Reply:
        with self._unhindered(dialogue) as exchange:
            exchange.say(dialogue.conversation.prompt)
            while text := dialogue.reminder():
                exchange.say(text)
        return exchange.reply(None)

    @contextmanager
    def _unhindered(self, dialogue: Dialogue) -> Iterator[Exchange]:
        if obstacle := self.obstacle():
            raise JudgeError(f"Nothing was sent, because {obstacle}.", QUEUED)
        with self._exchange(dialogue) as exchange:
            yield exchange


def _object_in(text: str) -> object:
    """A model may put words or a fence around it."""
    with suppress(ValueError, RecursionError):
        return json.loads(text[text.index("{") : text.rindex("}") + 1], strict=False)
    return None


def failure(said: object, status: object, log_in: str) -> JudgeError:
    message = f"The judge failed: {one_line(str(said), 300)}"
    if status == 401:
        return JudgeError(message, f"{log_in} The work stays queued.")
    return (TransientJudgeError if status in _PASSING else JudgeError)(message, QUEUED)


def more_tools(client: str, tool: object) -> JudgeError:
    message = f"The judge was stopped, because {client} gave it more tools: {one_line(str(tool))}."
    return JudgeError(message, "Update counsel, or add --no-judge.")


def number(value: object) -> int:
    return int(value) if isinstance(value, int | float) else 0


def environment_without(*prefixes: str) -> dict[str, str]:
    """The person's collector of telemetry may take prompts, so that is always left out."""
    unwanted = (*prefixes, "OTEL_")
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


def empty_project(scratch: Path) -> tuple[Path, dict[str, str]]:
    """A folder to run in, and the variables that keep it apart from a repository above it."""
    (folder := scratch / "empty").mkdir()
    (folder / ".git").mkdir()
    return folder, {"PWD": str(folder), "GIT_CEILING_DIRECTORIES": str(scratch)}


def link_login(own: Path, link: Path) -> None:
    """Never a copy: when a client renews a token, the person's own file has to get the new one."""
    if not own.is_file():
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(own.absolute())
    except OSError:  # Windows lets few users make those.
        try:
            link.hardlink_to(own.resolve())
        except OSError as error:
            message = f"The judge could not link to the login in {shown(own)}: {error}"
            raise JudgeError(message, "Keep counsel's data on the same drive.") from error
