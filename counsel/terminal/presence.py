"""Which recorded shells are open, and what last went wrong. Neither depends on the store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from counsel.core import clock
from counsel.core.files import write_atomically
from counsel.core.locks import locked
from counsel.core.paths import state_dir

RECORDING, SUMMARIES = "recording", "summaries"  # what can have a problem


def _folder() -> Path:
    return state_dir() / "shells"


def _made_folder() -> Path:
    state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    _folder().mkdir(mode=0o700, exist_ok=True)
    return _folder()


@contextmanager
def claimed(shell: str) -> Iterator[list[int]]:
    """Descriptors for the keeper to inherit. The shell counts as open while any copy is."""
    import fcntl

    held = []
    with suppress(OSError):  # The store will have the same trouble, and say so.
        draft = _made_folder() / shell
        held.append(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
        fcntl.flock(held[0], fcntl.LOCK_EX)
        draft.rename(draft.with_suffix(".lock"))
    try:
        yield held
    finally:
        for descriptor in held:
            os.close(descriptor)


def open_shells() -> list[str]:
    shells = []
    for file in sorted(_folder().glob("*.lock")):
        with locked(_folder(), file.stem, wait=False) as is_free:
            if is_free:
                file.unlink(missing_ok=True)
            else:
                shells.append(file.stem)
    return shells


def note_problem(text: str, about: str = RECORDING) -> None:
    with suppress(OSError):  # A full disk may be the problem.
        write_atomically(
            _made_folder() / f"{about}.problem", f"{clock.now()} {text}".encode(), 0o600
        )


def last_problem(since: int, about: str = RECORDING) -> str:
    try:
        at, _, text = (_folder() / f"{about}.problem").read_text("utf-8", "replace").partition(" ")
    except OSError:
        return ""
    return text if at.isdecimal() and int(at) >= since else ""
