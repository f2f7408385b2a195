"""Bring the store up to date with the logs, reading only what is new."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from counsel.agents.registry import AGENTS
from counsel.capture.logs import Folder, Log, find_logs, log_folders, parts_of, unreadable
from counsel.capture.naming import apply_names, unread_names
from counsel.capture.reclassifying import refresh_meanings
from counsel.core.events import key_of
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.store import clues, sources, withheld
from counsel.store.connection import Store
from counsel.store.sources import Cursor
from counsel.store.upkeep import UNSCRUBBED, is_pruned, without_pruned

if TYPE_CHECKING:
    from counsel.capture.reading import Reading
    from counsel.core.exclusion import Exclusion

Progress = Callable[[int, int], None]  # bytes done, bytes in all
Job = tuple[Log, Cursor]
_TASK_BYTES = 6 * 1024 * 1024
_WORTH_LEAVING = 20 * 1024 * 1024
_TASKS_A_COMMIT = 12
_READ_AHEAD = 7  # tasks, so that the workers go on during a commit


@dataclass
class Synced:
    folders: list[Folder] = field(default_factory=list)
    name_files: list[str] = field(default_factory=list)
    logs: int = 0
    logs_read: int = 0
    bytes_read: int = 0
    left: bool = False  # Other logs have yet to be read.
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def sync(db: Store, settings: Settings, progress: Progress | None = None) -> Synced:
    synced = Synced(log_folders(settings))
    logs = find_logs(synced.folders, synced.problems, synced.name_files)
    return sync_logs(db, settings, logs, progress, synced)


def sync_first(db: Store, settings: Settings, project: str, progress: Progress | None) -> Synced:
    """One project's logs alone, if the others would take a while. `left` says that they remain."""
    synced = Synced(log_folders(settings))
    logs = list(find_logs(synced.folders, synced.problems, synced.name_files))
    new = list(
        _changed(db, {key_of(log.path): log for log in logs}, list(settings.exclude)).values()
    )
    if sum(log.size for log in new) > _WORTH_LEAVING:
        from counsel.capture.this_project import likely_own

        own = likely_own(db, new, project)
        synced.left = sum(log.size for log in {*new} - {*own}) > _WORTH_LEAVING
        logs = own if synced.left else logs
    return sync_logs(db, settings, logs, progress, synced)


def sync_logs(
    db: Store,
    settings: Settings,
    logs: Iterable[Log],
    progress: Progress | None = None,
    synced: Synced | None = None,
    *,
    wait: bool = True,
) -> Synced:
    synced = synced or Synced()
    exclude = list(settings.exclude)
    found = {key_of(log.path): log for log in logs}
    synced.logs = len(found)
    refresh_meanings(db)
    changed = _changed(db, found, exclude) if found else {}
    if not changed and _is_settled(db, exclude) and not unread_names(db, synced.name_files):
        return synced
    from counsel.capture.housekeeping import after_reading, before_reading

    with locked(db.folder, "sync", wait=wait) as held:
        if held:
            exclusion = before_reading(db, exclude)
            # Another process may have read them while this one waited.
            changed = _changed(db, changed, exclude)
            databases = _expand(db, changed, exclude, synced.problems)
            if jobs := _jobs(db, changed):
                with db.loading():
                    _read(db, jobs, exclude, exclusion, synced, progress)
            _note_databases(db, databases, exclude)
            apply_names(db, synced.name_files, synced.problems)
            after_reading(db, exclude, synced.problems, synced.notices)
    return synced


def enforce_exclusions(db: Store, settings: Settings) -> Synced:
    """Clear the store of what the settings exclude, without reading any log."""
    if not settings.exclude and withheld.is_enforced(db, []) and not db.get(UNSCRUBBED):
        return Synced()  # So a status line never waits for a writer.
    return sync_logs(db, settings, [])


def _is_settled(db: Store, exclude: list[str]) -> bool:
    return clues.are_current(db) and withheld.is_enforced(db, exclude) and not db.get(UNSCRUBBED)


def _version(agent: str, exclude: list[str] | None = None) -> str:
    """A log that was passed over is looked at again when the exclusions change."""
    return f"{AGENTS[agent].version}{key_of(repr(exclude)) if exclude else ''}"


def _changed(db: Store, logs: dict[int, Log], exclude: list[str]) -> dict[int, Log]:
    stamps = sources.stamps(db)
    current = {agent: (_version(agent), _version(agent, exclude)) for agent in AGENTS}
    return {
        key: log
        for key, log in logs.items()
        if (stamp := stamps.get(key)) is None
        or stamp[1:] != (log.size, log.modified)
        or stamp[0] not in current[log.agent]
    }


def _expand(
    db: Store, logs: dict[int, Log], exclude: list[str], problems: list[str]
) -> dict[Log, dict[int, Log]]:
    """Replace each database with those of its sessions that have changed, and return these."""
    databases = {}
    for key in [key for key, log in logs.items() if log.is_database]:
        database = logs.pop(key)
        try:
            parts = {key_of(part.path): part for part in parts_of(database)}
        except OSError as error:
            problems.append(unreadable(database.path, error))
            continue
        databases[database] = _changed(db, parts, exclude)
        logs.update(databases[database])
    return databases


def _note_databases(db: Store, databases: dict[Log, dict[int, Log]], exclude: list[str]) -> None:
    """One whose sessions have all been read is not opened again until it changes."""
    for log, parts in databases.items():
        if not _changed(db, parts, exclude):
            version = _version(log.agent, exclude)
            with db.writing():
                sources.advance(db, Cursor(key_of(log.path), version, log.size, log.modified))


def _jobs(db: Store, logs: dict[int, Log]) -> list[Job]:
    jobs = []
    # Oldest first, so that copied history is credited to the session that it came from.
    for key, log in sorted(logs.items(), key=lambda item: (item[1].modified, item[1].path)):
        cursor, version = sources.cursor(db, key), _version(log.agent)
        jobs.append((log, cursor if cursor and cursor.version == version else Cursor(key, version)))
    return jobs


def _read(
    db: Store,
    jobs: list[Job],
    exclude: list[str],
    exclusion: "Exclusion",
    synced: Synced,
    progress: Progress | None,
) -> None:
    from counsel.capture.reading import SLICE_BYTES, read_logs
    from counsel.core.workers import map_in_order

    for agent in {log.agent for log, _ in jobs}:
        AGENTS[agent].reader_class()  # once here, and not again in each worker
    total, passed = sum(map(_unread, jobs)), 0
    synced.logs_read = len(jobs)
    while jobs:
        tasks, jobs = list(_tasks(jobs)), []
        results = map_in_order(partial(read_logs, exclusion=exclusion), tasks, _READ_AHEAD)
        done, left = zip(tasks, results, strict=True), len(tasks)
        # Each commit rewrites most of the indexes, so several tasks share one. The last are
        # small, since the workers have nothing to do meanwhile.
        while group := list(islice(done, min(_TASKS_A_COMMIT, left // 2 + 1))):
            left -= len(group)
            readings = [reading for _, some in group for reading in some]
            with db.writing():
                jobs += _keep(db, readings, exclude)
            synced.problems += [reading.problem for reading in readings if reading.problem]
            sizes = [min(_unread(job), SLICE_BYTES) for task, _ in group for job in task]
            synced.bytes_read += sum(r.size or n for r, n in zip(readings, sizes, strict=True))
            passed += sum(sizes)
            if progress:
                progress(min(passed, total), total)


def _keep(db: Store, readings: list["Reading"], exclude: list[str]) -> list[Job]:
    """Store what was read, with how far. Returns the logs that have more."""
    from counsel.capture.excluded.filtering import without_withheld
    from counsel.store.writer import write

    # A subagent's log may come before the one that shows its session to be private.
    for reading in readings:
        withheld.note(db, reading.withheld)
    unfinished = []
    for reading in readings:
        if (cursor := reading.cursor) is None:
            continue
        exposed = withheld.among(db, reading.sessions) if exclude else {}
        write(db, without_pruned(db, without_withheld(reading.rows, exposed)))
        if reading.more:
            unfinished.append((reading.log, cursor))
        # Its state would hold text that the store must not, so it is read from its start next time.
        if exposed or any(is_pruned(db, name) for name in reading.sessions):
            cursor = cursor._replace(offset=0, state=b"")
        if exposed:
            cursor = cursor._replace(version=_version(reading.log.agent, exclude))
        sources.advance(db, cursor)
    return unfinished


def _unread(job: Job) -> int:
    log, cursor = job
    return log.size - cursor.offset if log.size >= cursor.offset else log.size


def _tasks(jobs: list[Job]) -> Iterator[list[Job]]:
    task: list[Job] = []
    size = 0
    for job in jobs:
        task.append(job)
        if (size := size + _unread(job)) >= _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task
