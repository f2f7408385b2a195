"""What an adopted fix has saved: the instances that were due and did not come, at their cost."""

from collections.abc import Sequence
from itertools import pairwise

from counsel.advice.rates import RateChange, period_of
from counsel.advice.recurrences import starts_of
from counsel.core import clock
from counsel.core.suggestions import BASELINE, Suggestion, Verdict
from counsel.detect.leads import Tally
from counsel.remedies import applied
from counsel.remedies.facts import Facts
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.registry import remedy_from
from counsel.store import ledger, scores, signals
from counsel.store.connection import Store
from counsel.store.scores import Presence, Savings
from counsel.store.signals import Scope

Gaps = Sequence[tuple[int, int]]


def is_in_force(item: Suggestion) -> bool:
    return item.fix.state not in ("not applied", "undone", "missing") and not item.fix.obstacle


def note_presence(db: Store, item: Suggestion, fix: int) -> None:
    """Nobody sees a fix go, so it counts as gone from when it was last found."""
    seen, now = scores.kept(db, Presence, item.id), clock.now()
    seen = seen if seen.since == fix else Presence(fix, fix)
    back = _put_back(db, item, seen.seen)
    if is_in_force(item):
        seen.gaps += [(seen.seen, back or now)] if seen.is_out or back else []
        seen.seen = now
    seen.is_out = not is_in_force(item)
    scores.keep(db, item.id, seen)


def _put_back(db: Store, item: Suggestion, since: int) -> int:
    """When the same change was last written again, which is done only if it has gone."""
    writes = (a for a in ledger.attempts(db, item.id) if a.result in ("done", "replaced"))
    again = (new.at for old, new in pairwise(writes) if old.changes == new.changes != b"[]")
    return max((at for at in again if at > since), default=0)


def gaps_in(db: Store, item: Suggestion) -> Gaps:
    seen = scores.kept(db, Presence, item.id)
    return [*seen.gaps, *[(seen.seen, clock.now())] * seen.is_out]


def savings_of(item: Suggestion, verdict: Verdict, friction: Tally, facts: Facts) -> Savings:
    db, fix, gaps = facts.db, verdict.since, gaps_in(facts.db, item)

    def counts(at: int) -> bool:
        return at >= fix and not any(start <= at <= end and start < end for start, end in gaps)

    before = Tally(o for o in friction.occurrences if fix - BASELINE <= o.at < fix)
    scope = Scope(item.project, item.agents, fix, clock.now())
    chances = signals.chances(db, scope, item.probe.per, item.probe.about)
    after = period_of(
        [(session, at) for session, at in chances if counts(at)],
        [(o.session, o.at) for o in friction.occurrences if counts(o.at)],
    )
    logged = sum(map(counts, applied.catches(db.folder, item.id)))
    return Savings(
        fix,
        verdict.before.hits * RateChange(verdict.before, after).exposure,
        after.hits,
        len(before.occurrences),
        before.cost,
        max(logged, sum(map(counts, _stopped(item, facts)))),
        sum(counts(turn.at) for turn in starts_of(item, facts)),
        round(sum(end - start for start, end in gaps) / clock.DAY),
    )


def _stopped(item: Suggestion, facts: Facts) -> list[int]:
    """A guard that is not counsel's own hook leaves its catches only in the record."""
    guard = remedy_from(item.remedy.fields)
    calls = facts.calls(guard.matcher) if isinstance(guard, Guard) else []
    return [call.at for call in calls if call.outcome == "blocked"]
