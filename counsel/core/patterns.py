"""Patterns that are compiled when they are first used. The hook imports this.

Compiling all of a command's patterns as it starts would take longer than most commands run.
"""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> "Any":
        if name.startswith("_"):  # Copying and pickling ask for these.
            raise AttributeError(name)
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. Use its methods: `re`'s own functions do not take it."""
    return _Deferred(source, flags)  # type: ignore[return-value]
