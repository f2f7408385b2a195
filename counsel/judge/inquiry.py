"""One judge on one project. It reads, investigates, doubts and clears, each as soon as it can."""

from collections.abc import Callable
from functools import cached_property

from counsel.advice import ledger
from counsel.judge import safety, topics
from counsel.judge.batches import Turns
from counsel.judge.budget import Budget
from counsel.judge.doubter import Doubter
from counsel.judge.investigator import Investigator
from counsel.judge.messages import size_of_question
from counsel.judge.runner import Runner
from counsel.judge.view import View
from counsel.llm.judge import Judge, Question

_LEAST_TO_BEGIN = 14_000  # The system prompt and the tools take most of that.


class Inquiry:
    def __init__(
        self, judge: Judge, view: View, budget: Budget, batches: list[Turns], *, is_quick: bool
    ) -> None:
        self.judge, self.view, self.budget = judge, view, budget
        self._batches, self._is_quick = batches, is_quick
        self._is_reading = self._is_clearing = self._has_failed = False
        self._begun: set[object] = set()

    @cached_property
    def investigator(self) -> Investigator:
        window = self.judge.window_bytes
        made = Investigator(self.view, self.budget, window, is_quick=self._is_quick)
        made.is_reading = self._is_reading or bool(self._batches)
        return made

    @cached_property
    def _doubter(self) -> Doubter:
        return Doubter(self.investigator, self.budget, self.judge.window_bytes)

    @property
    def has_work(self) -> bool:
        return bool(
            self._batches
            or safety.waiting(self.view)
            or self._doubter.waiting()
            or self.investigator.urgency
        )

    @property
    def is_over(self) -> bool:
        is_doubting = self._doubter in self._begun and not self._doubter.is_over
        return self.investigator.is_over and not (
            is_doubting or self._is_reading or self._is_clearing
        )

    def first_requests(self) -> list[Question]:
        """As they would be sent now."""
        asked = [topics.digest_of(self.view, batch).question for batch in self._batches]
        self.budget.left -= sum(map(size_of_question, asked))
        self.investigator.is_reading = False
        if self.investigator.urgency and self.investigator.room > _LEAST_TO_BEGIN:
            asked.append(self.investigator.opening())
            self.budget.left -= size_of_question(asked[-1])
        return asked

    def go_on(self, runner: Runner, passed: Callable[[], None]) -> None:
        """After a failure, it finishes what has been proposed and starts nothing new."""
        self.view.require_unchanged()
        if self.judge in runner.failures:
            self._batches = []
        self._read(runner)
        self._investigate(runner, passed)
        doubter = self._doubter
        if doubter not in self._begun and doubter.waiting() and doubter.room > _LEAST_TO_BEGIN:
            self._begun.add(doubter)
            runner.converse(self.judge, doubter)
            self.investigator.is_doubted = True
        self._clear(runner, passed)

    def _read(self, runner: Runner) -> None:
        """One batch after another, so that each sees the topics that the last one named."""
        if self._is_reading or not self._batches:
            return
        digest = topics.digest_of(self.view, self._batches.pop(0))

        def then(answer: object) -> None:
            self._is_reading = False
            if answer is not None:
                topics.keep_reading(self.view, digest, answer)

        self._is_reading = True
        runner.ask(self.judge, self.budget, digest.question, then)

    def _investigate(self, runner: Runner, review: Callable[[], None]) -> None:
        investigator = self.investigator
        investigator.to_be_read = sum(map(topics.size_of_digest, self._batches))
        if investigator.is_reading and not (self._is_reading or self._batches):
            investigator.is_reading = False
            if ledger.has_taken(self.view.facts.db, self.view.project):
                review()  # What was just read may show that a fix has lapsed.
            investigator.gather()
        if investigator in self._begun or investigator.is_over:
            return
        can_begin = self.judge not in runner.failures
        if can_begin and investigator.urgency and investigator.room > _LEAST_TO_BEGIN:
            self._begun.add(investigator)
            runner.converse(self.judge, investigator)
        elif not investigator.is_reading:
            investigator.is_over = True

    def _clear(self, runner: Runner, passed: Callable[[], None]) -> None:
        if safety.pass_settings(self.view):
            passed()
        if self._is_clearing or self._has_failed or not safety.waiting(self.view):
            return
        if not (asked := safety.fitting(self.view, min(self.budget.left, self.judge.window_bytes))):
            return

        def then(answer: object) -> None:
            self._is_clearing, self._has_failed = False, True
            if answer is not None:
                safety.keep(self.view, asked, answer)
                self._has_failed = any(each in asked for each in safety.waiting(self.view))
                passed()

        self._is_clearing = True
        runner.ask(self.judge, self.budget, safety.question_for(self.view, asked), then)
