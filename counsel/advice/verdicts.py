"""Following an accepted suggestion through: did its friction drop after the fix?"""

from collections import Counter
from collections.abc import Sequence

from counsel.advice.rates import MEANINGFUL_RATIO, Comparison, period
from counsel.advice.recurrences import friction_of
from counsel.core import clock
from counsel.core.suggestions import BASELINE, Period, Suggestion, Verdict
from counsel.detect.leads import Lead
from counsel.remedies.known import Known
from counsel.remedies.standing import catches
from counsel.store import ledger, signals
from counsel.store.connection import Store
from counsel.store.signals import Scope

PATIENCE = 14 * clock.DAY
_RELAPSE_SESSIONS = 3
_MOST_BARS = 30
Moments = list[tuple[str, int]]  # session and time


def fixed_at(db: Store, item: Suggestion) -> int:
    """When the remedy that stands was first applied, or else accepted, to be applied by hand."""
    attempts = [a for a in ledger.attempts(db, item.id) if a.result in ("done", "replaced")]
    accepted = [change.at for change in ledger.history(db, item.id) if change.status == "accepted"]
    # Writing a milder remedy again does not start the stronger one's clock afresh.
    attempts = [a for a in attempts if a.verb == "undo" or a.step >= item.step]
    if not attempts:
        return accepted[0]
    # Writing it again, in other words or in another place, does not make it another fix.
    last = attempts[-1]
    for attempt in reversed(attempts[:-1]):
        if (attempt.verb, attempt.step) != (last.verb, last.step):
            break
        last = attempt
    return last.at


def follow_through(item: Suggestion, leads: Sequence[Lead], known: Known) -> None:
    db = known.db
    if item.fix.state == "undone" or not item.probe.can_count:  # There is nothing to judge.
        item.status, item.verdict = "accepted", None
        ledger.save(db, item, "the remedy was undone")
        return
    fix = fixed_at(db, item)
    friction = friction_of(item, leads, known, fix)
    hits = [(o.session, o.at) for o in friction.occurrences if o.agent in item.agents]
    item.verdict = verdict = measured(db, item, fix, hits)
    note = f"{verdict.before.affected} of {verdict.before.sessions} sessions before the fix, "
    note += f"{verdict.after.affected} of {verdict.after.sessions} after"
    if verdict.state != "too_early":
        item.status = verdict.state
    ledger.save(db, item, note)


def measured(db: Store, item: Suggestion, fix: int, hits: Moments) -> Verdict:
    now = clock.now()
    scope = Scope(item.project, item.agents, fix - BASELINE, now)
    hits = [(session, at) for session, at in hits if scope.since <= at <= now]
    chances = signals.chances(db, scope, item.probe.per, item.probe.about)

    def between(since: int, until: int) -> Period:
        had, hit = (Counter(s for s, at in ms if since <= at < until) for ms in (chances, hits))
        return period([(had[session], hit[session]) for session in had | hit])

    change = Comparison(between(scope.since, fix), between(fix, now + 1))
    verdict = Verdict("too_early", fix, change.before, change.after, change.interval())
    if item.status == "adopted":
        adopted = ledger.since_when(db, item)
        lately = Comparison(change.before, between(max(adopted, now - PATIENCE), now + 1))
        is_back = lately.after.affected > MEANINGFUL_RATIO * lately.expected
        verdict.relapsed = is_back and lately.after.affected >= _RELAPSE_SESSIONS
    if item.status == "adopted" or change.dropped:
        verdict.state = "adopted"
    elif item.status == "lapsed" or (now - fix >= PATIENCE and change.unchanged):
        verdict.state = "lapsed"
    models = [
        signals.main_model(db, s) for s in (scope._replace(until=fix), scope._replace(since=fix))
    ]
    if all(models) and models[0] != models[1]:
        verdict.model_change = f"{models[0]} before, {models[1]} after"
    verdict.series = _series(hits, chances, fix, now)
    verdict.catches = sum(at >= fix for at in catches(db.folder, item.id))
    return verdict


def _series(hits: Moments, chances: Moments, fix: int, now: int) -> list[tuple[int, int, int]]:
    """Equal spans of whole days, one of which starts at the fix."""
    span = max(3, -(-(now - fix + BASELINE) // clock.DAY // _MOST_BARS)) * clock.DAY
    hit, had = (Counter((at - fix) // span for _, at in moments) for moments in (hits, chances))
    bars = range(-BASELINE // span, (now - fix) // span + 1)
    return [(fix + bar * span, hit[bar], max(had[bar], hit[bar])) for bar in bars]
