"""Opening the store for a command, with the logs read first."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from counsel.capture.sync import Synced, enforce_exclusions, sync
from counsel.cli.output import console, warn
from counsel.core.paths import shown
from counsel.core.settings import Settings, load_settings
from counsel.store import record
from counsel.store.connection import Store, open_store

# Work on what has been stored so far, done while the workers read on.
Meanwhile = Callable[[Store], None]
_WORTH_A_BAR = 50_000_000


def synced_store(meanwhile: Meanwhile | None = None) -> tuple[Store, Settings]:
    settings, db = load_settings(), open_store()
    sync_aloud(db, settings, meanwhile)
    return db, settings


def private_store(*, is_hurried: bool = False) -> tuple[Store, Settings]:
    """Cleared of what is excluded, for a command that has no use for the agents' logs."""
    settings, db = load_settings(), open_store()
    if is_hurried and not settings.exclude:  # With nothing to clear, it need wait for no writer.
        return db, settings
    synced = enforce_exclusions(db, settings)
    for problem in synced.problems + synced.notices:
        warn(problem)
    return db, settings


def sync_aloud(db: Store, settings: Settings, meanwhile: Meanwhile | None = None) -> Synced:
    with progress_bar("Reading logs", least=_WORTH_A_BAR) as advance:

        def stored(done: int, total: int) -> None:
            if meanwhile and done < total:
                meanwhile(db)
            advance(done, total)

        synced = sync(db, settings, stored)
    for problem in synced.problems + synced.notices:
        warn(problem)
    if not synced.logs and record.is_empty(db):
        places = "".join(f"\n  {shown(folder.path)}" for folder in synced.folders)
        warn(f"No agent logs found. Looked in:{places}")
    return synced


@contextmanager
def progress_bar(label: str, least: int = 0) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). The bar shows on a terminal, from `least` up."""
    with ExitStack() as stack:

        @cache
        def start() -> Callable[[int, int], None]:
            from rich.progress import Progress

            # With no refresh thread, workers can still be forked.
            bar = Progress(console=console(stderr=True), transient=True, auto_refresh=False)
            task = stack.enter_context(bar).add_task(label)
            return lambda done, total: bar.update(task, completed=done, total=total, refresh=True)

        def advance(done: int, total: int) -> None:
            if total >= least and sys.stderr.isatty():
                start()(done, total)

        yield advance
