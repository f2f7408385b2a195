"""Tallying sessions."""

from collections.abc import Iterable
from itertools import starmap
from operator import itemgetter

from counsel.core.events import Request, Session
from counsel.core.tables import Table
from counsel.store import derived, judging, record, rollups
from counsel.store.batches import work_through
from counsel.store.connection import Store
from counsel.store.rollups import ALL, Cell, Rollup
from counsel.store.stamps import Stamp
from counsel.usage.activity import packed, seconds_in, unpacked
from counsel.usage.anomalies import spending
from counsel.usage.model_sizes import cheaper_than
from counsel.usage.price_list import PriceList
from counsel.usage.prices import Rates, cost_of
from counsel.usage.tallies import Places, share_whole_session, tallied
from counsel.usage.titles import opening_of

_SOLD_AS = itemgetter(*map(Request.__match_args__.index, ("model", "tier")))
_Requests = tuple[Table, dict[tuple[str, str], Rates]]  # with the rates of each model and tier
_Tallied = tuple[dict[Cell, Rollup], int]  # with the seconds of activity


def tally_sessions(db: Store, sessions: Iterable[str], prices: PriceList, basis: Stamp) -> None:
    def read(session: Session) -> tuple[Table, _Requests]:
        requests = record.request_rows(db, session.id)
        sold = list(set(map(_SOLD_AS, requests)))
        sold += [(cheaper, tier) for model, tier in sold if (cheaper := cheaper_than(model))]
        rates = {each: prices.rates(*each) for each in sold}
        return rollups.bare_rows(db, session.id), (requests, rates)

    def keep(session: Session, found: _Tallied) -> None:
        # Another process may have done it meanwhile, or begun again with other prices.
        if basis.holds(db) and derived.is_due(db, rollups.NAME, session):
            cells, seconds = found
            _, topic = judging.written_recap(db, session.id) or ("", "")
            share_whole_session(cells, topic.strip().lower())
            title = session.title or opening_of(rollups.first_words(db, session.id))
            rollups.replace_session(db, session, title, cells, seconds)
            derived.mark_fresh(db, rollups.NAME, session)

    work_through(db, sessions, read, _tally, keep)


def _tally(session: Session, rows: Table, sold: _Requests) -> _Tallied:
    events, requests, rates = rollups.bare_events(rows), list(starmap(Request, sold[0])), sold[1]

    def price(request: Request) -> int | None:
        return cost_of(request, rates[request.model, request.tier])

    cells = tallied(events, requests, price, session.started)
    for odd in spending(events, requests, price):
        tally = Rollup(nanos=odd.saving_nanos, calls=odd.calls, failures=odd.failures)
        cells[odd.detector, odd.subject, *Places(requests).of(odd.event)] = tally
    spans = " ".join(tally.spans for cell, tally in cells.items() if cell[0] == ALL and tally.spans)
    return cells, seconds_in(spans)


def add_up(db: Store) -> None:
    rollups.add_up(db, lambda spans: packed(unpacked(spans)))
