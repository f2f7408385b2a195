"""Days and periods as a person types them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from counsel.core import clock
from counsel.core.text import count

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def today() -> date:
    return date.fromisoformat(clock.day(clock.now()))


def span(since: int | None, until: int | None = None) -> str:
    """The days that a filter lets through, or "" for all. `until` is exclusive."""
    last = clock.day(clock.now() if until is None else until - 1)
    if since is None:
        return "" if until is None else f"up to {last}"
    first = clock.day(since)
    return f"from {first}" if first > last else " to ".join(dict.fromkeys([first, last]))


def the_last(days: int) -> str:
    return f"the last {count(days, 'day')} ({span(clock.last_days(days).since)})"


def day_named(given: str) -> date | None:
    """A date, "today", "yesterday", or the last such weekday before today."""
    name = given.strip().lower()
    if name in ("today", "yesterday"):
        return today() - timedelta(days=name == "yesterday")
    for number, weekday in enumerate(_WEEKDAYS):
        if name in (weekday, weekday[:3]):
            return today() - timedelta(days=(today().weekday() - number) % 7 or 7)
    for form in ("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d"):
        with suppress(ValueError):
            return datetime.strptime(name, form).date()
    return None


def period_named(given: str) -> tuple[date, date] | None:
    """Its first and last day. It is a day, FIRST..LAST, a month, or this or last week or month."""
    name = re.sub(r"[\s_]+", "-", given.strip().lower())
    if ".." in name:
        start, _, end = (part.strip("-") for part in name.partition(".."))
        first, last = day_named(start), day_named(end) if end else today()
        return (first, last) if first and last and first <= last else None
    if name in ("this-week", "last-week"):
        monday = today() - timedelta(days=today().weekday() + (7 if name == "last-week" else 0))
        return monday, min(today(), monday + timedelta(days=6))
    months = {"this-month": today(), "last-month": today().replace(day=1) - timedelta(days=1)}
    is_month = re.fullmatch(r"2\d{3}-\d\d", name)
    if within := day_named(f"{name}-01") if is_month else months.get(name):
        following = (within.replace(day=1) + timedelta(days=32)).replace(day=1)
        return within.replace(day=1), following - timedelta(days=1)
    return (day, day) if (day := day_named(name)) else None
