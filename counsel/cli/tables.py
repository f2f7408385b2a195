"""Aligned columns for the views. Importing rich would take longer than the views do."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import click

from counsel.core import clock
from counsel.core.days import span
from counsel.core.paths import shown
from counsel.core.text import inert
from counsel.core.wrapping import UNLIMITED, clipped, screen_width, width_of, wrapped
from counsel.store.filters import Filters

_GAP = "  "
_NARROWEST, _COMFORTABLE = 16, 26
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Column(NamedTuple):
    head: str
    right: bool = False
    color: str = ""
    shrinks: bool = False  # its text may be cut to fit the terminal
    keeps_end: bool = False
    overflows: bool = False  # a last column that shrinks runs on, instead of being cut
    spare: int = 0  # on a narrow terminal, the highest goes first


def terminal_width() -> int:
    """Text on its way to a file or a program is given room."""
    return 160 if (width := screen_width()) == UNLIMITED else width


def painted(text: str, color: str = "") -> str:
    """Inert text in a colour, or "bold" or "dim"."""
    text = inert(text)
    if not (color and text.strip()) or os.environ.get("NO_COLOR"):
        return text
    style: dict[str, Any] = {color: True} if color in ("bold", "dim") else {"fg": color}
    return click.style(text, **style)


def line(text: str = "", color: str = "") -> None:
    """Never wrapped, so a command stays whole. A sentence goes to `paragraph`."""
    click.echo(painted(text, color))


def days_line(filters: Filters) -> None:
    """Say which days the filters let through, if not all."""
    if days := span(filters.since, filters.until):
        line(f"Days: {days}", "dim")


def paragraph(text: str, label: str = "", *, color: str = "", label_color: str = "dim") -> None:
    """Wrapped between words, under its label."""
    room = max(_NARROWEST, min(terminal_width(), 100) - len(label))
    for place, each in enumerate(wrapped(inert(text), room)):
        start = " " * len(label) if place else painted(label, label_color)
        click.echo(start + painted(each, color))


def table(
    columns: Sequence[Column],
    rows: Iterable[Sequence[str]],
    *,
    total: bool = False,
    indent: int = 0,
) -> None:
    """With `total`, the last row is bold."""
    titles = [column.head for column in columns]
    cells = [titles] if any(titles) else []
    heads = len(cells)
    cells += [[" ".join(inert(cell).split()) for cell in row] for row in rows]
    widths = _fitted(columns, cells, terminal_width() - indent)
    lines = []
    for place, row in enumerate(cells):
        whole = "dim" if place < heads else "bold" if total and place == len(cells) - 1 else ""
        parts = (
            _padded(row[i], width, columns[i], whole or columns[i].color)
            for i, width in widths.items()
        )
        lines.append((" " * indent + _GAP.join(parts)).rstrip())
    click.echo("\n".join(lines))


def _fitted(columns: Sequence[Column], cells: list[list[str]], room: int) -> dict[int, int]:
    """The width of each column that is shown."""
    widths = {i: max((width_of(row[i]) for row in cells), default=0) for i in range(len(columns))}
    widths = {i: width for i, width in widths.items() if width}

    def excess(shrunk_to: int = sys.maxsize) -> int:
        sizes = (min(w, shrunk_to) if columns[i].shrinks else w for i, w in widths.items())
        return sum(size + len(_GAP) for size in sizes) - len(_GAP) - room

    for i in sorted(widths, key=lambda i: -columns[i].spare):
        if columns[i].spare and excess(_COMFORTABLE) > 0:
            del widths[i]
    limit = room
    while limit > _NARROWEST and excess(limit) > 0:
        limit -= 1
    return {i: min(w, limit) if columns[i].shrinks else w for i, w in widths.items()}


def _padded(text: str, width: int, column: Column, color: str) -> str:
    if width_of(text) > width and not column.overflows:
        step = -1 if column.keeps_end else 1
        text = clipped(text[::step], width)[::step]
    padding = " " * (width - width_of(text))
    return padding + painted(text, color) if column.right else painted(text, color) + padding


def bar(value: float, largest: float, width: int = 12) -> str:
    if value <= 0:
        return ""
    whole, part = divmod(max(1, round(value / largest * width * 8)), 8)
    return "█" * whole + _EIGHTHS[part].strip()


def resume_lines(resume: str) -> list[str]:
    """`cd FOLDER && COMMAND` on two lines if it is too wide for one. Pasted, it runs the same."""
    if len(resume) + 10 <= screen_width() or " && " not in resume:
        return [resume]
    move, _, start = resume.rpartition(" && ")
    # A folder in quotes is left as it is, since the shell would not expand a ~ there.
    return [f"cd {shown(move.removeprefix('cd '))} &&", start]


def local(stamp: str) -> str:
    """A result's time, on the user's wall clock."""
    return clock.minute(clock.parse(stamp) or 0)
