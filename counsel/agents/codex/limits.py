"""The share of the plan that Codex logs with each count of tokens."""

import msgspec

from counsel.agents.reader import Reader
from counsel.core import clock


class _Window(msgspec.Struct):
    used_percent: float
    window_minutes: int
    resets_at: float | str | None = None
    resets_in_seconds: float | None = None  # in older clients


class _Limits(msgspec.Struct):
    limit_id: str | None = None
    limit_name: str | None = None
    primary: _Window | None = None
    secondary: _Window | None = None


_decode = msgspec.json.Decoder(_Limits).decode


def note_limits(reader: Reader, raw: msgspec.Raw) -> None:
    try:
        limits = _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return
    name = "" if limits.limit_id in (None, "codex") else limits.limit_name or limits.limit_id or ""
    for window in filter(None, (limits.primary, limits.secondary)):
        resets = clock.parse(window.resets_at)
        if resets is None and window.resets_in_seconds is not None:
            resets = clock.parse(reader.state.at + window.resets_in_seconds * 1000)
        # Older clients say 299 for five hours.
        minutes = window.window_minutes + (window.window_minutes % 60 == 59)
        reader.limit(name, minutes, window.used_percent, resets)
