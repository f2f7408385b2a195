"""The one error that surfaces show."""

import sys


class CounselError(Exception):
    """A failure that the user can act on. The hint is the next thing to type or do."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


def extra_hint(extra: str) -> str:
    """The `pip` on PATH may belong to another Python, where this name is not ours."""
    from counsel.core import shells  # The hook imports this module, and has no time for it.

    python = (shells.for_every_shell if sys.platform == "win32" else shells.to_type)(sys.executable)
    return f"{python} -m pip install {shells.to_type(f'counsel-cli[{extra}]')}"
