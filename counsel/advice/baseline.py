"""Whether this week's friction is clearly above the user's own baseline.

Rates are per call and turn, so a busier week is not a worse one. Friction comes in bursts, so
the test is a score test with a session as the unit: its variance is how much sessions really
differ. One terrible session widens that as much as it raises the rate, and proves nothing.
"""

import json
import time
from collections.abc import Sequence
from math import sqrt
from typing import Any

from counsel.advice.rates import RateChange, period
from counsel.core import clock
from counsel.store import mood as stored
from counsel.store.connection import Store

WEEK_DAYS = 7
BASELINE_DAYS = 21
LEAST_BASELINE_SESSIONS = 8
LEAST_RATIO = 1.5
# One-sided 1%, because the question is asked again after every sweep.
_LEAST_Z = 2.33
_FACT = "derived:mood"
Sessions = Sequence[tuple[int, int]]  # opportunities and occurrences


def worse_week(db: Store, user: str) -> RateChange | None:
    """The baseline and this week, if this week is clearly worse."""
    zone = time.localtime(clock.now() // 1000).tm_gmtoff * 1000  # so that days are the user's
    end = (clock.now() + zone) // clock.DAY + 1
    week = range(end - WEEK_DAYS, end)
    baseline = range(week.start - BASELINE_DAYS, week.start)
    tallies = _tallies(db, user, baseline.start * clock.DAY - zone, zone)
    before, after = ([_within(days, span) for days in tallies] for span in (baseline, week))
    return RateChange(period(before), period(after)) if has_risen(before, after) else None


def has_risen(before: Sessions, after: Sessions) -> bool:
    old, new = period(before), period(after)
    if old.sessions < LEAST_BASELINE_SESSIONS or new.rate <= LEAST_RATIO * old.rate:
        return False
    overall = (old.hits + new.hits) / (old.chances + new.chances)
    # A session ten times as long is not ten times the evidence: negative binomial weights.
    rows = [
        (this_week, had, hits, 1 / (1 + overall * had))
        for this_week, sessions in enumerate((before, after))
        for had, hits in sessions
    ]
    total = sum(weight * had for _, had, _, weight in rows)
    rate = sum(weight * hits for _, _, hits, weight in rows) / total
    share = sum(weight * had * this_week for this_week, had, _, weight in rows) / total
    score = seen = least = 0.0
    for this_week, had, hits, weight in rows:
        pull = weight * (this_week - share)
        score += pull * (hits - rate * had)
        seen += (pull * (hits - rate * had)) ** 2
        # A few sessions can agree by luck, and counts never vary less than Poisson's.
        least += pull**2 * rate * had
    return score >= _LEAST_Z * sqrt(max(seen, least))


def _within(days: list[list[int]], span: range) -> tuple[int, int]:
    inside = [day for day in days if day[0] in span]
    chances, hits = sum(day[1] for day in inside), sum(day[2] for day in inside)
    return max(chances, hits), hits


def _tallies(db: Store, user: str, since: int, zone: int) -> list[Any]:
    """Each session's days. Only a session that the detectors have read again is counted again."""
    known, tallies = json.loads(db.get(_FACT, "{}")), {}
    for session, (revision, versions) in stored.examined_sessions(db, user, since).items():
        stamp = f"{revision} {versions} {zone}"
        if session in known and known[session][0] == stamp:
            tallies[session] = known[session]
        else:
            tallies[session] = [stamp, stored.friction_by_day(db, session, revision, zone)]
    if tallies != known:
        with stored.unless_busy(db):
            db.put(_FACT, json.dumps(tallies, separators=(",", ":")))
    return [days for _, days in tallies.values()]
