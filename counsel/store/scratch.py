"""The folder in which a trial keeps its copies of logs. One trial has it at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.locks import locked

TRIALS = "trials"


@contextmanager
def one_trial(folder: Path) -> Iterator[None]:
    with locked(folder, TRIALS, wait=False) as is_ours:
        if not is_ours:
            raise CounselError("Another trial is running.", "Wait for it, so as not to pay twice.")
        yield


def clear_abandoned(folder: Path) -> None:
    """What a trial left when all of its processes were killed at once, or the power went."""
    own = folder / TRIALS
    if (
        left := [name for name in os.listdir(own) if name.startswith("run-")]
        if own.is_dir()
        else []
    ):
        import shutil

        with locked(folder, TRIALS, wait=False) as is_free:
            for name in left if is_free else ():
                shutil.rmtree(own / name, ignore_errors=True)
