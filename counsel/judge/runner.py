"""Running questions and conversations side by side. Only the clients are off this thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue

from counsel.judge.budget import Budget, SpentError
from counsel.judge.conversation import NotYetError, Role
from counsel.judge.messages import size_of_question
from counsel.llm.judge import Conversation, Judge, JudgeError, Question, Reply

_MOST_TURNS = 80


class Runner:
    def __init__(self) -> None:
        self.failures: dict[Judge, JudgeError] = {}  # the first of each
        self._inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._asked: list[tuple[Callable[[], str], Future[str]]] = []  # by conversations
        self._running: dict[threading.Thread, Judge] = {}

    def run(self, go_on: Callable[[], None], begun: Callable[[], None]) -> None:
        """`go_on` starts whatever can start now, and is called until nothing is running."""
        try:
            go_on()
            begun()
            while self._running:
                self._inbox.get()()
                go_on()
                self._answer()
                go_on()
        except BaseException:
            for judge in self._running.values():
                judge.cancel()
            for _, waiting in self._asked:
                waiting.set_exception(JudgeError("The judge was stopped."))
            raise

    def ask(
        self, judge: Judge, budget: Budget, question: Question, then: Callable[[object], None]
    ) -> None:
        """`then` is given the answer, or None if there was none. It may raise JudgeError."""
        budget.show(size := size_of_question(question))

        def ended(reply: Reply | None) -> None:
            if reply:
                budget.pay(reply, size)
            then(reply and reply.answer)

        self._start(judge, partial(judge.ask, question), ended)

    def converse(self, judge: Judge, role: Role) -> None:
        opening = role.opening()
        role.show(size_of_question(opening))
        conversation = Conversation(
            opening.system,
            opening.prompt,
            role.offered,
            lambda tool, arguments: self._here(partial(role.call, tool, arguments)),
            lambda: self._here(role.reminder),
            _MOST_TURNS,
            opening.role,
        )

        def ended(reply: Reply | None) -> None:
            if reply:
                role.budget.pay(reply, role.shown)
            role.end(is_finished=reply is not None)

        self._start(judge, partial(judge.converse, conversation), ended)

    def _start(
        self, judge: Judge, job: Callable[[], Reply], ended: Callable[[Reply | None], None]
    ) -> None:
        result: Future[Reply] = Future()

        def work() -> None:
            try:
                result.set_result(job())
            except BaseException as error:  # noqa: BLE001 (`finish` raises it)
                result.set_exception(error)
            self._inbox.put(finish)

        def finish() -> None:
            del self._running[thread]
            try:
                ended(None if isinstance(result.exception(), JudgeError) else result.result())
                result.result()
            except JudgeError as error:
                if not isinstance(error, SpentError):
                    self.failures.setdefault(judge, error)

        thread = threading.Thread(target=work, daemon=True)
        self._running[thread] = judge
        thread.start()

    def _here(self, work: Callable[[], str]) -> str:
        """Called from a client's thread, since the store belongs to this one."""
        waiting: Future[str] = Future()
        self._inbox.put(lambda: self._asked.append((work, waiting)))
        return waiting.result()

    def _answer(self) -> None:
        """One answer may be what another was waiting for."""
        for work, waiting in self._asked:
            try:
                waiting.set_result(work())
            except NotYetError:
                continue
            except JudgeError as error:
                waiting.set_exception(error)
            self._asked.remove((work, waiting))
            return self._answer()
        return None
