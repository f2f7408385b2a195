"""All that pages show besides the record, watched for as long as a page is open.

A source is a function whose value changes when what it stands for does. A change in any of them
has open pages fetch everything again, so no page needs to know which of them it rests on.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from time import monotonic

from counsel.core import clock, limit_log
from counsel.core.errors import CounselError
from counsel.core.files import stamp_of
from counsel.core.projects import is_here
from counsel.setup import git
from counsel.setup.places import files_stamp
from counsel.store import judging, keys, ledger
from counsel.store.connection import Store

Look = Callable[[Store], object]
_LEAST_SECONDS = 0.25
_SHARE_OF_A_CORE = 0.015  # for all sources together, however many and slow they are
_ASKED_SECONDS = 150.0  # An open page asks again every minute.


def _ledger(db: Store) -> object:
    """With the files that its fixes are in, and the end of a snooze."""
    items = ledger.suggestions(db)
    states = [(hash(repr(s)), s.is_waiting, *map(stamp_of, s.fix.files)) for s in items]
    return states, ledger.decisions(db), judging.answers(db)


def _keys(db: Store) -> object:
    """A busy key would otherwise make news with every request."""
    return [key._replace(used=key.used and key.used // clock.MINUTE) for key in keys.listed(db)]


def _limits(db: Store) -> object:
    return stamp_of(db.folder / limit_log.FILE)


@dataclass
class _Source:
    look: Look
    until: float = inf
    value: object = None
    looked: float = -inf
    # Of its latest looks. Imports slow the first, and a busy machine any, so the quickest counts.
    seconds: deque[float] = field(default_factory=lambda: deque([0, 0], maxlen=4))

    def has_changed(self, db: Store) -> bool:
        before, is_first, self.looked = self.value, self.looked == -inf, monotonic()
        try:
            self.value = self.look(db)
        except (CounselError, OSError):  # A file can go in the middle of a look.
            self.value = None
        self.seconds.append(monotonic() - self.looked)
        return self.value != before and not is_first


class Sources:
    def __init__(self) -> None:
        self.changes = 0
        self._lock = threading.Lock()
        self._all: dict[object, _Source] = {f: _Source(f) for f in (_ledger, _keys, _limits)}

    def watch(self, db: Store, name: object, look: Look) -> None:
        """Call it before working out an answer that rests on this, so that no change is missed."""
        if (source := self._all.get(name)) is None:
            (source := _Source(look)).has_changed(db)
        source.look, source.until = look, monotonic() + _ASKED_SECONDS
        self._all[name] = source

    def watch_setup(self, db: Store, project: str) -> None:
        self.watch(db, ("setup", project), lambda _: files_stamp(project))

    def watch_checkout(self, db: Store, project: str) -> None:
        self.watch(db, ("git", project), lambda _: is_here(project) and git.state_of(project))

    def look(self, db: Store) -> int:
        """Look at those that are due. The number grows with each change."""
        with self._lock:
            for name, source in (every := self._all.copy()).items():
                rest = max(_LEAST_SECONDS, min(source.seconds) * len(every) / _SHARE_OF_A_CORE)
                if monotonic() > source.until:
                    del self._all[name]
                elif monotonic() > source.looked + rest:
                    self.changes += source.has_changed(db)
            return self.changes
