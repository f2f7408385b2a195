"""The shares of a plan that Claude Code gave the status line. Its transcripts lack them."""

import os

FILE = "limits.log"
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


def note(folder: str, rows: list[Row]) -> None:
    """An idle session repeats an old figure, so only a higher one is news."""
    known = latest(folder, 16_000)
    lines = [
        f"{at} {minutes} {round(used * 10)} {resets}\n"
        for at, minutes, used, resets in rows
        if not any((k[1], k[3]) == (minutes, resets) and k[2] >= round(used, 1) for k in known)
    ]
    if lines:
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(os.path.join(folder, FILE), "a", encoding="ascii") as file:
            file.write("".join(lines))
