"""Keeping the roll-ups in step with the record. Only sessions that changed are read."""

import time

from counsel.core.settings import Settings
from counsel.core.versions import VERSION
from counsel.store import derived, rollups
from counsel.store.connection import Store
from counsel.store.record import current_revision
from counsel.store.stamps import Stamp
from counsel.usage.price_list import PriceList

_TALLIED = Stamp(rollups.NAME)  # up to which revision; a trigger drops it
# More sessions than this go to workers and are stored a few at a time, so that a first run
# neither blocks a sync nor loses its work.
AT_ONCE = 200


def refresh(db: Store, settings: Settings) -> None:
    """Bring the figures up to date. With nothing new, this reads four rows."""
    prices = PriceList(db, settings.prices)
    # All that the figures depend on besides the record: prices, and where days begin.
    basis = Stamp(
        "tallies:basis", VERSION, prices.edition, time.tzname, time.timezone, time.altzone
    )
    is_current = basis.holds(db) and _TALLIED.holds(db, current_revision(db))
    if is_current and not rollups.has_stale_totals(db):
        return
    from counsel.usage.rollups import add_up, tally_sessions

    while True:
        with db.writing():
            if not basis.holds(db):
                rollups.forget(db)
                basis.keep(db)
            waiting = [session.id for session in derived.stale_sessions(db, rollups.NAME)]
            if len(waiting) <= AT_ONCE:
                tally_sessions(db, waiting, prices, basis)
                add_up(db)
                rollups.drop_unused_cohorts(db)
                _TALLIED.keep(db, current_revision(db))
                return
            _TALLIED.drop(db)
        tally_sessions(db, waiting, prices, basis)
