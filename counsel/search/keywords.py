"""Ranking by keywords: first the sessions, then the events in each."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from counsel.core.events import Session
from counsel.core.projects import project_name
from counsel.search.query import Term, any_of, as_one_term, loosened, phrase
from counsel.store import search
from counsel.store.connection import Store
from counsel.store.search import Match, Within

CANDIDATES = 1000
# Up to this many terms are keywords, and all are wanted. More are a question or a paste.
_KEYWORDS = 3
_LEAST_SHARE = 0.2
_WORTH = {"prompt": 1.3, "note": 1.3, "file": 0.8, "tool": 0.8}
_SATURATION = 1.5
_USUAL_EVENTS = 60
_LABEL = 3  # mentions that a word in a session's title or project is worth
_WHOLE_SESSION = 0.7  # against its best event
_VERBATIM = 1.5  # added to the share of an event that has the query word for word


@dataclass
class Ranked:
    """A session, with its matches from the best down."""

    session: str
    score: float
    matches: list[Match]
    events: list[int] = field(default_factory=list)  # all that have as much of the query as any
    missing: list[str] = field(default_factory=list)
    literal: bool = False  # one event has every term

    def order(self) -> tuple[float, int]:
        return -round(self.score, 9), -self.matches[0].at


@dataclass
class Spread:
    """Where a term occurs, and how much that says."""

    term: Term
    sessions: dict[str, list[int]]
    weight: float
    labelled: set[str] = field(default_factory=set)

    def mentions(self, session: str) -> int:
        return len(self.sessions.get(session, ())) + _LABEL * (session in self.labelled)


def as_found(db: Store, terms: Sequence[Term], within: Within) -> list[Term]:
    """The terms, each in a looser form if that is the only way in which it occurs."""
    found: list[Term] = []
    for term in terms:
        looser = [] if search.occurs(db, term.expression, within) else loosened(term)
        present = [other for other in looser if search.occurs(db, other.expression, within)]
        # A path or a name without its one rare part would find something else.
        enough = len(present) >= (len(looser) / 3 if term.is_unspaced else len(looser))
        found += present if present and enough else [term]
    return found


def rank(db: Store, query: str, terms: Sequence[Term], within: Within, most: int) -> list[Ranked]:
    spreads, sentence = spreads_of(db, terms, within), as_one_term(query)
    verbatim = search.events_by_session(db, sentence.expression, within) if sentence else {}
    share = shares(spreads)
    for events in verbatim.values() if len(terms) > 1 else ():
        for event in events:
            share[event] += _VERBATIM
    grouped: dict[str, list[Match]] = defaultdict(list)
    for match in _candidates(db, terms, within, max(CANDIDATES, 20 * most)):
        score = match.score * _WORTH.get(match.sort, 1.0) * share[match.event]
        grouped[match.session].append(match._replace(score=score))
    best = max((match.score for own in grouped.values() for match in own), default=0) or 1
    sizes, ranked = search.session_sizes(db, grouped), []
    _credit_labels(spreads, search.sessions_by_id(db, grouped).values())
    for session, own in grouped.items():
        if not (about := _aboutness(spreads, session, sizes.get(session, 1))):
            continue
        own.sort(key=lambda match: (-match.score, -match.at))
        score = (1 - _WHOLE_SESSION) * own[0].score / best + _WHOLE_SESSION * about
        fullest = min(1, max(share[match.event] for match in own))
        mentioning = {event for s in spreads for event in s.sessions.get(session, ())}
        events = sorted(event for event in mentioning if share[event] >= 0.99 * fullest)
        missing = [s.term.typed for s in spreads if not s.mentions(session)]
        close = [match for match in own if share[match.event] > 0.6 * fullest]
        ranked.append(Ranked(session, score, close, events, missing, fullest > 0.99))
    if len(terms) <= _KEYWORDS:
        ranked = [item for item in ranked if not item.missing] or ranked
    return sorted(ranked, key=Ranked.order)


def _credit_labels(spreads: Sequence[Spread], sessions: Iterable[Session]) -> None:
    """People name the project, the agent or the title, which no event need mention."""
    for session in sessions:
        label = f"{project_name(session.project)} {session.agent} {session.title} {session.branch}"
        words = set(re.findall(r"[^\W_]+", label.lower()))
        for spread in spreads:
            if words.issuperset(map(str.lower, spread.term.words)):
                spread.labelled.add(session.id)


def _aboutness(spreads: Sequence[Spread], session: str, size: int) -> float:
    """BM25 with a session as the document, from 0 to 1. A long one mentions everything once."""
    held = [(spread.weight, n) for spread in spreads if (n := spread.mentions(session))]
    whole = sum(spread.weight for spread in spreads)
    if sum(weight for weight, _ in held) < _LEAST_SHARE * whole:
        return 0.0
    half_way = _SATURATION * (0.25 + 0.75 * size / _USUAL_EVENTS)
    return sum(weight * n / (n + half_way) for weight, n in held) / whole


def spreads_of(db: Store, terms: Sequence[Term], within: Within) -> list[Spread]:
    total, spreads = search.session_count(db, within), []
    for term in terms:
        sessions = search.events_by_session(db, term.expression, within)
        # A word that occurs nowhere weighs as much as the rarest.
        seen = max(len(sessions), 1)
        spreads.append(Spread(term, sessions, math.log((max(total, seen) + 1) / (seen + 0.5))))
    return spreads


def shares(spreads: Sequence[Spread]) -> dict[int, float]:
    """How much of the query each event has, from 0 to 1."""
    whole = sum(spread.weight for spread in spreads)
    share: dict[int, float] = defaultdict(float)
    for spread in spreads:
        for events in spread.sessions.values():
            for event in events:
                share[event] += spread.weight / whole
    return share


def _candidates(db: Store, terms: Sequence[Term], within: Within, most: int) -> list[Match]:
    """Events with any term. Neighbouring terms count again when they stand together."""
    together = [phrase(one.humps + other.humps) for one, other in pairwise(terms)]
    return search.matches(db, any_of([t.expression for t in terms] + together), within, most)
