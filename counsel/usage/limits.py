"""Plan limits: the vendor's own figures, and counsel's estimates under names that say so."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from counsel.agents.registry import CLIENTS
from counsel.capture.logs import account_name
from counsel.core import clock, limit_log
from counsel.core.events import LimitReading, Request
from counsel.core.settings import Settings
from counsel.store import limits as stored
from counsel.store import search
from counsel.store.connection import Store
from counsel.usage.limit_hits import hits_in
from counsel.usage.price_list import PriceList

AGENTS_WITH_PLANS = [name for name, client in CLIENTS.items() if client.plan_models]
_LOG_BYTES = 2_000_000
_LEAST_ELAPSED = 0.1  # of a window, before its pace means anything
_MOST_SHARES = 10


@dataclass
class Share:
    key: str  # a project, or a session's id
    project: str
    estimated_share: float  # of what is on record in the window, from 0 to 1


@dataclass
class LimitWindow:
    agent: str
    name: str  # such as "5-hour"
    minutes: int
    since: str  # when it began; with no figure, one window's length ago
    requests: int
    projects: list[Share]
    sessions: list[Share]
    # The vendor's. All are None when it has given no figure for the present window.
    used_percent: float | None = None
    reported_at: str | None = None
    resets_at: str | None = None
    requests_since_report: int = 0
    # If the window's average pace holds.
    estimated_percent_at_reset: int | None = None
    estimated_full_at: str | None = None


@dataclass
class LimitHit:
    agent: str
    at: str
    name: str | None
    resets_at: str | None


@dataclass
class Limits:
    windows: list[LimitWindow]
    hits: list[LimitHit]  # the latest first
    days: int  # in which hits were looked for


@dataclass(slots=True)
class _Use:
    """A session's requests to one model, from `at` until the next moment that matters."""

    session: str
    model: str
    at: int
    requests: int = 0
    cost: int = 0
    priced: int = 0  # tokens
    unpriced: int = 0


def limits(
    db: Store,
    settings: Settings,
    *,
    days: int = 30,
    agent: str | None = None,
    user: str | None = None,
) -> Limits:
    """For one person's plans; by default, the account's own."""
    now = clock.now()
    user, since = user or account_name(), clock.last_days(days).since
    readings = _readings(db, user, since)
    prices = PriceList(db, settings.prices)
    windows = [
        window
        for name in AGENTS_WITH_PLANS
        if agent in (None, name)
        for window in _windows(db, prices, name, user, readings)
    ]
    hits = [
        LimitHit(
            hit.agent,
            clock.iso(hit.at),
            limit_log.window_name(hit.minutes) if hit.minutes else None,
            clock.iso(hit.resets) if hit.resets else None,
        )
        for hit in hits_in(stored.api_errors(db, user, since, now), readings)
        if hit.at >= since and agent in (None, hit.agent)
    ]
    return Limits(windows, hits[::-1], days)


def fullest_window(db: Store) -> LimitReading | None:
    """The vendor's figure for the account's open window that is nearest its limit."""
    now = clock.now()
    readings = _readings(db, account_name(), now)
    current = {(r.agent, r.name, r.minutes): r for r in readings if r.resets > now}
    return max(map(current.__getitem__, sorted(current)), key=lambda r: r.used, default=None)


def window_label(name: str, minutes: int) -> str:
    return f"{limit_log.window_name(minutes)} {name}".strip()


def _readings(db: Store, user: str, since: int) -> list[LimitReading]:
    """The oldest first."""
    now, me = clock.now(), account_name()
    readings = stored.readings(db, user, min(since, now - 31 * clock.DAY), now)
    if user == me:
        rows = limit_log.latest(str(db.folder), _LOG_BYTES)
        readings += [
            LimitReading(agent, me, "", minutes, at, used, resets)
            for agent, client in CLIENTS.items()
            if client.has_status_line
            for at, minutes, used, resets in rows
            if at <= now
        ]
    return sorted(readings, key=lambda reading: reading.at)


def _windows(
    db: Store, prices: PriceList, agent: str, user: str, readings: list[LimitReading]
) -> Iterator[LimitWindow]:
    now = clock.now()
    own = [reading for reading in readings if reading.agent == agent]
    current = {(r.name, r.minutes): r for r in own if r.resets > now}
    # A log gives all of a plan's windows at once, and not every plan has both.
    logged = [] if CLIENTS[agent].has_status_line else own
    latest = [r.minutes for r in logged if r.at == own[-1].at and not r.name]
    kinds = sorted({*current, *(("", m) for m in latest or limit_log.WINDOWS.values())})
    starts = {
        kind: (current[kind].resets if kind in current else now) - kind[1] * clock.MINUTE
        for kind in kinds
    }
    moments = sorted({*starts.values(), *(r.at + clock.MINUTE + 1 for r in current.values())})
    requests = stored.requests(db, user, agent, min(starts.values()), now)
    uses = [
        use
        for use in _uses(requests, prices, moments)
        if any(word in use.model.lower() for word in CLIENTS[agent].plan_models)
    ]
    for (name, minutes), start in starts.items() if uses or current else ():
        inside = [use for use in uses if use.at >= start and name.lower() in use.model.lower()]
        made = sum(use.requests for use in inside)
        label = window_label(name, minutes)
        window = LimitWindow(agent, label, minutes, clock.iso(start), made, *_shares(db, inside))
        if reading := current.get((name, minutes)):
            late = sum(use.requests for use in inside if use.at > reading.at + clock.MINUTE)
            _add_figures(window, reading, start, late)
        yield window


def _uses(requests: Iterable[Request], prices: PriceList, moments: list[int]) -> Iterable[_Use]:
    uses: dict[tuple[str, str, int], _Use] = {}
    for request in requests:
        key = request.session, request.model, moments[bisect_right(moments, request.at) - 1]
        use = uses.get(key) or uses.setdefault(key, _Use(*key))
        use.requests += 1
        tokens = request.input + request.output + request.cache_read + request.cache_write
        if cost := prices.cost(request):
            use.cost += cost
            use.priced += tokens
        else:
            use.unpriced += tokens
    return uses.values()


def _add_figures(window: LimitWindow, reading: LimitReading, start: int, late: int) -> None:
    window.used_percent, window.requests_since_report = reading.used, late
    window.reported_at, window.resets_at = clock.iso(reading.at), clock.iso(reading.resets)
    # With no request since, the figure still holds now.
    elapsed, length = (reading.at if late else clock.now()) - start, reading.resets - start
    if 0 < reading.used < 100 and elapsed >= _LEAST_ELAPSED * length:
        window.estimated_percent_at_reset = round(reading.used * length / elapsed)
        if (full := start + int(elapsed * 100 / reading.used)) < reading.resets:
            window.estimated_full_at = clock.iso(max(full, clock.now()))


def _shares(db: Store, uses: list[_Use]) -> tuple[list[Share], list[Share]]:
    """By API cost, since no vendor says how it weighs tokens. An unpriced one costs the average."""
    priced = sum(use.priced for use in uses)
    average = sum(use.cost for use in uses) / priced if priced else 1
    by_session: Counter[str] = Counter()
    for use in uses:
        by_session[use.session] += use.cost + round(use.unpriced * average)
    sessions, total = search.sessions_by_id(db, by_session), by_session.total() or 1
    by_project: Counter[str] = Counter()
    for name, weight in by_session.items():
        by_project[sessions[name].project] += weight
    return (
        [Share(p, p, round(n / total, 3)) for p, n in by_project.most_common(_MOST_SHARES)],
        [
            Share(name, sessions[name].project, round(n / total, 3))
            for name, n in by_session.most_common(_MOST_SHARES)
        ],
    )
