"""What a tool may see: the store, and one project of it unless the user said otherwise."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from counsel.advice.ledger import review_if_asked
from counsel.capture.excluded.denied import withhold_denied
from counsel.capture.projects.lookup import project_at
from counsel.capture.sync import sync
from counsel.core.days import span
from counsel.core.errors import CounselError
from counsel.core.events import TERMINAL, Event, Session
from counsel.core.settings import Settings, load_settings
from counsel.sessions.filters import filters_from
from counsel.sessions.ids import sessions_meant, short_id
from counsel.store import record
from counsel.store.connection import Store
from counsel.store.filters import Filters
from counsel.upkeep.store_opening import ready_store

Limit = Annotated[int, Field(ge=1, description="Rows to return; at most 50.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="`next_offset` of the last page.")]
EventId = Annotated[int, Field(ge=1, lt=2**63)]
Days = Annotated[int | None, Field(ge=1, le=36_500, description="Only so many days, ending today.")]
MOST_ROWS = 50
PAGE_CHARACTERS = 8000
# An agent calls tools in bursts, and walking the logs for each would be most of its wait.
_FRESH_SECONDS = 2.0


@dataclass
class Access:
    settings: Settings
    project: str | None  # None for every project
    folder: str = ""  # where the server was started, if that is what names the project
    _synced: float | None = None
    _syncing: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def store(self) -> Iterator[Store]:
        """The store, synced. Tools run on threads, so each call has its own connection."""
        with closing(ready_store()) as db:
            with self._syncing:
                # An exclusion added since the last call must hold.
                before, self.settings = self.settings, load_settings()
                is_stale = self._synced is None or time.monotonic() - self._synced > _FRESH_SECONDS
                if is_stale or self.settings != before:
                    sync(db, self.settings)
                    if self.folder:
                        self.project = project_at(db, self.folder)
                    withhold_denied(db, [self.project] if self.project else record.projects(db))
                    self._synced = time.monotonic()
                review_if_asked(db, self.settings)
            yield db

    def filters(self, db: Store, days: int | None = None, agent: str | None = None) -> Filters:
        return filters_from(db, days=days, agent=agent or None)._replace(project=self.project)

    def sees(self, session: Session | None) -> bool:
        return session is not None and self.shows(session.agent, session.project)

    def shows(self, agent: str, project: str) -> bool:
        """A terminal command whose folder could not be worked out may have run anywhere."""
        return self.project in (None, project) and (agent, project) != (TERMINAL, "")

    def session(self, db: Store, given: str) -> Session:
        """By its id or the start of it. One out of sight is treated as one that does not exist."""
        found = sessions_meant(db, given, 1000, self.sees)
        if len(found) == 1:
            return found[0]
        problem = "More than one session has" if found else "No session has"
        raise CounselError(f"{problem} that id.", "Take one from `sessions` or `search`.")

    def event(self, db: Store, number: int) -> Event:
        event = record.events_by_id(db, [number]).get(number)
        if event is None or not self.sees(record.session(db, event.session)):
            raise CounselError("No event has that id.", "Take one from `events` or `search`.")
        return event

    def named(self, db: Store, session: str, project: str) -> dict[str, str]:
        """How a row refers to a session."""
        return {"session": short_id(db, session)} | ({} if self.project else {"project": project})


def page(name: str, rows: list[Any], offset: int, more: bool) -> dict[str, Any]:
    return {name: rows} | ({"next_offset": offset + len(rows)} if more else {})


def covered(filters: Filters) -> dict[str, str]:
    """The days that an answer is about, if not all."""
    return {"days": days} if (days := span(filters.since, filters.until)) else {}


def text_page(text: str, offset: int) -> dict[str, Any]:
    end = offset + PAGE_CHARACTERS
    rest = {"next_offset": end, "characters": len(text)} if end < len(text) else {}
    return {"text": text[offset:end]} | rest
