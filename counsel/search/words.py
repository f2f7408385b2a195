"""The words inside words: the humps of an identifier, and text that is written with no spaces."""

import string
import unicodedata
from functools import lru_cache

from counsel.core.patterns import regex

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, less their punctuation.
_DENSE = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096"
    "\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002ebef"
)
# `\w` leaves out the marks that accents, and the vowels of Indic scripts, are written with.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = regex(f"(?P<dense>[{_DENSE}]+)|(?:[^\\W_{_DENSE}]|[{_MARKS}])+")
HUMP = regex(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Starting at the capital lets the regex engine skip most of the text.
_FROM_HUMP = regex(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*")
_ODD = regex(f"[{_DENSE}\ufb00-\ufb06\uff10-\uff9f\u1100-\u11ff]")
_ALPHANUMERIC = string.ascii_letters + string.digits
_LONGEST_NAME = 60


def normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def pairs(run: str) -> list[str]:
    """Unspaced text is indexed as overlapping pairs of characters."""
    return [run[place : place + 2] for place in range(len(run) - 1)] or [run]


def parts_of(text: str) -> str:
    """What the index needs beside a text's own tokens."""
    parts = []
    if not text.isascii() and _ODD.search(text):
        for line in filter(_ODD.search, text.splitlines()):
            parts += _spaced(normal(line))
    names: dict[str, None] = {}
    for found in _FROM_HUMP.finditer(text):
        before = text[max(0, found.start() - _LONGEST_NAME) : found.start()]
        names[before[len(before.rstrip(_ALPHANUMERIC)) :] + found[0]] = None
    # Anything longer is a hash or base64, whose humps are noise.
    parts += [_humps(name) for name in names if len(name) <= _LONGEST_NAME]
    return " ".join(parts)


@lru_cache(maxsize=20_000)
def _humps(name: str) -> str:
    return HUMP.sub(" ", name)


def _spaced(line: str) -> list[str]:
    tokens = []
    for word in WORD.finditer(line):
        # The last character stands alone too, so that each one begins some token.
        tokens += [*pairs(word[0]), word[0][-1]] if word["dense"] else [word[0]]
    return tokens
