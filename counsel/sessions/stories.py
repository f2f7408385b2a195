"""Working out one session's story, and storing it."""

from collections import defaultdict

import msgspec

from counsel.core.events import TERMINAL
from counsel.detect.signals import interleaved
from counsel.sessions.recaps import recap_of, story_of
from counsel.store import record, rollups
from counsel.store.connection import Store
from counsel.store.rollups import Cell, Tally
from counsel.usage.tallies import Places


def tell_session(db: Store, session_id: str) -> None:
    if (session := record.session(db, session_id)) is None:
        return
    events = interleaved(record.events_of(db, session_id))
    story = story_of(session, events, is_agent=session.agent != TERMINAL)
    cells: dict[Cell, Tally] = defaultdict(Tally)
    if story.friction:
        places, by_id = Places(record.requests_of(db, session_id)), {e.id: e for e in events}
        for friction in story.friction:
            cells["friction", friction.detector, *places.of(by_id[friction.event])].uses += 1
    body = msgspec.json.encode(story)
    rollups.add_trail(db, session_id, recap_of(events, story), body, cells)
