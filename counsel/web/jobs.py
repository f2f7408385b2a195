"""The server's background jobs: reading the logs as they grow, and reviewing the advice."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os.path import dirname

from counsel.advice.ledger import bring_up_to_date
from counsel.advice.results import results
from counsel.capture.logs import Log, find_logs, log_at, log_folders
from counsel.capture.sync import Synced, sync_logs
from counsel.core.errors import CounselError
from counsel.core.files import stamp_of
from counsel.core.redaction import redact
from counsel.search.hits import update_index
from counsel.sessions.refresh import refresh_trails
from counsel.store import keys, ledger
from counsel.store.connection import explained
from counsel.store.record import current_revision
from counsel.usage.refresh import refresh
from counsel.web.audits import foremost_project
from counsel.web.site import Site
from counsel.web.traces import TraceFollower

TICK_SECONDS = 0.15
_UNWATCHED_SECONDS = 2.0
_RULES_SECONDS = 30.0
_PARTING_SECONDS = 10.0
_RECENT_LOGS = 50
_LONG_READ_BYTES = 20_000_000
# After costly work a job rests this many times as long, so that it cannot keep a core busy.
_REST = 10
_QUIET_REST = 5  # times longer again, between scans for which there is no sign of a need
_MOST_REST_SECONDS = 20.0


class LogFollower:
    """Looks at the newest logs on every tick, and for new ones as often as is cheap."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._seen: dict[str, Log] = {}
        self._recent: list[Log] = []
        self._folders: dict[str, object] = {}  # theirs, as at the last scan
        self._name_files: list[str] = []  # from a scan that has yet to be acted on
        self._scanned, self._scan_seconds = float("-inf"), 0.0

    def __call__(self) -> None:
        site = self._site
        try:
            self._read(self._due())
        finally:
            site.reading = None
        if site.used:
            used, site.used = site.used, {}
            keys.note_use(site.db, used)

    def _due(self) -> Iterable[Log]:
        site, begun = self._site, time.monotonic()
        if self._has_rested(begun - self._scanned):
            spent = time.thread_time()
            logs = list(find_logs(log_folders(site.settings), [], self._name_files))
            self._scanned, self._scan_seconds = begun, time.thread_time() - spent
            logs.sort(key=lambda log: log.modified)
            self._recent = logs[-_RECENT_LOGS:]
            self._folders = {f: stamp_of(f) for f in {dirname(log.path) for log in self._recent}}
            return logs
        return filter(None, map(_again, self._recent)) if site.viewers else ()

    def _has_rested(self, seconds: float) -> bool:
        """Most new logs lie beside a recent one, and so change its folder."""
        least = 2 * TICK_SECONDS if self._site.viewers else _UNWATCHED_SECONDS
        if seconds < max(least, _rest(self._scan_seconds)):
            return False
        is_stirred = any(stamp_of(folder) != was for folder, was in self._folders.items())
        return is_stirred or seconds >= _rest(_QUIET_REST * self._scan_seconds)

    def _read(self, logs: Iterable[Log]) -> None:
        site = self._site
        changed = [log for log in logs if self._seen.get(log.path) != log]
        site.heed_exclusions()
        # With no logs, this still places what the API and the terminal have recorded.
        synced, self._name_files = Synced(name_files=self._name_files), []
        sync_logs(site.db, site.settings, changed, self._progress, synced)
        self._seen.update((log.path, log) for log in changed)
        for problem in synced.problems + synced.notices:
            logging.warning("%s", redact(problem))

    def _progress(self, done: int, total: int) -> None:
        if self._site.stopping.is_set():
            raise CounselError("The server is stopping.")
        if total >= _LONG_READ_BYTES:
            self._site.reading = done / total


def _again(log: Log) -> Log | None:
    try:
        return log_at(log.path, log.agent, log.user)
    except OSError:
        return None


class Reviewer:
    """Runs the local detectors after a change. It never calls the judge."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._revision = self._decisions = self._others = -1
        self._advice: object = None
        self._reviewed, self._seconds = float("-inf"), 0.0

    def __call__(self) -> None:
        site, begun = self._site, time.monotonic()
        if site.reading is not None:
            return
        revision, decisions = current_revision(site.db), ledger.decisions(site.db)
        others = site.sources.changes
        is_asked = site.audits.wanted or others != self._others
        has_work = revision != self._revision or is_asked
        rest = max(_rest(self._seconds), 1.0) if has_work else _RULES_SECONDS
        is_put_off = not is_asked and site.throttle.only_resting_grew(site.db, self._revision)
        if decisions == self._decisions and (is_put_off or begun - self._reviewed < rest):
            return
        bring_up_to_date(site.db, site.window)
        advice = ledger.suggestions(site.db), results(site.db), site.moods.renew(site.db)
        if advice != self._advice:
            self._advice = advice
            site.reviews += 1
        self._prepare()
        self._revision, self._decisions, self._others = revision, decisions, others
        self._reviewed = time.monotonic()
        self._seconds = self._reviewed - begun

    def _prepare(self) -> None:
        """Pages would do these on their first visit, and keep the user waiting."""
        site = self._site
        refresh(site.db, site.settings)
        refresh_trails(site.db, since=site.window.since)
        update_index(site.db)
        if self._revision < 0 and (project := foremost_project(site.db)):
            site.audits.wanted.add(project)
        site.reviews += site.audits.catch_up(site.db, site.window)


def _rest(seconds: float) -> float:
    return min(_REST * seconds, _MOST_REST_SECONDS)


@contextmanager
def following(site: Site) -> Iterator[None]:
    """Run the jobs. A write that the end of the process cuts short is rolled back."""
    reader = keep_doing(site, "logs", LogFollower(site))
    keep_doing(site, "advice", Reviewer(site))
    keep_doing(site, "traces", traces := TraceFollower(site), traces.pause)
    try:
        yield
    finally:
        site.stopping.set()
        # A long read has worker processes to dismiss.
        reader.join(_PARTING_SECONDS)


def keep_doing(
    site: Site,
    name: str,
    job: Callable[[], object],
    pause: Callable[[], float] = lambda: TICK_SECONDS,
) -> threading.Thread:
    def repeat() -> None:
        while not site.stopping.is_set():
            problem = _attempted(job)
            if problem not in ("", site.problems[name]) and not site.stopping.is_set():
                logging.warning("%s", problem)
            site.problems[name] = problem
            site.stopping.wait(_UNWATCHED_SECONDS if problem else pause())

    def run() -> None:
        try:
            repeat()
        finally:
            # The page must not go on saying Live once a job has crashed.
            site.problems[name] = f"Stopped following the {name}. Restart counsel serve."

    site.problems[name] = ""
    (thread := threading.Thread(target=run, name=name, daemon=True)).start()
    return thread


def _attempted(job: Callable[[], object]) -> str:
    """What went wrong, if it is something that may pass, such as a full disk."""
    try:
        job()
    except sqlite3.DatabaseError as error:
        return explained(error).message
    except (CounselError, OSError) as error:
        return redact(str(error))
    return ""
