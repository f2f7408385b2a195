"""A progress bar, for work that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from counsel.cli.output import console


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
