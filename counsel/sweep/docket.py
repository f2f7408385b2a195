"""What one report or sweep puts to the judge: turns to read, and then projects to diagnose."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from counsel.advice.gathering import facts_in
from counsel.core import clock
from counsel.core.settings import Settings
from counsel.judge.batches import in_batches, in_series, most_telling
from counsel.judge.inquiry import Inquiry
from counsel.judge.questions import BYTES_A_TOKEN, estimated_tokens
from counsel.judge.spend import Conversation, Hearing
from counsel.judge.topics import digest_of, reading
from counsel.judge.view import View
from counsel.llm.judge import Judge, Question
from counsel.setup.project import Setup
from counsel.store.connection import Store
from counsel.store.judging import WaitingTurn
from counsel.sweep.pipeline import Sweep, Watcher, diagnosed, undiagnosed

REPORT_TOKENS = 100_000
PROJECT_TOKENS = 300_000  # for one project in one sweep, unless its turns alone are more
_LEAST_TO_DIAGNOSE = 100_000
_LEAST_OF_USE = 5000  # The prompt and the schema take most of that.
# As shares of a batch. A report has to fit its reading and two rounds into its tokens.
_REPORT_READING, _REPORT_DOSSIER, _DOSSIER = 0.7, 0.6, 1.1


@dataclass
class Docket:
    db: Store
    settings: Settings
    sweep: Sweep
    judge: Judge
    visible: Collection[str]
    waiting: list[WaitingTurn]

    def questions(self) -> list[Question]:
        """As they would be sent now. Topics that a reading names join the later ones."""
        digests = [digest_of(self.db, batch, self.visible) for batch in self._batches()]
        return [each.question for each in digests] + [i.question() for i in self._inquiries()]

    def hear(self, watcher: Watcher) -> bool:
        """False when the user declined."""
        batches = self._batches()
        read = [estimated_tokens(digest_of(self.db, b, self.visible).question) for b in batches]
        inquiries = [] if batches else self._inquiries()
        projects = len({turn.project for batch in batches for turn in batch}) or len(inquiries)
        if not projects:
            return True
        limits = [REPORT_TOKENS if self.sweep.one_pass else None, self.sweep.allowance]
        limit = min((each for each in limits if each is not None), default=None)
        most = sum(read) + projects * 3 * self._room // BYTES_A_TOKEN
        if not watcher.allows(self.judge.name, sum(map(len, batches)), min(most, limit or most)):
            return False
        hearing = Hearing(
            self.db, self.judge, watcher.progress, limit, self.sweep.allowance is not None
        )
        hearing.hear(reading(self.db, series, self.visible) for series in in_series(batches))
        spent = dict.fromkeys({turn.project for batch in batches for turn in batch}, 0)
        for batch, tokens in zip(batches, read, strict=True):
            for project in {turn.project for turn in batch}:
                spent[project] += tokens
        hearing.hear(self._conversations(inquiries or self._inquiries(), hearing.allowance, spent))
        return True

    def _batches(self) -> list[list[WaitingTurn]]:
        if not self.waiting:
            return []
        if self.sweep.one_pass:
            return [most_telling(self.waiting, int(_REPORT_READING * self.judge.batch_bytes))]
        return in_batches(self.waiting, self.judge.batch_bytes)[: self.sweep.batches]

    @property
    def _room(self) -> int:
        is_small = self.sweep.one_pass or self.sweep.allowance is not None
        return int((_REPORT_DOSSIER if is_small else _DOSSIER) * self.judge.batch_bytes)

    def _inquiries(self) -> list[Inquiry]:
        """For each project whose leads have materially changed, the most costly first."""
        window, found = clock.last_days(self.sweep.days), []
        for project in undiagnosed(self.db, self.sweep, self.visible):
            facts = facts_in(self.db, Setup(self.db, project), window)
            view = View(facts, self.visible)
            if view.sessions and (inquiry := Inquiry(view, self._room)).urgency:
                found.append(inquiry)
            else:
                diagnosed(self.db, project, self.visible).keep(self.db)
        return sorted(found, key=lambda inquiry: -inquiry.urgency)

    def _conversations(
        self, inquiries: list[Inquiry], left: int | None, spent: dict[str, int]
    ) -> Iterator[Conversation]:
        for inquiry in inquiries:
            tokens = max(_LEAST_TO_DIAGNOSE, PROJECT_TOKENS - spent.get(inquiry.project, 0))
            if left is not None:  # Better one project with its last pass than two without.
                if left < _LEAST_OF_USE:
                    return
                tokens = min(tokens, left, 3 * estimated_tokens(inquiry.question()) + 5000)
                left -= tokens
            yield inquiry.conversation(tokens)
