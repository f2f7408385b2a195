"""The friction from before the window that is most like a project's leads."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from counsel.core import clock
from counsel.core.matching.failures import signature
from counsel.core.text import count, likeness, one_line
from counsel.search.query import telling_words
from counsel.store.connection import Store
from counsel.store.search_friction import Past, friction_before

MOST = 5
_ALIKE = 0.35
_REWORDED = 0.7  # two lines that are this alike say one thing
_TAGGED_BONUS = 0.2


class PastFriction:
    """One project's history, read once. It needs no index."""

    def __init__(self, db: Store, project: str, before: int, sessions: Iterable[str]) -> None:
        self._past = _distinct(friction_before(db, project, before, sessions))
        self._holders: dict[str, list[int]] = defaultdict(list)
        words = [_words(_gist(same)) for same in self._past]
        for place, own in enumerate(words):
            for word in own:
                self._holders[word].append(place)
        self._sizes = [self._size(own) for own in words]

    def similar(self, texts: Iterable[str]) -> list[str]:
        """A few short, dated lines, the most alike first."""
        if not self._past:
            return []
        best: dict[int, float] = {}
        for text in set(texts):
            for place, cosine in self._alike(_words(text)).items():
                bonus = _TAGGED_BONUS if any(past.tagged for past in self._past[place]) else 0
                best[place] = max(best.get(place, 0), cosine + bonus)
        close = sorted((p for p in best if best[p] >= _ALIKE), key=lambda p: (-best[p], -p))
        chosen: list[list[Past]] = []
        for same in (self._past[place] for place in close):
            if all(likeness(_gist(same), _gist(other)) < _REWORDED for other in chosen):
                chosen.append(same)
            if len(chosen) == MOST:
                break
        return list(map(_line, chosen))

    def _alike(self, words: set[str]) -> dict[int, float]:
        """Cosine similarity, in which rare words count most. One shared word is chance."""
        shared: dict[int, float] = defaultdict(float)
        counts: Counter[int] = Counter()
        for word in sorted(words & self._holders.keys()):
            weight = self._weight(word)
            counts.update(self._holders[word])
            for place in self._holders[word]:
                shared[place] += weight
        size = self._size(words)
        return {p: shared[p] / (size * self._sizes[p]) for p in shared if counts[p] > 1}

    def _weight(self, word: str) -> float:
        holders = len(self._holders.get(word, ())) or 1
        return math.log(1 + (len(self._past) + 1) / holders) ** 2

    def _size(self, words: set[str]) -> float:
        return math.sqrt(math.fsum(map(self._weight, words)))


def _gist(same: list[Past]) -> str:
    return same[-1].error or same[-1].text


def _words(text: str) -> set[str]:
    return telling_words(text[:600])


def _distinct(history: list[Past]) -> list[list[Past]]:
    """Repeats together. A session's opening turn is a request, and reacts to nothing."""
    same: dict[str, list[Past]] = defaultdict(list)
    begun = set()
    for past in history:
        if past.error or past.tagged or past.session in begun:
            same[signature(past.error or past.text)].append(past)
        begun.add(past.session)
    return list(same.values())


def _line(same: list[Past]) -> str:
    last, sessions = max(same, key=lambda past: past.at), len({past.session for past in same})
    often = f", in {count(sessions, 'session')}" if sessions > 1 else ""
    failure = f"{one_line(last.text, 60)} → {one_line(last.error, 120)}"
    return f"{clock.day(last.at)}{often}: {failure if last.error else one_line(last.text, 180)}"
