"""The status line: `python -I -S statusline.py FOLDER`, with Claude Code's payload on stdin.

It runs after every reply, so it imports no third-party package and reads no log.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from counsel.core import clock, limit_log
from counsel.store.glance import pending_count


def status_line(folder: str, given: bytes) -> str:
    """It holds no text from the payload, and leaves out whatever is not known."""
    try:
        payload = json.loads(given)
    except (ValueError, RecursionError):
        payload = None
    now, parts = clock.now(), []
    session, cwd = _field(payload, "session_id"), _field(payload, "cwd")
    if (context := _percent(_field(payload, "context_window", "used_percentage"))) is not None:
        parts.append(f"context {context:.0f}%")
    if limits := _limits(payload, now):
        progress = _field(payload, "cost", "total_api_duration_ms")
        try:  # noqa: SIM105  (contextlib takes a millisecond to import)
            limit_log.note(folder, limits, session, progress)
        except OSError:  # The line is worth showing even on a full disk.
            pass
        _, minutes, used, resets = max(limits, key=lambda row: (row[2], row[3]))
        form = "%H:%M" if resets - now < clock.DAY else "%a %H:%M"
        when = time.strftime(form, time.localtime(resets // 1000))
        parts.append(f"{limit_log.window_name(minutes)} limit {int(used)}%, resets {when}")
    here = cwd if isinstance(cwd, str) and "\0" not in cwd else "."
    pending = pending_count(folder, str(session), here, now)
    return " | ".join([*parts, f"counsel: {pending} pending"] if pending or not parts else parts)


def _limits(payload: object, now: int) -> list[limit_log.Row]:
    rows = []
    for name, minutes in limit_log.WINDOWS.items():
        used = _percent(_field(payload, "rate_limits", name, "used_percentage"))
        stamp = _field(payload, "rate_limits", name, "resets_at")
        resets = clock.parse(stamp) if isinstance(stamp, str | int | float) else None
        if used is not None and resets and resets > now:
            rows.append((now, minutes, used, resets))
    return rows


def _field(node: object, *names: str) -> object:
    for name in names:
        node = node.get(name) if isinstance(node, dict) else None
    return node


def _percent(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value <= 1000 else None


if __name__ == "__main__":
    print(status_line(sys.argv[1], sys.stdin.buffer.read()))
