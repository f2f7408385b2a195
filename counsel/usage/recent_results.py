"""Recent results, for a server that is asked the same thing until the record changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from counsel.store import rollups
from counsel.store.connection import Store

Result = TypeVar("Result")
_MOST = 32
_answers: dict[Hashable, Any] = {}


def remembered(db: Store, question: Hashable, answer: Callable[[], Result]) -> Result:
    """Refresh the roll-ups first. Callers share the result, and must not change it."""
    key = (db.folder, rollups.generation(db), question)
    result: Result | None = _answers.get(key)
    if result is None:
        if len(_answers) >= _MOST:
            _answers.clear()
        result = _answers[key] = answer()
    return result
