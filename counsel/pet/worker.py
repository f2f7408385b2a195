"""Runs tasks off the GUI thread, and hands their results back to it."""

import sqlite3
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from counsel.capture.sync import enforce_exclusions
from counsel.core.errors import CounselError
from counsel.core.redaction import redact
from counsel.core.settings import load_settings
from counsel.store.connection import Store, explained
from counsel.upkeep.store_opening import ready_store

Result = TypeVar("Result")


class Worker(QObject):
    """One task at a time, in the order asked."""

    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.waiting = 0
        self._thread = ThreadPoolExecutor(1)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(
        self,
        task: Callable[[Store], Result],
        done: Callable[[Result], object],
        failed: Callable[[str], object],
    ) -> None:
        self.waiting += 1
        future = self._thread.submit(_with_store, task)
        future.add_done_callback(lambda ended: self._finished.emit(ended, done, failed))

    def finish(self) -> None:
        """Wait, so that a confirmed action is never cut short."""
        self._thread.shutdown()

    def _deliver(
        self, future: Future[Any], done: Callable[[Any], object], failed: Callable[[str], object]
    ) -> None:
        self.waiting -= 1
        if error := future.exception():
            failed(redact(_in_words(error)))
        else:
            done(future.result())


def _with_store(task: Callable[[Store], Result]) -> Result:
    with closing(ready_store()) as db:
        enforce_exclusions(db, load_settings())
        return task(db)


def _in_words(error: BaseException) -> str:
    if isinstance(error, sqlite3.DatabaseError):
        error = explained(error)
    if isinstance(error, CounselError):
        return f"{error.message}\n{error.hint}".rstrip()
    if not isinstance(error, OSError):
        traceback.print_exception(error)
    return str(error) or type(error).__name__
