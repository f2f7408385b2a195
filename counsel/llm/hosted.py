"""What is the same for every judge that an agent's own client hosts."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from counsel.core.settings import Settings
from counsel.llm.dialogue import Dialogue
from counsel.llm.judge import Conversation, JudgeError, Question, Reply, TransientJudgeError
from counsel.llm.process import QUEUED, ClientProcess, client_process

_ATTEMPTS = 3


class HostedJudge(ABC):
    name: str
    provider = ""  # whom it sends to, as the record names it; "" if its logs do not say
    is_local = False
    batch_bytes = 120_000
    window_bytes = 480_000  # with its own words, under 200,000 tokens

    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        self.workers = settings.judge_workers
        self._program, self._settings, self._folder = program, settings, folder
        self._running: set[ClientProcess] = set()
        self._cancelled = threading.Event()

    def ask(self, question: Question) -> Reply:
        return self._retried(lambda: self._ask(question), lambda: True)

    def converse(self, conversation: Conversation) -> Reply:
        dialogue = Dialogue(conversation)
        # A second attempt would repeat whatever the tools did.
        return self._retried(lambda: self._converse(dialogue), lambda: not dialogue.has_begun)

    def cancel(self) -> None:
        self._cancelled.set()
        for process in list(self._running):
            process.stop()

    @abstractmethod
    def metered_account(self) -> str: ...

    def is_logged_out(self) -> bool:
        return False

    def obstacle(self) -> str:
        """Why it cannot be kept from the person's setup, or cannot run; "" if it can."""
        return ""

    @abstractmethod
    def _ask(self, question: Question) -> Reply: ...

    @abstractmethod
    def _converse(self, dialogue: Dialogue) -> Reply: ...

    @contextmanager
    def _process(self, patience: int = 0) -> Iterator[ClientProcess]:
        with client_process(self._folder, patience or self._settings.judge_timeout) as process:
            self._running.add(process)
            try:
                if self._cancelled.is_set():
                    raise JudgeError("The judge was stopped.", QUEUED)
                yield process
                process.finish()
            finally:
                self._running.discard(process)

    def _retried(self, attempt: Callable[[], Reply], may_repeat: Callable[[], bool]) -> Reply:
        for failures in range(_ATTEMPTS - 1):
            try:
                return attempt()
            except TransientJudgeError:
                if not may_repeat():
                    raise
            self._pause(2**failures)
        return attempt()

    def _pause(self, seconds: float) -> None:
        self._cancelled.wait(seconds)


def without_tools(client: str, why: str) -> JudgeError:
    hint = f"Update {client}, and check that its settings do not forbid counsel's tools."
    return JudgeError(f"The judge could not use counsel's tools: {why}.", hint)
