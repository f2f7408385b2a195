"""The trial of one suggestion's fix, from its moments to its verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from counsel.advice.gathering import facts_in
from counsel.advice.next_remedies import send_back
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.matching.matcher import Matcher
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.core.text import count
from counsel.core.trials import Trial
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hint import Hint
from counsel.remedies.registry import remedy_from
from counsel.remedies.remedy import Remedy
from counsel.setup.project import Setup
from counsel.store import ledger, record
from counsel.store.connection import Store
from counsel.trials.arms import arms_of
from counsel.trials.comparison import ArmComparison
from counsel.trials.moments import Arms, Moment, Moments
from counsel.trials.picking import picked
from counsel.trials.scoring import DERAILING, Mistake
from counsel.trials.spending import WITH, WITHOUT, Payments, Person
from counsel.trials.verdicts import LEAST_MOMENTS

DAYS = 365  # how far back a trial looks for what has worked
_MOMENTS, _CANDIDATES, _ORDINARY = 6, 12, 3
# A moment that is taken twice comes mostly from the cache, so a longer one has to earn its place.
_SHORT, _THIRD, _OTHERS = 45_000, 2.0, 1.1  # tokens, and times the size of the one before
_USUAL_PAIRS = 6
_FOR_THE_JUDGE = 25_000  # tokens
_IGNORED = (
    "Its past moments were replayed with these words and without them, and the agent made the "
    "mistake all the same."
)


@dataclass
class TrialResult:
    trial: Trial
    friction: ArmComparison
    ordinary: ArmComparison | None
    pay: Payments


def try_fix(
    db: Store,
    settings: Settings,
    item: Suggestion,
    person: Person,
    *,
    again: bool = False,
) -> TrialResult:
    """Raises DeclinedError. The result is kept with the suggestion."""
    remedy = remedy_from(item.remedy.fields)
    pay = Payments(db, settings, name_of(item, remedy), person, again=again)
    seen = item.tried.seen if item.tried else ()
    result = Bench(db, pay, item, seen).run(remedy)
    keep(db, item.id, result.trial)
    return result


def name_of(item: Suggestion, remedy: Remedy) -> int:
    return key_of(f"{item.id} {remedy.offer().key}")


def keep(db: Store, number: int, trial: Trial) -> None:
    with db.writing():
        item = ledger.existing(db, number)
        if trial.moments and (not item.trial or replace(item.trial, at=trial.at) != trial):
            ledger.save(db, replace(item, trial=trial))
            ledger.note(db, item, f"a trial: {trial.verdict}")
            if trial.verdict == "no effect" and not item.stronger:
                send_back(db, item, _IGNORED, f"trial {trial.remedy}")


def mistake_of(db: Store, item: Suggestion, facts: Facts) -> Mistake:
    instances = list(record.events_by_id(db, item.probe.events).values())
    mistake = Mistake(item.title, instances, item.why)
    # What needs a call's output cannot be told of a call that never ran.
    if item.probe.matcher and "error" not in item.probe.matcher:
        mistake.matchers.append(Matcher(**item.probe.matcher))
    for remedy in (remedy_from(offer.fields) for offer in item.remedies):
        if isinstance(remedy, Guard):
            mistake.matchers.append(remedy.matcher)
            mistake.working += filter(None, [remedy.instead])
        mistake.learn_from(remedy.prose(), facts)
    return mistake


class Bench:
    """Trials of one suggestion, leaving out the instances that are `seen`."""

    def __init__(self, db: Store, pay: Payments, item: Suggestion, seen: Collection[int]) -> None:
        self._db, self._pay, self._item, self._seen = db, pay, item, tuple(seen)
        self.facts = facts_in(db, Setup(db, item.project), clock.last_days(DAYS))
        self.mistake = mistake_of(db, item, self.facts)

    def plan(self, remedy: Remedy) -> list[Moment]:
        """The moments that could be tried. Nothing is sent."""
        pay, is_hint = self._pay, isinstance(remedy, Hint)
        instances = [event for event in self.mistake.instances if event.id not in self._seen]
        found = pay.moments.before(instances, is_after=is_hint)
        candidates = pay.moments.usable(found, self._arms(remedy), _CANDIDATES)
        likely = _shortest(_enough(candidates, pay.moments))
        pairs = sum(2 * moment.size for moment in islice(cycle(likely), _USUAL_PAIRS))
        ordinary = [] if is_hint else self._ordinary(likely, self._arms(remedy))
        tokens = pairs + sum(moment.size for moment in ordinary)
        is_judged = self._is_picked(remedy) and pay.judge_of(likely[0])
        pay.plan(candidates, len(likely), tokens + (_FOR_THE_JUDGE if is_judged else 0))
        return candidates

    def run(self, remedy: Remedy) -> TrialResult:
        pay, mistake, arms = self._pay, self.mistake, self._arms(remedy)
        moments = self.plan(remedy)
        mistake.is_a_search = isinstance(remedy, Hint)
        mistake.learn_from(remedy.prose(), self.facts)
        if self._is_picked(remedy):
            moments = pay.moments.usable(picked(pay, mistake, moments), arms, _CANDIDATES)
        first = _shortest(_enough(moments, pay.moments))
        most = _THIRD * max(_SHORT, *(moment.size for moment in first))
        spare = [m for m in moments if m.size <= most and not any(m is each for each in first)]
        friction = ArmComparison(pay, mistake, first, spare).compare()
        _enough(list(friction.moments), pay.moments)
        (verdict, reason), ordinary = friction.verdict, None
        if verdict == "helps" and not isinstance(remedy, Hint):  # A hint waits for its error.
            ordinary = ArmComparison(pay, DERAILING, self._ordinary(first, arms)).screen()
            if ordinary.verdict[0] == "hurts":
                verdict, reason = "hurts", "It ends the mistake, and derails ordinary work."
            elif ordinary.steps(WITH).mistakes > ordinary.steps(WITHOUT).mistakes + 1:
                verdict, reason = "unclear", "It ends the mistake, and may derail ordinary work."
        counts = friction.steps(WITHOUT), friction.steps(WITH)
        used = len({each.moment.step.id for each in friction.taken})
        trial = Trial(verdict, reason, used, *counts)
        trial = replace(trial, tokens=pay.tokens, at=clock.now(), remedy=remedy.offer().key)
        return TrialResult(replace(trial, seen=self._seen), friction, ordinary, pay)

    def _is_picked(self, remedy: Remedy) -> bool:
        """A proof rests on the very calls that failed, and a hint follows one."""
        is_of_calls = all(event.kind == "call" for event in self.mistake.instances)
        return not isinstance(remedy, Hint) and (self._item.source == "judged" or not is_of_calls)

    def _arms(self, remedy: Remedy) -> Arms:
        return arms_of(self._db, self._item, remedy)

    def _ordinary(self, near: Sequence[Moment], arms: Arms) -> list[Moment]:
        moments, cited = self._pay.moments, {event.id for event in self.mistake.instances}
        found = moments.ordinary(near, lambda e: e.id in cited or self.mistake.is_made_in(e))
        left_out = dict(moments.left_out)
        found = moments.usable(found, arms, _ORDINARY)
        moments.left_out = left_out  # Only instances are accounted for.
        return found


def _enough(found: list[Moment], moments: Moments) -> list[Moment]:
    if len(found) >= LEAST_MOMENTS:
        return found
    reasons = [f"\n  {times} left out: {why}" for why, times in moments.reasons.items()]
    has = count(len(found), "moment") if reasons or found else "no instance in the record"
    message = f"A trial needs {LEAST_MOMENTS} moments to replay, and this has {has}."
    hint = "Once it is applied, counsel still measures it."
    raise CounselError(message + "".join(reasons), hint)


def _shortest(moments: list[Moment]) -> list[Moment]:
    """Different sessions first. A short moment taken twice costs less than a far longer one."""
    firsts = {m.session.id: m for m in sorted(moments, key=lambda m: -m.size)}.values()
    ordered = sorted(moments, key=lambda m: (not any(m is first for first in firsts), m.size))
    found = ordered[:LEAST_MOMENTS]
    for moment in ordered[LEAST_MOMENTS:]:
        longest = max(each.size for each in found[:3])
        if moment.size <= max(_SHORT, longest * (_THIRD if len(found) < 3 else _OTHERS)):
            found.append(moment)
    return found[:_MOMENTS]
