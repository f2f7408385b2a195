"""Working out sessions' stories, and storing them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import starmap

import msgspec

from counsel.core.events import TERMINAL, Event, Request, Session
from counsel.core.tables import Table
from counsel.detect.signals import interleaved
from counsel.sessions.recaps import recap_of, story_of
from counsel.store import record, rollups
from counsel.store.batches import work_through
from counsel.store.connection import Store
from counsel.store.rollups import Cell, Rollup
from counsel.usage.tallies import Places


def tell_sessions(db: Store, sessions: Iterable[str]) -> None:
    work_through(
        db,
        sessions,
        lambda session: (record.event_rows(db, session.id), record.request_rows(db, session.id)),
        _told,
        lambda session, told: rollups.add_trail(db, session.id, *told),
    )


def _told(session: Session, rows: Table, requests: Table) -> tuple[str, bytes, dict[Cell, Rollup]]:
    events = interleaved(list(starmap(Event, rows)))
    story = story_of(session, events, is_agent=session.agent != TERMINAL)
    cells: dict[Cell, Rollup] = defaultdict(Rollup)
    if story.friction:
        places, by_id = Places(list(starmap(Request, requests))), {e.id: e for e in events}
        for friction in story.friction:
            cells["friction", friction.detector, *places.of(by_id[friction.event])].uses += 1
    return recap_of(events, story), msgspec.json.encode(story), cells
