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
from counsel.store.id_ranges import Stretch, stretches
from counsel.store.search import Within

# Up to this many matches are each looked up and scored. Past it, that takes too long.
FEW = 10_000


@dataclass
class Occurrences:
    """Each term's events, and what is known of the sessions that have them. All by session."""

    events: list[dict[str, list[int]]]
    sizes: dict[str, int]
    ends: dict[str, int]
    total: int  # sessions that were searched
    are_few: bool


@dataclass
class Spread:
    """Where a term occurs, and how much that says."""

    term: Term
    sessions: dict[str, list[int]]
    weight: float


def occurrences(db: Store, terms: Sequence[Term], within: Within) -> Occurrences:
    # What is asked of a session is checked once for the session, and not for each of its matches.
    matches = [search.matching(db, term.expression, within.of_events()) for term in terms]
    are_few = sum(map(len, matches)) <= FEW
    runs = stretches(db, within, list(chain(*matches)) if are_few else None)
    sizes: dict[str, int] = {}
    for _, _, events, _, session in runs:
        sizes[session] = sizes.get(session, 0) + events
    ends = {session: ended for _, _, _, ended, session in runs}
    by_session = [_by_session(events, runs) for events in matches]
    return Occurrences(by_session, sizes, ends, search.session_count(db, within), are_few)


def _by_session(events: list[int], runs: list[Stretch]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    start = 0
    for first, last, _, _, session in runs:
        if start == len(events):
            break
        if events[start] < first:
            start = bisect_left(events, first, start)
        elif events[start] > last:
            continue
        if (end := bisect_right(events, last, start)) > start:
            found.setdefault(session, []).extend(events[start:end])
            start = end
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
        part = spread.weight / whole
        for event in spread.sessions.get(session, ()):
            share[event] += part
    return share
