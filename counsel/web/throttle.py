"""Long sessions' events show at once, while their figures wait to take in several at a time.

Figures, recaps and advice are worked out from the whole of a session. Doing that for every new
line would make each line cost as much as the session.
"""

import threading
from time import monotonic
from typing import NamedTuple

from counsel.store import browsing, changes
from counsel.store.connection import Store
from counsel.store.record import current_revision

LONG_SESSION = 1000  # events
EVENTS_A_SECOND = 350  # A session rests for a second for each so many events that it has,
MOST_SECONDS = 60.0  # but no longer than this,
_BULK = 0.05  # and not at all when it gains this share at once, as when its log is first read.
_MOST_SESSIONS = 100


class Rest(NamedTuple):
    after: int  # the store's revision when it began
    until: float


class Throttle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._revision = self._event = 0
        self._rests: dict[str, Rest] = {}

    def resting(self, db: Store) -> tuple[int, dict[str, int]]:
        """The store's revision, and for each resting session the one after which growth waits."""
        with self._lock:
            now = monotonic()
            self._rests = {name: rest for name, rest in self._rests.items() if rest.until > now}
            if (revision := current_revision(db)) != self._revision:
                event = changes.last_event(db)
                for name in changes.grown_since(db, self._revision, _MOST_SESSIONS):
                    self._note(db, name, now)
                self._revision, self._event = revision, event
            return revision, {name: rest.after for name, rest in self._rests.items()}

    def only_resting_grew(self, db: Store, since: int) -> bool:
        resting, grown = self.resting(db)[1], changes.grown_since(db, since, _MOST_SESSIONS)
        return bool(grown) and all(name in resting and resting[name] <= since for name in grown)

    def _note(self, db: Store, name: str, now: float) -> None:
        size = browsing.event_count(db, name)
        if size < LONG_SESSION or browsing.event_count(db, name, self._event) > _BULK * size:
            self._rests.pop(name, None)
        else:
            seconds = min(size / EVENTS_A_SECOND, MOST_SECONDS)
            self._rests.setdefault(name, Rest(self._revision, now + seconds))
