"""The part of an event that answers a query, with the places to highlight."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from counsel.core.events import Event
from counsel.core.text import inert
from counsel.search.query import Term, any_of, phrase
from counsel.search.words import HUMP, WORD, normal
from counsel.store import search
from counsel.store.connection import Store
from counsel.usage.activity import merged

Span = tuple[int, int]
WIDTH = 240
_LEAD = 50
_MOST_SPANS = 400


def text_of(event: Event) -> str:
    """All that an event says, on one line."""
    tool = event.tool if event.kind == "call" and not event.command else ""
    path = "" if event.path in event.text else event.path
    error = "" if event.error in event.output else event.error
    result = "" if event.has("instructions") else f"{error} {event.output}".strip()
    said = f"{tool} {path} {event.text}" + (f" → {result}" if result else "")
    return inert(" ".join(said.split()))


class Highlighter:
    """Finds a query's words in some texts, in every form that the index matches."""

    def __init__(self, db: Store, terms: Sequence[Term], symbols: str, texts: Sequence[str]):
        wanted = {
            phrase([word]) + ("*" if term.prefix and word == term.humps[-1] else "")
            for term in terms
            for word in term.words + term.humps
        }
        words = {word[0] for text in texts for word in WORD.finditer(text) if not word["dense"]}
        words |= {part for word in words for part in HUMP.split(word)}
        folded = {normal(word) for word in words}
        found = search.words_matching(db, any_of(wanted), folded) if wanted else set()
        self._words = {word for word in words if normal(word) in found}
        dense = [word for term in terms if term.is_unspaced for word in term.words]
        literal = "|".join(map(re.escape, filter(None, [symbols, *dense])))
        self._literal = re.compile(f"(?=({literal}))") if literal else None

    def excerpt(self, text: str, near: int = 0, width: int = WIDTH) -> tuple[str, list[Span]]:
        """The stretch with the most different matches, or else the one at `near`."""
        spans = sorted(self._spans(text))
        start = 0 if len(text) <= width else _best_start(text, spans, near, width)
        end = start + width
        if end < len(text) and (space := text.rfind(" ", end - 20, end)) > 0:
            end = space
        head = "…" if start > 0 else ""
        tail = "…" if end < len(text) else ""
        shift = len(head) - start
        inside = [(a + shift, min(b, end) + shift) for a, b in spans if start <= a < end]
        return head + text[start:end] + tail, merged(inside)

    def _spans(self, text: str) -> Iterator[Span]:
        if self._literal:
            yield from (found.span(1) for found in self._literal.finditer(text))
        for word in WORD.finditer(text):
            place = word.start()
            for part in [word[0]] if word[0] in self._words else HUMP.split(word[0]):
                if part in self._words:
                    yield place, place + len(part)
                place += len(part)


def _best_start(text: str, spans: list[Span], near: int, width: int) -> int:
    def worth(first: int) -> tuple[int, int]:
        limit = spans[first][0] + width - _LEAD
        seen = [(a, b) for a, b in spans[first : first + 40] if b <= limit]
        adjacent = sum(after[0] - before[1] <= 1 for before, after in pairwise(seen))
        return sum(map(len, {text[a:b].lower() for a, b in seen})), min(adjacent, 4)

    places = range(min(len(spans), _MOST_SPANS))
    centre = spans[max(places, key=worth)][0] if spans else near
    start = max(0, min(centre - _LEAD, len(text) - width + 20))
    space = text.find(" ", start, centre)
    return space + 1 if start and space >= 0 else start
