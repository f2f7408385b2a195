"""Searching the whole record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import API_PREFIX, Session
from counsel.core.text import inert
from counsel.search import keywords
from counsel.search.excerpts import Highlighter, Span, text_of
from counsel.search.keywords import Ranked
from counsel.search.models import require_extra
from counsel.search.query import Term, cleaned, terms_of
from counsel.search.words import parts_of
from counsel.store import record, search_index
from counsel.store import search as index
from counsel.store.connection import Store
from counsel.store.search import ID, TITLE, Within

_PASSAGES = 3
_SHORTEST_ID = 8  # characters, as in a short id. Less could be any word.
_MOST_SYMBOLS = 1000  # events
_EMBEDDED_IN_PASSING = 128  # events; a server's caller sees no progress bar, and must not wait


@dataclass(frozen=True, slots=True)
class Snippet:
    event: int
    at: int
    kind: str  # one of `store.search.SORTS`, `TITLE` or `ID`
    text: str
    highlights: list[Span]  # in code points of `text`, the end excluded

    def as_json(self) -> dict[str, Any]:
        return {
            "event": self.event,
            "at": clock.iso(self.at),
            "kind": self.kind,
            "text": self.text,
            "highlights": self.highlights,
        }


@dataclass(frozen=True, slots=True)
class Hit:
    """A session that matches, with its best passages, the best first."""

    session: Session
    passages: list[Snippet]
    score: float
    matches: int
    missing: list[str] = field(default_factory=list)  # terms that it does not have

    def as_json(self) -> dict[str, Any]:
        return {
            "session": self.session.id,
            **self.passages[0].as_json(),
            "project": self.session.project,
            "agent": self.session.agent,
            "title": self.session.title,
            "score": round(self.score, 4),
            "matches": self.matches,
            "missing": self.missing,
            "more": [passage.as_json() for passage in self.passages[1:]],
        }


def update_index(db: Store) -> None:
    search_index.catch_up(db, parts_of)


def search(
    db: Store,
    query: str,
    within: Within | None = None,
    *,
    limit: int = 10,
    offset: int = 0,
    passages: int = _PASSAGES,
    model: str = "",
) -> list[Hit]:
    """The sessions that have this id or best match this text. With a `model`, by meaning too."""
    query, within = cleaned(query), within or Within()
    if not query:
        return []
    terms, ranked = _by_keywords(db, query, within, offset + limit)
    if model and terms and not all(term.exact for term in terms):
        ranked = _with_meaning(db, model, query, within, ranked)
    ranked = _with_ids(db, query, within, ranked, offset + limit)[offset : offset + limit]
    texts = _texts(db, (m.event for r in ranked for m in r.matches[: 2 * passages]))
    sessions = index.sessions_by_id(db, (item.session for item in ranked))
    titles = {name: inert(session.title) for name, session in sessions.items()}
    highlighter = Highlighter(
        db, terms, "" if terms else query, [*texts.values(), *titles.values()]
    )
    hits = []
    for item in ranked:
        shown: dict[str, Snippet] = {}
        for match in item.matches[: 2 * passages]:
            whole = titles.get(match.session) if match.sort == TITLE else texts.get(match.event)
            if match.sort == ID:
                name = inert(match.session)
                shown[name] = Snippet(match.event, match.at, ID, name, [(0, len(name))])
            elif len(shown) < passages and whole is not None:
                text, spans = highlighter.excerpt(whole, match.start)
                shown.setdefault(text, Snippet(match.event, match.at, match.sort, text, spans))
        if shown and (session := sessions.get(item.session)):
            matches = len(item.events) + sum(match.sort in (TITLE, ID) for match in item.matches)
            hits.append(Hit(session, [*shown.values()], item.score, matches, item.missing))
    return hits


def matches_in(
    db: Store, query: str, within: Within, session: str, limit: int, offset: int = 0
) -> tuple[list[Snippet], int]:
    """A page of the matches that a hit counts, in order, and how many there are."""
    if not (query := cleaned(query)):
        return [], 0
    terms, ranked = _by_keywords(db, query, within, 1, session)
    events = sorted(next((item.events for item in ranked if item.session == session), []))
    texts = _texts(db, page := events[offset : offset + limit])
    highlighter = Highlighter(db, terms, "" if terms else query, list(texts.values()))
    found = (match for match in index.entries(db, page) if match.event in texts)
    passages = [Snippet(m.event, m.at, m.sort, *highlighter.excerpt(texts[m.event])) for m in found]
    return passages, len(events)


def _by_keywords(
    db: Store, query: str, within: Within, most: int, only: str = ""
) -> tuple[list[Term], list[Ranked]]:
    update_index(db)
    if terms := keywords.as_found(db, terms_of(query), within):
        return terms, keywords.rank(db, query, terms, within, most, only)
    return [], _by_symbols(db, query, within)


def _with_ids(
    db: Store, query: str, within: Within, ranked: list[Ranked], most: int
) -> list[Ranked]:
    """A session whose id this is, or starts with, comes before those that only mention it."""
    given = query.strip("\"'`")
    if within.sorts or len(given.split()) != 1:
        return ranked
    rest = chr(0x10FFFF) if len(given) >= _SHORTEST_ID else ""
    forms = (given, given.lower(), API_PREFIX + given)
    named = next(filter(None, (index.with_id(db, f, f + rest, within, most) for f in forms)), [])
    others, best = {item.session: item for item in ranked}, ranked[0].score if ranked else 0.0
    first = [others.pop(match.session, Ranked(match.session, 0.0, [])) for match in named]
    for item, match in zip(first, named, strict=True):
        item.matches, item.score, item.missing = [match, *item.matches], best + 1, []
    return [*first, *others.values()]


def _texts(db: Store, ids: Iterable[int]) -> dict[int, str]:
    events = record.events_by_id(db, ids).values()
    for event in events:
        if event.kind == "shell":
            event.output = search_index.recorded_output(db, event.id) or event.output
    return {event.id: text_of(event) for event in events}


def _with_meaning(
    db: Store, model: str, query: str, within: Within, ranked: list[Ranked]
) -> list[Ranked]:
    """Keywords alone still answer when the model cannot; `counsel semantic` says why."""
    try:
        require_extra()
        from counsel.search import semantic

        semantic.catch_up(db, model, most=_EMBEDDED_IN_PASSING)
    except CounselError:
        return ranked
    return semantic.fused(ranked, semantic.nearest(db, model, query, within))


def _by_symbols(db: Store, symbols: str, within: Within) -> list[Ranked]:
    ranked: dict[str, Ranked] = {}
    for match in index.containing(db, symbols, within, _MOST_SYMBOLS):
        item = ranked.setdefault(match.session, Ranked(match.session, match.score, []))
        item.matches.append(match)
        item.events.append(match.event)
    return list(ranked.values())
