"""Taking steps from a set of moments in both arms, until they are told apart or found alike."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from counsel.agents.replay import Step
from counsel.core.trials import Steps, TrialVerdict
from counsel.trials.moments import Moment
from counsel.trials.scoring import Mistake, StepScore, scores
from counsel.trials.spending import WITH, WITHOUT, CapError, Payments, RefusedError, StepRequest
from counsel.trials.verdicts import Pair, pairs_from, steps_in, verdict_on

CAPPED = "It stopped at its cap of tokens. Run it again to go on from here."
UNREAD = "Code could not tell what some steps were, and no judge read them."


class Taken(NamedTuple):
    moment: Moment
    arm: int
    step: Step
    score: StepScore


class ArmComparison:
    def __init__(
        self,
        pay: Payments,
        mistake: Mistake,
        moments: Sequence[Moment],
        spare: Sequence[Moment] = (),
    ) -> None:
        self._pay, self.mistake, self.moments = pay, mistake, [*moments, *spare]
        self._first = len(moments)
        self.taken: list[Taken] = []  # in pairs
        self.screened: list[Taken] = []
        self.is_capped = False
        self._pairs: list[Pair] = []
        self._repeats = Counter[int]()

    def compare(self) -> "ArmComparison":
        repeats = self._repeats.copy()
        try:
            first = min(self._first, len(self.moments))
            self._pairs = pairs_from(first, self._take_pairs, len(self.moments) - first)
        except RefusedError as error:  # What the others have paid for is found again.
            self.moments = [moment for moment in self.moments if moment is not error.moment]
            self.taken, self._repeats = [], repeats
            return self.compare()
        return self

    def screen(self) -> "ArmComparison":
        """One step from each with the change, and only if one goes wrong, a comparison.

        That starts afresh, since a step that was picked for going wrong would bias it.
        """
        try:
            self.screened = self._take([(moment, WITH) for moment in range(len(self.moments))])
        except RefusedError as error:
            self.moments = [moment for moment in self.moments if moment is not error.moment]
            self._repeats.clear()
            return self.screen()
        return self.compare() if self.is_suspect else self

    @property
    def is_suspect(self) -> bool:
        return any(each.score.outcome == "mistake" for each in self.screened)

    @property
    def verdict(self) -> tuple[TrialVerdict, str]:
        verdict, reason = verdict_on(self._pairs)
        if verdict == "unclear" and self.is_capped:
            return verdict, CAPPED
        is_unread = verdict == "unclear" and any(each.score.is_unread for each in self.taken)
        return verdict, UNREAD if is_unread else reason

    def steps(self, arm: int) -> Steps:
        return steps_in([each.score.outcome for each in self.taken if each.arm == arm])

    def _take_pairs(self, moments: list[int]) -> list[Pair]:
        taken = self._take([(moment, arm) for moment in moments for arm in (WITHOUT, WITH)])
        self.taken += taken
        outcomes = [each.score.outcome for each in taken]
        return list(map(Pair, moments, outcomes[::2], outcomes[1::2]))

    def _take(self, wanted: list[tuple[int, int]]) -> list[Taken]:
        orders = []
        for moment, arm in wanted:
            key = self.moments[moment].keys[arm]
            orders.append(StepRequest(self.moments[moment], arm, self._repeats[key]))
            self._repeats[key] += 1
        try:
            steps = self._pay.steps(orders)
            taken = [(order.moment, step) for order, step in zip(orders, steps, strict=True)]
            found = scores(self._pay, self.mistake, taken)
        except CapError:
            self.is_capped = True
            return []
        each = zip(orders, steps, found, strict=True)
        return [Taken(order.moment, order.arm, step, score) for order, step, score in each]
