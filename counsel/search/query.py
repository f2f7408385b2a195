"""Anything that a person types, as terms for the index. Their text is never FTS5 syntax."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from counsel.core.errors import CounselError
from counsel.core.patterns import regex
from counsel.core.text import content_words, without_escapes
from counsel.search.words import HUMP, WORD, normal, pairs

LONGEST_QUERY = 100_000
_MOST_TERMS = 32
_LONGEST_PHRASE = 24
_CHUNK = regex(r'(?<!\S)["“„]([^"“”\n]+)["”“](?!\w)|\S+')
_CONTRACTION = regex(r"(?<=[a-z])['’](?:s|d|ll|re|ve|m)\b", re.IGNORECASE)
_HIRAGANA = regex("[\u3041-\u3096]+")
FILLER = frozenset(
    """a about after again all also am an and any are as at be because been before being but by can
    could did didn do does doesn don for from get got had has have how i if in into is isn it its
    just me my no not of on one or our s should so some t than that the their them then there these
    they this those to us was wasn we were what when where whether which while who why will with
    would you your""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Term:
    """Words that must stand together."""

    typed: str
    words: tuple[str, ...]
    exact: bool = False  # it was in quotes, so nothing looser will do
    prefix: bool = False

    @property
    def humps(self) -> tuple[str, ...]:
        return tuple(part for word in self.words for part in HUMP.split(word))

    @property
    def is_unspaced(self) -> bool:
        return bool((word := WORD.match(self.words[0])) and word["dense"])

    @property
    def expression(self) -> str:
        forms = dict.fromkeys([self.words] if self.exact else [self.words, self.humps])
        star = "*" if self.prefix else ""
        return any_of(phrase(form) + star for form in forms)


def phrase(words: Iterable[str]) -> str:
    return f'"{" ".join(words)}"'


def any_of(expressions: Iterable[str]) -> str:
    return f"({' OR '.join(expressions)})"


def cleaned(query: str) -> str:
    if len(query) > LONGEST_QUERY:
        raise CounselError(
            f"A query can have {LONGEST_QUERY:,} characters at most.", "Give the telling lines."
        )
    return without_escapes(query.encode(errors="replace").decode()).replace("\0", " ").strip()


def terms_of(query: str, *, filler: bool = False) -> list[Term]:
    """A long paste gives the terms at its two ends, where errors state themselves."""
    terms = [term for chunk in _CHUNK.finditer(normal(query)) for term in _terms(chunk)]
    telling = [t for t in terms if filler or t.exact or not all(map(_is_filler, t.words))] or terms
    unique = list({tuple(map(str.lower, term.words)): term for term in telling}.values())
    half = _MOST_TERMS // 2
    return unique if len(unique) <= _MOST_TERMS else unique[:half] + unique[-half:]


def as_one_term(query: str) -> Term | None:
    """The query word for word, if it has several."""
    words = tuple(word[0] for word in WORD.finditer(normal(query[:1000])))
    return Term(query, words[:_LONGEST_PHRASE]) if len(words) > 1 else None


def loosened(term: Term) -> list[Term]:
    """What to look for when a term occurs nowhere as it was typed."""
    if term.exact or term.prefix:
        return []
    if len(term.words) > 1:
        # Apart, the words of `--dry-run` or `no_cache` mean something else.
        if term.typed.startswith("-") or term.words[0].lower() in ("no", "not"):
            return []
        return [Term(word, (word,)) for word in term.words if not _is_filler(word)]
    return [Term(term.typed, term.words, prefix=True)] if len(term.words[0]) > 2 else []


def _is_filler(word: str) -> bool:
    return word.lower() in FILLER or (len(word) < 3 and bool(_HIRAGANA.fullmatch(word)))


def _terms(chunk: re.Match[str]) -> Iterator[Term]:
    typed, exact = chunk[1] or _CONTRACTION.sub("", chunk[0]), bool(chunk[1])
    words: list[str] = []
    for word in WORD.finditer(typed):
        if not word["dense"]:
            words.append(word[0])
            continue
        if words:
            yield Term(" ".join(words), tuple(words[:_LONGEST_PHRASE]), exact)
            words = []
        yield Term(word[0], tuple(pairs(word[0])[:_LONGEST_PHRASE]), exact, len(word[0]) == 1)
        typed = ""
    if words:
        shown = typed.strip(".,;:?!()") or " ".join(words)
        yield Term(shown, tuple(words[:_LONGEST_PHRASE]), exact, typed.endswith("*"))


def telling_words(text: str) -> set[str]:
    """Its content words, less the filler."""
    return content_words(text) - _filler_words()


@cache
def _filler_words() -> set[str]:
    return content_words(" ".join(FILLER))
