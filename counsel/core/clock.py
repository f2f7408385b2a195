"""Time, as epoch milliseconds. The hook imports this."""

import os
import time
from datetime import UTC, datetime, timedelta

from counsel.core.errors import CounselError

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_YEAR_3000 = 32_503_680_000_000


def now() -> int:
    """The present, or `COUNSEL_NOW` when old logs are being replayed."""
    if not (fixed := os.environ.get("COUNSEL_NOW")):
        return int(time.time() * 1000)
    if (moment := parse(fixed.strip())) is None:
        raise CounselError(
            f"COUNSEL_NOW is not an ISO 8601 time: {fixed}", "Write it as 2027-01-31T09:00:00Z"
        )
    return moment


def horizon() -> int:
    """A later time is not a fast clock but a mistake, which would stretch every chart."""
    return max(now(), int(time.time() * 1000)) + 2 * DAY


class Window:
    def __init__(self, days: int, since: int, until: int) -> None:
        self.days, self.since, self.until = days, since, until


def last_days(days: int) -> Window:
    """The user's calendar days, of which today is the last."""
    # Only a replay has a future to hide. Otherwise a log from a fast clock still counts.
    present = now()
    until = present if os.environ.get("COUNSEL_NOW") else _YEAR_3000
    today = datetime.fromisoformat(day(present))
    first = today - timedelta(days=min(days - 1, (today - datetime(1970, 1, 3)).days))
    return Window(days, int(first.timestamp() * 1000), until)


def parse(stamp: str | float | None) -> int | None:
    """Read ISO 8601 (UTC when zoneless), epoch seconds or epoch milliseconds."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp)
        except ValueError:
            return parse(int(stamp)) if stamp.isdecimal() and len(stamp) < 16 else None
        millis = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000
    elif stamp is None:
        return None
    else:
        millis = stamp * 1000 if stamp < 1e11 else stamp
    return round(millis) if 0 <= millis < _YEAR_3000 else None


def iso(at: int) -> str:
    return datetime.fromtimestamp(at // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day(at: int) -> str:
    """The user's calendar day."""
    return datetime.fromtimestamp(at // 1000).strftime("%Y-%m-%d")


def minute(at: int) -> str:
    """The user's wall clock."""
    return datetime.fromtimestamp(at // 1000).strftime("%Y-%m-%d %H:%M")
