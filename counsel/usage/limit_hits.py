"""When a plan's limit stopped the work, from what the clients said at the time."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from counsel.core import clock
from counsel.core.events import LimitReading
from counsel.core.patterns import regex

_REACHED = regex(
    r"You.ve (?:hit|reached) your [\w -]{0,30}limit|You.re out of extra usage"
    r"|(?:Claude (?:AI )?usage|[\w -]{0,20}(?:hour|weekly|session)) limit reached",
    re.IGNORECASE,
)
_EPOCH = regex(r"\|(\d{10})\b")
_RESETS = regex(
    r"resets (?:at )?(?:([A-Z][a-z]{2}) (\d\d?)(?:,| at)? )?(\d\d?)(?::(\d\d))?([ap])m"
    r" \(([\w/+-]{1,60})\)"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_NEAR = 2 * clock.MINUTE


@dataclass
class Stoppage:
    agent: str
    at: int
    minutes: int | None  # of the window, where the client named it
    resets: int | None


def hits_in(
    errors: Iterable[tuple[str, int, str]], readings: Sequence[LimitReading]
) -> list[Stoppage]:
    """The oldest first. Every retry until the reset belongs to one hit."""
    found = [Stoppage(r.agent, r.at, r.minutes, r.resets) for r in readings if r.used >= 100]
    found += [
        Stoppage(agent, at, _minutes(text), _reset(text, at))
        for agent, at, text in errors
        if _REACHED.match(text)
    ]
    hits: list[Stoppage] = []
    for hit in sorted(found, key=lambda hit: hit.at):
        if same := next((earlier for earlier in hits[-8:] if _is_same(earlier, hit)), None):
            same.minutes, same.resets = same.minutes or hit.minutes, same.resets or hit.resets
        else:
            hits.append(hit)
    return hits


def _is_same(earlier: Stoppage, later: Stoppage) -> bool:
    if earlier.agent != later.agent:
        return False
    if earlier.resets and later.resets:
        return abs(earlier.resets - later.resets) <= _NEAR
    return later.at < (earlier.resets or earlier.at + 5 * clock.HOUR)


def _minutes(text: str) -> int | None:
    said = text[:60].lower()
    return 10_080 if "weekly" in said else 300 if re.search("5-hour|session", said) else None


def _reset(text: str, at: int) -> int | None:
    if epoch := _EPOCH.search(text):
        return clock.parse(epoch[1])
    if not (found := _RESETS.search(text)):
        return None
    month, day, hour, minute, half, zone = found.groups()
    try:
        then = datetime.fromtimestamp(at // 1000, ZoneInfo(zone))
        hours = int(hour) % 12 + (12 if half == "p" else 0)
        reset = then.replace(hour=hours, minute=int(minute or 0), second=0)
        if month:
            number = _MONTHS.index(month) // 3 + 1
            reset = reset.replace(then.year + (number < then.month), number, int(day))
        elif reset < then - timedelta(milliseconds=_NEAR):
            reset += timedelta(days=1)
    except (KeyError, ValueError, OSError):  # no such zone, or no such day
        return None
    return int(reset.timestamp() * 1000)
