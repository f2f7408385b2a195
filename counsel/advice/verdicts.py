"""Following an accepted suggestion through: did its friction drop after the fix?"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from counsel.advice.rates import MEANINGFUL_RATIO, Moments, RateChange, period_of
from counsel.advice.recurrences import friction_of
from counsel.advice.verdict_keys import RELAPSED, relapsed_at
from counsel.core import clock
from counsel.core.suggestions import BASELINE, TAKEN, Period, Suggestion, Verdict
from counsel.detect.leads import Lead, Tally
from counsel.remedies.applied import catches
from counsel.remedies.facts import Facts
from counsel.store import ledger, signals
from counsel.store.connection import Store
from counsel.store.signals import TOPIC, Scope

PATIENCE = 14 * clock.DAY
_RELAPSE_SESSIONS = 3
_MOST_BARS = 30
# The judge reads the most telling sessions first, so a smaller part is not a fair sample.
_MOST_UNREAD = 0.25


def fixed_at(db: Store, item: Suggestion) -> int:
    """When the remedy that stands was first applied, or else accepted, to be applied by hand."""
    history = ledger.history(db, item.id)
    afresh = max((change.at for change in history if change.note == ledger.AFRESH), default=0)
    attempts = [a for a in ledger.attempts(db, item.id) if a.result in ("done", "replaced")]
    # Writing or undoing a milder remedy does not start the stronger one's clock afresh.
    attempts = [a for a in attempts if a.at >= afresh and a.step >= item.step]
    if not attempts:
        taken = (new.at for old, new in pairwise(history) if old.status not in TAKEN)
        return max(taken, default=history[0].at)
    # Writing it again, in other words or in another place, does not make it another fix.
    last = attempts[-1]
    for attempt in reversed(attempts[:-1]):
        if (attempt.verb, attempt.step) != (last.verb, last.step):
            break
        last = attempt
    return last.at


def follow_through(item: Suggestion, leads: Sequence[Lead], facts: Facts) -> Tally:
    """Save its verdict. Returns the friction that was counted, before the fix and after."""
    db = facts.db
    if item.fix.state == "undone" or not item.probe.can_count:  # There is nothing to judge.
        item.status, item.verdict = "accepted", None
        ledger.save(db, item, "the remedy was undone")
        return Tally([])
    fix = fixed_at(db, item)
    scope = Scope(item.project, item.agents, fix - BASELINE, clock.now())
    unread = signals.unread_turns(db, scope)
    waiting = _waiting(db, scope, fix, unread)
    if not _rests_on_the_judge(item):
        # Topics would add to the count before the fix, and not to the count after it.
        leads = [lead for lead in leads if lead.kind != TOPIC or not waiting]
        unread, waiting = {}, 0
    found = friction_of(item, leads, facts, fix).occurrences
    # A turn that is not counted as an opportunity is not counted as friction either.
    friction = Tally(o for o in found if o.agent in item.agents and o.event not in unread)
    hits = [(o.session, o.at) for o in friction.occurrences]
    was_back = item.verdict is not None and item.verdict.relapsed
    item.verdict = verdict = measured(db, item, fix, hits, waiting)
    note = f"{verdict.before.affected} of {verdict.before.sessions} sessions before the fix, "
    note += f"{verdict.after.affected} of {verdict.after.sessions} after"
    item.status = "accepted" if verdict.state == "too_early" else verdict.state
    ledger.save(db, item, note)
    # A rate that hovers at the threshold is one relapse, and not one every other day.
    if verdict.relapsed and not was_back and clock.now() - relapsed_at(db, item) > BASELINE:
        ledger.note(db, item, RELAPSED)
    return friction


def _rests_on_the_judge(item: Suggestion) -> bool:
    probe = item.probe
    kinds = {lead.partition(":")[0] for lead in probe.leads}
    return probe.per == "judged turn" or (kinds == {TOPIC} and not probe.matcher)


def _waiting(db: Store, scope: Scope, fix: int, unread: dict[int, int]) -> int:
    """The unread turns since the fix, if they are too many. A sweep does not go back for ever."""
    lately = scope._replace(since=max(fix, clock.last_days(BASELINE // clock.DAY).since))
    left = sum(at >= lately.since for at in unread.values())
    turns = len(signals.chances(db, lately, "turn", "")) if left else 0
    return left if left > _MOST_UNREAD * turns else 0


def measured(db: Store, item: Suggestion, fix: int, hits: Moments, unread: int = 0) -> Verdict:
    now = clock.now()
    scope = Scope(item.project, item.agents, fix - BASELINE, now)
    hits = [(session, at) for session, at in hits if scope.since <= at <= now]
    chances = signals.chances(db, scope, item.probe.per, item.probe.about)

    def between(since: int, until: int) -> Period:
        return period_of(*([m for m in ms if since <= m[1] < until] for ms in (chances, hits)))

    change = RateChange(between(scope.since, fix), between(fix, now + 1))
    verdict = Verdict("too_early", fix, change.before, change.after, unread=unread)
    verdict.interval = None if unread else change.interval()
    if item.status == "adopted":
        adopted = ledger.since_when(db, item)
        lately = RateChange(change.before, between(max(adopted, now - PATIENCE), now + 1))
        is_back = lately.after.affected > MEANINGFUL_RATIO * lately.expected
        verdict.relapsed = is_back and lately.after.affected >= _RELAPSE_SESSIONS
    if item.status == "adopted" or (change.dropped and not unread):
        verdict.state = "adopted"
    elif _stays_lapsed(item, fix, change) or (
        now - fix >= PATIENCE and change.unchanged and not unread
    ):
        verdict.state = "lapsed"
    models = [
        signals.main_model(db, s) for s in (scope._replace(until=fix), scope._replace(since=fix))
    ]
    if all(models) and models[0] != models[1]:
        verdict.model_change = f"{models[0]} before, {models[1]} after"
    verdict.series = _series(hits, chances, fix, now)
    verdict.catches = sum(at >= fix for at in catches(db.folder, item.id))
    return verdict


def _stays_lapsed(item: Suggestion, fix: int, change: RateChange) -> bool:
    """A lapse stands until there is a clear drop, unless it was counted from something else."""
    if item.status != "lapsed" or (item.verdict and item.verdict.since != fix):
        return False
    return change.unchanged or not _rests_on_the_judge(item)


def _series(hits: Moments, chances: Moments, fix: int, now: int) -> list[tuple[int, int, int]]:
    """Equal spans of whole days, one of which starts at the fix."""
    span = max(3, -(-(now - fix + BASELINE) // clock.DAY // _MOST_BARS)) * clock.DAY
    hit, had = (Counter((at - fix) // span for _, at in moments) for moments in (hits, chances))
    bars = range(-BASELINE // span, (now - fix) // span + 1)
    return [(fix + bar * span, hit[bar], max(had[bar], hit[bar])) for bar in bars]
