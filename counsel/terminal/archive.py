"""Putting commands in the store as they come, through whatever state the store is in."""

import sqlite3
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from counsel.capture.excluded import set_aside
from counsel.capture.excluded.reach import exclusion_in
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.redaction import redact
from counsel.core.settings import Settings, load_settings
from counsel.llm.models import has_local_model
from counsel.store import search_index, terminal
from counsel.store.connection import Store, explained, open_store
from counsel.store.upkeep import delete_sessions
from counsel.terminal import presence
from counsel.terminal.filing import Filed, Filer
from counsel.terminal.handoff import start_detached
from counsel.terminal.recordings import open_shells
from counsel.terminal.runs import Run

_TRIES_WHEN_LOCKED = 30  # each waits a minute


class Archive:
    def __init__(self, shell: str) -> None:
        self._shell, self._filer = shell, Filer(shell)
        self._db: Store | None = None
        self._summarizer: subprocess.Popen[bytes] | None = None

    def keep(self, runs: Iterable[Run]) -> None:
        self._attempt(lambda db: prune(db, load_settings()))
        redact("token=")  # Its automaton takes longer to build than a command to file.
        for run in runs:
            self._attempt(partial(self._store, run))
        self._attempt(lambda db: terminal.abandon(db, self._shell))
        if self._summarizer and self._summarizer.stdin:
            with suppress(BrokenPipeError):
                self._summarizer.stdin.close()

    def _store(self, run: Run, db: Store) -> None:
        # Read each time, so that a folder excluded now is excluded in shells already open.
        settings = load_settings()
        if filed := self._filer.file(run, settings, exclusion_in(db, settings.exclude)):
            number = _saved(db, filed)
            if filed.details.summary and not run.running and has_local_model(settings):
                self._ask_for_summary(number)

    def _attempt(self, work: Callable[[Store], None]) -> None:
        """A failure costs one command. The store is opened afresh for the next."""
        try:
            self._db = self._db or open_store()
            work(self._db)
        except (sqlite3.DatabaseError, CounselError, OSError) as error:
            told = explained(error) if isinstance(error, sqlite3.DatabaseError) else error
            presence.note_problem(redact(str(told)))
            if self._db:
                self._db.close()
            self._db = None

    def _ask_for_summary(self, number: int) -> None:
        if self._summarizer is None or self._summarizer.poll() is not None:
            self._summarizer = start_detached("counsel.terminal.summarizer", stdin=subprocess.PIPE)
        assert self._summarizer.stdin
        with suppress(BrokenPipeError):
            self._summarizer.stdin.write(b"%d\n" % number)
            self._summarizer.stdin.flush()


def _saved(db: Store, filed: Filed) -> int:
    from tenacity import Retrying, retry_if_exception, stop_after_attempt

    def is_locked(error: BaseException) -> bool:
        return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")

    stop = stop_after_attempt(_TRIES_WHEN_LOCKED)
    retrying = Retrying(retry=retry_if_exception(is_locked), stop=stop, reraise=True)
    return retrying(terminal.save, db, *filed)


def expired_recordings(db: Store, settings: Settings) -> list[str]:
    before = clock.now() - settings.terminal_days * clock.DAY
    return terminal.expired_sessions(db, before, open_shells(db))


def prune(db: Store, settings: Settings) -> None:
    if expired := expired_recordings(db, settings):
        delete_sessions(db, expired)
        search_index.purge(db)
    for session in map(set_aside.session_in, set_aside.bundles(db.folder, only_terminal=True)):
        if session.ended < clock.now() - settings.terminal_days * clock.DAY:
            set_aside.remove(db.folder, session)
