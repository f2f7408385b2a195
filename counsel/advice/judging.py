"""Putting digests to the judge, a few at once, and keeping each answer as it comes."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from pydantic import BaseModel

from counsel.advice import topics
from counsel.advice.digest import Digest, as_prompt, close_up
from counsel.core.paths import bundled
from counsel.judge.schema import Answer, Duplicates, Patterns, checked, schema_of
from counsel.llm.judge import Judge, JudgeError, Question, Reply
from counsel.store import judging, record
from counsel.store.connection import Store

_MOST_CLOSE_UPS = 5
_BYTES_A_TOKEN = 3


@dataclass
class Spent:
    batches: int = 0
    tokens: int = 0
    usd: float = 0.0


def question_for(digest: Digest) -> Question:
    return _question(["judge.md"], digest.text, Answer)


def _question(files: list[str], prompt: str, form: type[BaseModel]) -> Question:
    return Question("\n".join(bundled("prompts", name) for name in files), prompt, schema_of(form))


def estimated_tokens(question: Question) -> int:
    sent = question.system + question.prompt + json.dumps(question.schema)
    return len(sent.encode()) // _BYTES_A_TOKEN


@dataclass
class Hearing:
    """One run of the judge. Only `Judge.ask` happens off this thread."""

    db: Store
    judge: Judge
    agents: Sequence[str]
    spent: Spent
    progress: Callable[[Spent], None]
    allowance: int | None = None  # tokens, for a sweep in the background

    def hear(self, digests: Sequence[Digest]) -> None:
        """Raises the first JudgeError, once the calls already made have been kept."""
        queue = list(reversed(digests))
        failures: list[JudgeError] = []
        out: dict[Future[Reply], tuple[Digest, Question, Answer | None]] = {}
        with ThreadPoolExecutor(self.judge.workers) as pool:
            try:
                while out or (queue and not failures):
                    while queue and not failures and len(out) < self.judge.workers:
                        digest = queue.pop()
                        if self._affords(question := question_for(digest)):
                            out[pool.submit(self.judge.ask, question)] = (digest, question, None)
                    for future in wait(out, return_when=FIRST_COMPLETED).done:
                        digest, question, draft = out.pop(future)
                        try:
                            answer = self._answer(future, question, draft)
                        except JudgeError as error:
                            failures.append(error)
                            if draft is None:
                                continue
                            answer = draft
                        closer = None if draft or failures else self._closer_look(digest, answer)
                        if closer and self._affords(closer):
                            out[pool.submit(self.judge.ask, closer)] = (digest, closer, answer)
                        else:
                            self._keep(digest, answer, question, alone=len(digests) == 1)
            except BaseException:
                self.judge.cancel()
                raise
        if failures:
            raise failures[0]
        self._settle()

    def _affords(self, question: Question) -> bool:
        """Book a question's tokens before it is sent, so that no crash can dodge the daily cap."""
        tokens = estimated_tokens(question)
        if self.allowance is not None:
            if tokens > self.allowance:
                return False
            self.allowance -= tokens
        judging.record_spend(self.db, tokens, 0, background=self.allowance is not None)
        return True

    def _paid(self, question: Question, reply: Reply) -> object:
        booked = estimated_tokens(question)
        extra = (reply.tokens or booked) - booked
        judging.record_spend(self.db, extra, reply.usd, background=self.allowance is not None)
        if self.allowance is not None:
            self.allowance -= extra
        self.spent.tokens += booked + extra
        self.spent.usd += reply.usd
        return reply.answer

    def _answer(self, future: Future[Reply], question: Question, draft: Answer | None) -> Answer:
        said = self._paid(question, future.result())
        if draft is None:
            return checked(said, Answer)
        return draft.model_copy(update={"patterns": checked(said, Patterns).patterns})

    def _closer_look(self, digest: Digest, draft: Answer) -> Question | None:
        wanted = [digest.citable[name] for name in draft.look_closer if name in digest.citable]
        events = record.events_by_id(self.db, wanted[:_MOST_CLOSE_UPS]).values()
        if not (events and draft.patterns):
            return None
        cited = {name for pattern in draft.patterns for name in pattern.events}
        records = [
            r for r in digest.records if "session" not in r and r.get("id", "") in {"", *cited}
        ]
        records += [close_up(record.events_of(self.db, e.session), e.id) for e in events]
        records += [{"draft": p.model_dump()} for p in draft.patterns]
        return _question(["judge.md", "closer_look.md"], as_prompt(records), Patterns)

    def _keep(self, digest: Digest, answer: Answer, last: Question, *, alone: bool) -> None:
        # A draft is the judge's own text, so it cannot vouch for a command.
        seen = [line for line in last.prompt.split("\n") if not line.startswith('{"draft"')]
        topics.keep_answer(
            self.db, digest, answer, "\n".join([last.system, digest.text, *seen]), alone=alone
        )
        self.spent.batches += 1
        self.progress(self.spent)

    def _settle(self) -> None:
        """Batches that were out together could not see each other's topics."""
        groups: list[list[str]] = []
        if len(records := topics.to_compare(self.db, self.agents)) > 1:
            question = _question(["merge.md"], as_prompt(records), Duplicates)
            if not self._affords(question):
                return
            groups = checked(self._paid(question, self.judge.ask(question)), Duplicates).groups
        topics.settle(self.db, groups)
