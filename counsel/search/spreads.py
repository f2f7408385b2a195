"""Where each term of a query occurs, session by session."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from counsel.search.query import Term
from counsel.store import search
from counsel.store.connection import Store
from counsel.store.search import Within
from counsel.store.stretches import Stretch, stretches

# Past this many matches, reading every session is quicker than looking each match up.
_FEW = 10_000


@dataclass
class Occurrences:
    """Each term's events, and what is known of the sessions that have them. All by session."""

    events: list[dict[str, list[int]]]
    sizes: dict[str, int]
    ends: dict[str, int]
    labels: dict[str, str]  # in lower case: the project, a NUL, and the agent, title and branch
    total: int  # sessions that were searched


@dataclass
class Spread:
    """Where a term occurs, and how much that says."""

    term: Term
    sessions: dict[str, list[int]]
    weight: float


def occurrences(db: Store, terms: Sequence[Term], within: Within) -> Occurrences:
    matches = [search.matching(db, term.expression, within) for term in terms]
    around = list(chain(*matches)) if sum(map(len, matches)) < _FEW else None
    runs = stretches(db, within.filters._replace(since=None, until=None), around)
    if within.session is not None:
        runs = [run for run in runs if run[3] == within.session]
    sizes: dict[str, int] = defaultdict(int)
    ends, labels = {}, {}
    for _, _, events, session, ended, label in runs:
        sizes[session] += events
        ends[session], labels[session] = ended, label.lower()
    by_session = [_by_session(events, runs) for events in matches]
    return Occurrences(by_session, sizes, ends, labels, search.session_count(db, within))


def _by_session(events: list[int], runs: list[Stretch]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    end = 0
    for first, last, _, session, _, _ in runs:
        if end < len(events) and events[end] <= last:
            start = end if events[end] >= first else bisect_left(events, first, end)
            end = bisect_right(events, last, start)
            if end > start:
                found.setdefault(session, []).extend(events[start:end])
    return found


def spreads_of(terms: Sequence[Term], found: Occurrences) -> list[Spread]:
    spreads = []
    for term, sessions in zip(terms, found.events, strict=False):
        # A word that occurs nowhere weighs as much as the rarest.
        seen = max(len(sessions), 1)
        weight = math.log((max(found.total, seen) + 1) / (seen + 0.5))
        spreads.append(Spread(term, sessions, weight))
    return spreads


def shares(spreads: Sequence[Spread], session: str) -> dict[int, float]:
    """How much of the query each of a session's events has, from 0 to 1."""
    whole = sum(spread.weight for spread in spreads)
    share: dict[int, float] = defaultdict(float)
    for spread in spreads:
        for event in spread.sessions.get(session, ()):
            share[event] += spread.weight / whole
    return share
