"""Remembering what a text was cut from.

To show an event whole, the readers run just as they do for the record, so a cut that they make
again can be compared with the stored one. A sync remembers only for an exclusion to look at.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from counsel.core.text import CUT_ENDING

_is_remembering = ContextVar("is_remembering", default=False)
_noted: ContextVar[dict[str, str] | None] = ContextVar("noted", default=None)


class _Cut(str):
    original: Any  # It is not redacted.


@contextmanager
def remembering() -> Iterator[None]:
    token = _is_remembering.set(True)
    try:
        yield
    finally:
        _is_remembering.reset(token)


@contextmanager
def noting(wholes: dict[str, str] | None) -> Iterator[None]:
    """Fill `wholes` with the original of each cut text. The texts themselves stay plain."""
    token = _noted.set(wholes)
    try:
        yield
    finally:
        _noted.reset(token)


def cut_from(original: object, kept: str) -> str:
    """`kept`, which is all that the record has of `original`."""
    if not _is_remembering.get():
        if (wholes := _noted.get()) is not None and CUT_ENDING in kept:
            wholes[kept] = f"{wholes.get(kept, '')}\n{original}"
        return kept
    cut = _Cut(kept)
    cut.original = original_of(original)
    return cut


def original_of(text: object) -> Any:
    return text.original if isinstance(text, _Cut) else text


def continued(earlier: str, text: str) -> str:
    """Output that arrives in pieces, of which the earlier ones have been cut already."""
    return cut_from(original_of(earlier).removesuffix("\n") + text, earlier + text)
