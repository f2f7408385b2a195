"""Search by meaning: embedding what was said, and fusing that ranking with the keywords'."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from counsel.core.events import Event
from counsel.search.embedding import embedder
from counsel.search.excerpts import text_of
from counsel.search.keywords import Ranked
from counsel.store import record, search_vectors
from counsel.store.connection import Store
from counsel.store.search import Match, Within

Progress = Callable[[int, int], None]
_PASSAGE, _MOST_PASSAGES, _SHORTEST = 600, 6, 16
_AT_ONCE = 128  # events in a transaction, so that an interrupted build keeps its work
_CANDIDATES = 300
_ASKED, _CHANCE = 0.04, 0.035  # in cosine
_SPREAD = 0.12  # the gain in cosine that makes a passage e times as good
_RELATED = 0.25  # below this cosine, a passage is about something else
# Meaning's share of the fused score; and its share when the very words were found.
_MEANING, _BESIDE_LITERAL = 0.6, 0.35


def catch_up(
    db: Store, model: str, progress: Progress | None = None, most: int | None = None
) -> None:
    """Embed what is new, or the next `most` events of it."""
    encoder = embedder(model)
    search_vectors.use_model(db, encoder.identity)
    waiting = search_vectors.waiting(db)[:most]
    for first in range(0, len(waiting), _AT_ONCE):
        if progress:
            progress(first, len(waiting))
        chunk = waiting[first : first + _AT_ONCE]
        passages = [p for e in record.events_by_id(db, chunk).values() for p in _passages(e)]
        rows = []
        if passages:
            vectors = encoder.embed([text for _, _, text in passages])
            scaled = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9))
            packed = (row.tobytes() for row in scaled.astype(np.int8))
            rows = [(*passage[:2], row) for passage, row in zip(passages, packed, strict=True)]
        search_vectors.save(db, encoder.identity, rows, chunk[-1])


def _passages(event: Event) -> Iterator[tuple[int, int, str]]:
    text, start = text_of(event), 0
    for _ in range(_MOST_PASSAGES):
        end = start + _PASSAGE
        if end < len(text) and (stop := text.rfind(". ", start + _PASSAGE // 2, end)) > 0:
            end = stop + 2
        if len(text[start:end]) >= _SHORTEST:
            yield event.id, start, text[start:end]
        start = end


def nearest(db: Store, model: str, query: str, within: Within) -> list[Match]:
    """The passages that are closest in meaning, the closest first."""
    passages, packed = search_vectors.vectors(db, within)
    if not passages:
        return []
    matrix = np.frombuffer(packed, np.int8).reshape(len(passages), -1)
    wanted = embedder(model).embed([query[:2000]])[0]
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=np.float32)
    cosines = np.einsum("ij,j->i", matrix, wanted) / np.sqrt(squares).clip(1e-9)
    sizes = Counter(passage.session for passage in passages)
    related = np.argsort(-cosines, kind="stable")[:_CANDIDATES]
    near = [
        _weighed(passages[n], float(cosines[n]), sizes) for n in related if cosines[n] >= _RELATED
    ]
    return sorted(near, key=lambda match: -match.score)


def _weighed(passage: Match, cosine: float, sizes: Counter[str]) -> Match:
    """People remember what they asked for; and a long session has something like everything."""
    asked = _ASKED if passage.sort in ("prompt", "brief", "note") and passage.start == 0 else 0
    chance = _CHANCE * math.log(sizes[passage.session])
    return passage._replace(score=math.exp((cosine + asked - chance) / _SPREAD))


def fused(by_keyword: list[Ranked], near: list[Match]) -> list[Ranked]:
    grouped: dict[str, list[Match]] = defaultdict(list)
    for match in near:
        grouped[match.session].append(match)
    closeness = {session: _closeness(own) for session, own in grouped.items()}
    top_close = max(closeness.values(), default=0) or 1
    top_keyword = max((item.score for item in by_keyword), default=0) or 1
    share = _BESIDE_LITERAL if by_keyword and by_keyword[0].literal else _MEANING
    ranked = {item.session: item for item in by_keyword}
    for item in by_keyword:
        item.score *= (1 - share) / top_keyword
    for session, own in grouped.items():
        item = ranked.setdefault(session, Ranked(session, 0.0, []))
        score = share * closeness[session] / top_close
        # Whichever ranking did more for a session picks its first passage.
        first, second = (own, item.matches) if score > item.score else (item.matches, own)
        item.matches = [*first[:1], *second[:1], *first[1:], *second[1:]]
        item.score += score
    return sorted(ranked.values(), key=Ranked.order)


def _closeness(matches: list[Match]) -> float:
    """Its best passage, and whether a few more bear that out."""
    return sum(match.score / place**2 for place, match in enumerate(matches[:4], 1))
