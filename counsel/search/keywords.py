"""Ranking by keywords: first the sessions, then the events in each."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, pairwise

from counsel.core.projects import project_name
from counsel.search.query import Term, any_of, as_one_term, loosened, phrase
from counsel.search.spreads import Occurrences, Spread, occurrences, shares, spreads_of
from counsel.store import search
from counsel.store.connection import Store
from counsel.store.search import Match, Within

# Sessions whose events are scored one by one. Every session is weighed to choose them.
SHORTLIST = 100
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


def rank(
    db: Store, query: str, terms: Sequence[Term], within: Within, most: int, only: str = ""
) -> list[Ranked]:
    """At least the best `most`. With `only`, that one session as it would be among the others."""
    sentence = as_one_term(query) if len(terms) > 1 else None
    found = occurrences(db, [*terms, sentence] if sentence else terms, within)
    spreads, verbatim = spreads_of(terms, found), found.events[-1] if sentence else {}
    mentions = [_mentions(spread, found) for spread in spreads]
    about, held = _aboutness(spreads, mentions, found)
    if len(terms) <= _KEYWORDS and (whole := set(about).intersection(*mentions)):
        about = {session: about[session] for session in whole}
    if only:
        about = {only: about[only]} if only in about else {}
    share = dict(
        islice(_likeliest(spreads, verbatim, about, held, found), max(SHORTLIST, 2 * most))
    )
    fullest = {session: min(1, max(own.values())) for session, own in share.items()}
    close = [e for s, own in share.items() for e, part in own.items() if part > 0.6 * fullest[s]]
    grouped: dict[str, list[Match]] = defaultdict(list)
    for event, session, at, sort, score, _ in search.scored(db, _any_term(terms), close):
        score *= _WORTH.get(sort, 1.0) * share[session][event]
        grouped[session].append(Match(event, session, at, sort, score))
    best = max((match.score for own in grouped.values() for match in own), default=0) or 1
    ranked = []
    for session, matches in grouped.items():
        matches.sort(key=lambda match: (-match.score, -match.at))
        score = (1 - _WHOLE_SESSION) * matches[0].score / best + _WHOLE_SESSION * about[session]
        events = [e for e, part in share[session].items() if part >= 0.99 * fullest[session]]
        missing = [t.typed for t, n in zip(terms, mentions, strict=True) if session not in n]
        literal = fullest[session] > 0.99
        ranked.append(Ranked(session, score, matches, sorted(events), missing, literal))
    return sorted(ranked, key=Ranked.order)


def _mentions(spread: Spread, found: Occurrences) -> dict[str, int]:
    """People name the project, the agent or the title, which no event need mention."""
    counts = {session: len(events) for session, events in spread.sessions.items()}
    words = [word.lower() for word in spread.term.words]
    for session, label in found.labels.items():
        if words[0] in label and _words_of(label).issuperset(words):
            counts[session] = counts.get(session, 0) + _LABEL
    return counts


@lru_cache(maxsize=20_000)
def _words_of(label: str) -> frozenset[str]:
    project, _, rest = label.partition("\0")
    return frozenset(re.findall(r"[^\W_]+", f"{project_name(project)} {rest}"))


def _aboutness(
    spreads: Sequence[Spread], mentions: Sequence[dict[str, int]], found: Occurrences
) -> tuple[dict[str, float], dict[str, float]]:
    """BM25 with a session as the document, since a long one mentions everything once; and how much
    of the query each session has at all. Both go from 0 to 1."""
    whole = sum(spread.weight for spread in spreads)
    half_way = {
        session: _SATURATION * (0.25 + 0.75 * size / _USUAL_EVENTS)
        for session, size in found.sizes.items()
    }
    about, held = dict.fromkeys(half_way, 0.0), dict.fromkeys(half_way, 0.0)
    for spread, counts in zip(spreads, mentions, strict=True):
        weight = spread.weight / whole
        for session, n in counts.items():
            about[session] += weight * n / (n + half_way[session])
            held[session] += weight
    matched = set().union(*(spread.sessions for spread in spreads))
    return {s: about[s] for s in matched if held[s] >= _LEAST_SHARE}, held


def _likeliest(
    spreads: Sequence[Spread],
    verbatim: dict[str, list[int]],
    about: dict[str, float],
    held: dict[str, float],
    found: Occurrences,
) -> Iterator[tuple[str, dict[int, float]]]:
    """Sessions with their events' shares. The best is first, were an event's share its score."""
    top = 1 + _VERBATIM if verbatim else max(held.values(), default=1)

    def place(session: str, fullest: float) -> tuple[float, int, str]:
        score = (1 - _WHOLE_SESSION) * fullest / top + _WHOLE_SESSION * about[session]
        return -score, -found.ends[session], session

    # No event has more of the query than its session has, so most sessions are never opened.
    queue = [place(s, held[s] + (_VERBATIM if s in verbatim else 0)) for s in about]
    heapq.heapify(queue)
    opened: dict[str, dict[int, float]] = {}
    while queue:
        if (session := heapq.heappop(queue)[2]) in opened:
            yield session, opened[session]
            continue
        opened[session] = share = shares(spreads, session)
        for event in share.keys() & verbatim.get(session, ()):
            share[event] += _VERBATIM
        heapq.heappush(queue, place(session, max(share.values())))


def _any_term(terms: Sequence[Term]) -> str:
    """Neighbouring terms count again when they stand together."""
    together = [phrase(one.humps + other.humps) for one, other in pairwise(terms)]
    return any_of([term.expression for term in terms] + together)
