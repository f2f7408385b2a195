"""Ruling a text out cheaply, before a pattern is tried on it. The hook imports this."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def has_any(text: str, clues: "Iterable[str]") -> bool:
    for clue in clues:  # noqa: SIM110 (a generator would double the time)
        if clue in text:
            return True
    return False
