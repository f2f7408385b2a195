"""Ranking by keywords: first the sessions, then the events in each."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice, pairwise

from counsel.core.projects import project_name
from counsel.search.query import Term, any_of, as_one_term, loosened, phrase
from counsel.search.term_counts import Occurrences, Spread, occurrences, shares, spreads_of
from counsel.search.words import parts_of
from counsel.store import search
from counsel.store.connection import Store
from counsel.store.search import Match, Within

# With many matches, only so many sessions have their events scored. All are weighed to choose them.
SHORTLIST = 100
# A session needs one of the best so many events. About half of them are in a shortlist's sessions.
_CANDIDATES, _SHORTLISTED_CANDIDATES = 1000, 500
# Up to this many terms are keywords, and all are wanted. More are a question or a paste.
_KEYWORDS = 3
_LEAST_SHARE = 0.2
_WORTH = {"prompt": 1.3, "note": 1.3, "file": 0.8, "tool": 0.8}
_SATURATION = 1.5
_USUAL_EVENTS = 60
_LABEL = 3  # mentions that a word in a session's title or project is worth
_TITLE = 1.0  # for a title with the whole query; no session scores more by its events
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

    def occurs(term: Term) -> bool:
        return search.occurs(db, term.expression, within) or any(_titled(db, [term], within))

    found: list[Term] = []
    for term in terms:
        looser = [] if occurs(term) else loosened(term)
        present = [other for other in looser if occurs(other)]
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
    mentions = _mentions(db, spreads, found)
    about, held = _aboutness(spreads, mentions, found)
    share_in = cache(partial(_shares, spreads, verbatim))
    chosen, wanted = set().union(*found.events), _CANDIDATES
    if only:
        chosen &= {only}
    elif not found.are_few and len(chosen) > (listed := max(SHORTLIST, 2 * most)):
        whole = set(about).intersection(*mentions) if len(terms) <= _KEYWORDS else set()
        hopes = {s: held[s] + (_VERBATIM if s in verbatim else 0) for s in whole or about}
        chosen = set(islice(_likeliest(hopes, about, found.ends, share_in), listed))
        wanted = _SHORTLISTED_CANDIDATES
    events = [event for session in chosen for event in share_in(session)]
    grouped: dict[str, list[Match]] = defaultdict(list)
    for match in search.best_of(db, _any_term(terms), events, max(wanted, 20 * most)):
        score = match.score * _WORTH.get(match.sort, 1.0) * share_in(match.session)[match.event]
        grouped[match.session].append(match._replace(score=score))
    best = max((match.score for own in grouped.values() for match in own), default=0) or 1
    ranked = []
    for session, own in grouped.items():
        if session not in about:
            continue
        own.sort(key=lambda match: (-match.score, -match.at))
        score = (1 - _WHOLE_SESSION) * own[0].score / best + _WHOLE_SESSION * about[session]
        share = share_in(session)
        fullest = min(1, max(share[match.event] for match in own))
        close = [match for match in own if share[match.event] > 0.6 * fullest]
        enough = 0.99 * min(1, max(share.values()))
        events = sorted(event for event, part in share.items() if part >= enough)
        missing = [t.typed for t, n in zip(terms, mentions, strict=True) if session not in n]
        ranked.append(Ranked(session, score, close, events, missing, fullest > 0.99))
    if not only:
        ranked = _with_titles(db, ranked, spreads, within)
    if len(terms) <= _KEYWORDS:
        ranked = [item for item in ranked if not item.missing] or ranked
    return sorted(ranked, key=Ranked.order)


def _titled(db: Store, terms: Sequence[Term], within: Within) -> list[set[str]]:
    """The sessions with each term in their title. Titles are few and change, so have no index."""
    titles = {} if within.sorts or within.session else search.titles(db, within)
    texts = {session: f"{title} {parts_of(title)}" for session, title in titles.items()}
    return search.texts_matching(db, [term.expression for term in terms], texts)


def _with_titles(
    db: Store, ranked: list[Ranked], spreads: Sequence[Spread], within: Within
) -> list[Ranked]:
    having = _titled(db, [spread.term for spread in spreads], within)
    by_session, whole = {item.session: item for item in ranked}, sum(s.weight for s in spreads)
    for session in sorted(set().union(*having)):
        absent = [s for s, own in zip(spreads, having, strict=True) if session not in own]
        share = 1 - sum(spread.weight for spread in absent) / whole
        if item := by_session.get(session):
            item.score += 0 if absent else _TITLE
            item.missing = [s.term.typed for s in absent if s.term.typed in item.missing]
        elif share >= _LEAST_SHARE and (match := search.title_match(db, session, within)):
            missing = [s.term.typed for s in absent if session not in s.sessions]
            by_session[session] = Ranked(
                session, _TITLE * share**2, [match], [], missing, not absent
            )
    return list(by_session.values())


def _shares(
    spreads: Sequence[Spread], verbatim: dict[str, list[int]], session: str
) -> dict[int, float]:
    share = shares(spreads, session)
    for event in share.keys() & verbatim.get(session, ()):
        share[event] += _VERBATIM
    return share


def _mentions(db: Store, spreads: Sequence[Spread], found: Occurrences) -> list[dict[str, int]]:
    """People name the project, the agent or the title, which no event need mention."""
    labelled = defaultdict(list)
    for session, project, names in search.labels(db, found.sizes if found.are_few else None):
        if session in found.sizes:
            labelled[project, names].append(session)
    labels = [(f"{project_name(p)} {names}".lower(), own) for (p, names), own in labelled.items()]
    mentions = []
    for spread in spreads:
        counts = {session: len(events) for session, events in spread.sessions.items()}
        words = [word.lower() for word in spread.term.words]
        for label, sessions in labels:
            if words[0] in label and set(re.findall(r"[^\W_]+", label)).issuperset(words):
                counts |= {session: counts.get(session, 0) + _LABEL for session in sessions}
        mentions.append(counts)
    return mentions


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
    hopes: dict[str, float],
    about: dict[str, float],
    ends: dict[str, int],
    share_in: Callable[[str], dict[int, float]],
) -> Iterator[str]:
    """Sessions from the best down, were an event's share of the query its score. `hopes` is the
    most that an event of each can have, so that most sessions never need to be opened."""
    top = max(hopes.values(), default=1)

    def place(session: str, share: float, is_opened: bool) -> tuple[float, int, str, bool]:
        score = (1 - _WHOLE_SESSION) * share / top + _WHOLE_SESSION * about[session]
        return -score, -ends[session], session, is_opened

    queue = [place(session, hope, False) for session, hope in hopes.items()]
    heapq.heapify(queue)
    while queue:
        _, _, session, is_opened = heapq.heappop(queue)
        if is_opened:
            yield session
        else:
            heapq.heappush(queue, place(session, max(share_in(session).values()), True))


def _any_term(terms: Sequence[Term]) -> str:
    """Neighbouring terms count again when they stand together."""
    together = [phrase(one.humps + other.humps) for one, other in pairwise(terms)]
    return any_of([term.expression for term in terms] + together)
