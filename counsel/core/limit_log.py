"""The shares of a plan that Claude Code gave the status line. Its transcripts lack them."""

import os
from zlib import crc32

FILE = "limits.log"
_SEEN = "limits.seen"  # digests of each recent session's window, and of what it last gave
_MOST_SEEN = 200
WINDOWS = {"five_hour": 300, "seven_day": 10_080}  # in minutes
Row = tuple[int, int, float, int]  # when, the window's minutes, the percentage, when it resets


def window_name(minutes: int) -> str:
    if minutes % 1440 == 0:
        return {1: "daily", 7: "weekly"}.get(minutes // 1440, f"{minutes // 1440}-day")
    return f"{minutes // 60}-hour" if minutes % 60 == 0 else f"{minutes}-minute"


def latest(folder: str, most_bytes: int) -> list[Row]:
    try:
        with open(os.path.join(folder, FILE), "rb") as file:
            if file.seek(max(0, os.fstat(file.fileno()).st_size - most_bytes)):
                file.readline()
            lines = file.readlines()
    except FileNotFoundError:
        return []
    rows = []
    for line in lines:
        try:
            at, minutes, tenths, resets = map(int, line.split())
        except ValueError:  # A full disk can cut a line short.
            continue
        rows.append((at, minutes, tenths / 10, resets))
    return rows


def note(folder: str, rows: list[Row], session: object, progress: object) -> None:
    """Log what is news. `progress` changes whenever the session gets a reply.

    An idle session repeats an old figure, and the vendor can lower one without a reset. So a
    session that has moved on is believed, and one that is seen for the first time only if higher.
    """
    seen = _seen(folder)
    before = dict(seen)
    known = {(minutes, resets): used for _, minutes, used, resets in latest(folder, 16_000)}
    lines = []
    for at, minutes, used, resets in rows:
        name, state = _digest((session, minutes)), _digest((progress, used, resets))
        if seen.get(name) == state:
            continue
        is_known = seen.pop(name, None) is not None and session is not None
        seen[name] = state
        last, tenths = round(known.get((minutes, resets), -1) * 10), round(used * 10)
        if tenths > last or (is_known and tenths < last):
            lines.append(f"{at} {minutes} {tenths} {resets}\n")
    if seen == before:
        return
    os.makedirs(folder, 0o700, exist_ok=True)
    with open(os.path.join(folder, FILE), "a", encoding="ascii") as file:
        file.write("".join(lines))
    with open(os.path.join(folder, _SEEN), "wb") as marks:
        marks.write(b"".join(b"%s %s\n" % pair for pair in [*seen.items()][-_MOST_SEEN:]))


def _seen(folder: str) -> dict[bytes, bytes]:
    """A line that another session is still writing is left out, which only delays its news."""
    try:
        with open(os.path.join(folder, _SEEN), "rb") as file:
            return {line[:8]: line[9:17] for line in file if len(line) == 18}
    except FileNotFoundError:
        return {}


def _digest(value: object) -> bytes:
    return b"%08x" % crc32(ascii(value).encode())
