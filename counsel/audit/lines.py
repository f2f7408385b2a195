"""Finding lines of a setup file: by some of their words, or by their digest."""

import re
from collections.abc import Callable
from typing import NamedTuple

from counsel.core.events import key_of
from counsel.setup.project import SetupFile


class Lines(NamedTuple):
    first: int  # from 1
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def meets(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last

    def text_in(self, file: SetupFile) -> str:
        return "\n".join(file.lines[self.first - 1 : self.last])

    def digest_in(self, file: SetupFile) -> int:
        return digest(self.text_in(file))


def digest(text: str) -> int:
    """Neither indenting a line nor numbering it afresh makes it another."""
    return key_of(" ".join(re.sub(r"(?m)^\s*(?:[-*+]|\d+\.) ", "", text).split()))


def with_digest(file: SetupFile, wanted: int, length: int) -> Lines | None:
    every = (Lines(n, n + length - 1) for n in range(1, len(file.lines) - length + 2))
    return next((lines for lines in every if lines.digest_in(file) == wanted), None)


def with_words(file: SetupFile, quote: str) -> list[Lines]:
    """Each place that has them as they are, or else but for spacing and emphasis."""
    found = _places(file, quote, str.strip) or _places(file, quote, _letters)
    whole = [lines for lines in found if digest(lines.text_in(file)) == digest(quote)]
    return whole or found


def _letters(text: str) -> str:
    return re.sub(r"[\s*`]", "", text)


def _places(file: SetupFile, quote: str, plain: Callable[[str], str]) -> list[Lines]:
    rows = list(map(plain, file.lines))
    line_at = [number for number, row in enumerate(rows, 1) for _ in row]
    wanted = "".join(map(plain, quote.split("\n")))
    found = re.finditer(re.escape(wanted), "".join(rows)) if wanted else ()
    return list(dict.fromkeys(Lines(line_at[f.start()], line_at[f.end() - 1]) for f in found))
