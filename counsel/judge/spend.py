"""Putting questions to the judge, a few at once, and paying for each before it is sent."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field

from counsel.judge.questions import estimated_tokens
from counsel.llm.judge import Judge, JudgeError, Question, Reply
from counsel.store import judging
from counsel.store.connection import Store

# It yields a question, is sent the answer, and stores what it learns before it asks again.
Conversation = Generator[Question, object, None]


@dataclass
class Spent:
    requests: int = 0
    tokens: int = 0
    usd: float = 0.0


@dataclass
class Hearing:
    """One run of the judge. Only `Judge.ask` happens off this thread."""

    db: Store
    judge: Judge
    progress: Callable[[Spent], None]
    allowance: int | None = None  # tokens that may still be sent
    is_background: bool = False
    spent: Spent = field(default_factory=Spent)

    def hear(self, conversations: Iterable[Conversation]) -> None:
        """Raises the first JudgeError, once the answers to calls already made have been kept."""
        queue, failures = list(conversations)[::-1], list[JudgeError]()
        out: dict[Future[Reply], tuple[Conversation, Question]] = {}

        def go_on(conversation: Conversation, answer: object) -> None:
            with suppress(StopIteration):
                asked = conversation.send(answer)
                if not failures and self._affords(asked):
                    out[pool.submit(self.judge.ask, asked)] = (conversation, asked)

        with ThreadPoolExecutor(self.judge.workers) as pool:
            try:
                while out or (queue and not failures):
                    while queue and not failures and len(out) < self.judge.workers:
                        go_on(queue.pop(), None)
                    for future in wait(out, return_when=FIRST_COMPLETED).done:
                        conversation, asked = out.pop(future)
                        try:
                            go_on(conversation, self._paid(asked, future.result()))
                        except JudgeError as error:
                            failures.append(error)
            except BaseException:
                self.judge.cancel()
                raise
        if failures:
            raise failures[0]

    def _affords(self, asked: Question) -> bool:
        """Book a question's tokens before it is sent, so that no crash can dodge the daily cap."""
        tokens = estimated_tokens(asked)
        if self.allowance is not None:
            if tokens > self.allowance:
                return False
            self.allowance -= tokens
        judging.record_spend(self.db, tokens, 0, background=self.is_background)
        return True

    def _paid(self, asked: Question, reply: Reply) -> object:
        booked = estimated_tokens(asked)
        extra = (reply.tokens or booked) - booked
        judging.record_spend(self.db, extra, reply.usd, background=self.is_background)
        if self.allowance is not None and self.is_background:  # That cap counts answers too.
            self.allowance -= extra
        self.spent.requests += 1
        self.spent.tokens += booked + extra
        self.spent.usd += reply.usd
        self.progress(self.spent)
        return reply.answer
