"""How the score looks in the terminal: each fix's title, and its figures in columns below."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from counsel.advice.phrases import WIDER
from counsel.advice.results import METHOD, Result, Results
from counsel.cli.cards import labelled
from counsel.cli.output import styled
from counsel.cli.prose import Prose
from counsel.core.suggestions import Period
from counsel.core.wrapping import screen_width
from counsel.sessions.project_names import names_of

_HEADS = ("Verdict", "Before", "After", "Rate", "Saved (est.)", "Context")
_STYLES = {"adopted": "green", "lapsed": "red", "relapsed": "red", "too early": "cyan"}
_BARS = "▁▂▃▄▅▆▇█"
_GAP = 2


def scoreboard(found: Results) -> Iterator[RenderableType]:
    yield from (styled((found.summary, "bold")), "")
    yield from _table(found.rows)
    legend = (
        "Before and after count the sessions that were affected, of those that had the occasion. "
        f"│ marks the fix. Before can differ from a title's count. {WIDER} "
        "Context is what its words add to every request."
    )
    is_claimed = any(row.savings for row in found.rows)
    yield styled((f"{legend} {METHOD}" if is_claimed else legend, "dim"))


def _table(rows: Sequence[Result]) -> Iterator[RenderableType]:
    """On a screen that is too narrow for the columns, each figure has a line."""
    cells = [_cells(row) for row in rows]
    heads = [styled((head, "dim")) for head in _HEADS]
    widths = [max(cell.cell_len for cell in column) for column in zip(heads, *cells, strict=True)]
    margin = max(len(f"#{row.item.id} ") for row in rows)
    is_wide = margin + sum(widths) + _GAP * (len(widths) - 1) <= screen_width()
    names = names_of(row.item.project for row in rows)
    has_projects = len(names) > 1
    if is_wide:
        yield Padding(_in_columns(heads, widths), (0, 0, 0, margin), expand=False)
    for row, own in zip(rows, cells, strict=True):
        where = f" ({names[row.item.project] or 'every project'})" * has_projects
        known = [(head, cell) for head, cell in zip(_HEADS, own, strict=True) if cell.plain != "–"]
        figures = _in_columns(own, widths) if is_wide else labelled(known)
        title = styled((row.item.title, "bold"), (where, "dim"))
        yield under(row, margin, Prose(title), figures, *_remarks(row))


def under(row: Result, margin: int, *parts: RenderableType) -> RenderableType:
    grid = Table.grid()
    grid.add_column(width=margin, no_wrap=True)
    grid.add_column(overflow="fold")
    for place, part in enumerate(parts):
        grid.add_row("" if place else styled((f"#{row.item.id}", "bold cyan")), part)
    return Padding(grid, (0, 0, 1, 0), expand=False)


def _remarks(row: Result) -> Iterator[RenderableType]:
    yield from (Prose(styled(note)) for note in row.notes)
    if row.command:
        yield Prose(styled(("Next: ", "dim"), (row.command, "bold")))


def _in_columns(cells: Sequence[Text], widths: Sequence[int]) -> Text:
    padded = (c + " " * (width - c.cell_len) for c, width in zip(cells, widths, strict=True))
    line = Text(" " * _GAP).join(padded)
    line.rstrip()
    return line


def _cells(row: Result) -> list[Text]:
    verdict = row.measured
    style, words = _STYLES.get(row.verdict, "dim"), row.words
    return [
        styled((row.label, style)),
        _share(verdict.before if verdict else None),
        _share(verdict.after if verdict else None),
        _plot(row, style),
        styled(words["saved"] or ("–", "dim")),
        styled(words["context"] or ("–", "dim")),
    ]


def _share(period: Period | None) -> Text:
    if not (period and period.sessions):
        return styled(("–", "dim"))
    return styled(f"{period.affected:,} of {period.sessions:,}")


def _plot(row: Result, style: str) -> Text:
    """The lowest bar is kept for a rate of nothing. A dot is a time with no activity."""
    if not any(bar.rate is not None for bar in row.rates):
        return styled(("–", "dim"))
    top = max(bar.rate or 0 for bar in row.rates) or 1

    def side(is_after: bool) -> str:
        rates = (bar.rate for bar in row.rates if bar.is_after == is_after)
        return "".join(
            "·" if rate is None else _BARS[max(rate > 0, round(rate / top * (len(_BARS) - 1)))]
            for rate in rates
        )

    return styled((side(False), "dim"), "│", (side(True), style))
