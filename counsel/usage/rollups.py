"""Tallying one session."""

from counsel.core.events import Session
from counsel.store import derived, judging, record, rollups
from counsel.store.connection import Store
from counsel.store.rollups import ALL, Tally
from counsel.usage.activity import packed, seconds_in, unpacked
from counsel.usage.oddities import spending
from counsel.usage.prices import Pricer
from counsel.usage.tallies import Places, tallied
from counsel.usage.titles import opening_of


def tally_session(db: Store, listed: Session, price: Pricer) -> None:
    # It may have grown, or been pruned, since it was listed.
    if (session := record.session(db, listed.id)) is None:
        return
    events, requests = rollups.bare_events(db, session.id), record.requests_of(db, session.id)
    _, topic = judging.written_recap(db, session.id) or ("", "")
    cells = tallied(events, requests, price, session.started, topic.strip().lower())
    for odd in spending(events, requests, price):
        tally = Tally(nanos=odd.saving_nanos, calls=odd.calls, failures=odd.failures)
        cells[odd.detector, odd.subject, *Places(requests).of(odd.event)] = tally
    spans = " ".join(tally.spans for cell, tally in cells.items() if cell[0] == ALL and tally.spans)
    title = session.title or opening_of(rollups.first_words(db, session.id))
    rollups.replace_session(db, session, title, cells, seconds_in(spans))
    derived.mark_fresh(db, rollups.NAME, session)


def add_up(db: Store) -> None:
    rollups.add_up(db, lambda spans: packed(unpacked(spans)))
