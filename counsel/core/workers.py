"""Spreading CPU-bound work over processes."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_MOST_WORKERS = 8


def map_in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], spare: int = 2
) -> Iterator[Result]:
    """Like `map`. Memory holds a task for each worker, and `spare` more to keep them busy."""
    rest = iter(tasks)
    first = list(islice(rest, min(os.cpu_count() or 1, _MOST_WORKERS)))
    workers, tasks = len(first), chain(first, rest)
    if workers < 2:
        yield from map(work, tasks)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forking skips the imports, but is only safe on Linux and with no other thread running.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(workers, get_context("fork" if can_fork else "spawn"), _start)
    waiting: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) >= workers + spare:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # Going through what a fork inherited would copy its pages.
    gc.set_threshold(200_000)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker that outlived a killed parent would keep its locks."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
