"""How suggestions and verdicts look in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from counsel.advice.phrases import chart, cost_of, in_force, next_command, seen_in, verdict_lines
from counsel.cli.output import styled
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.core.suggestions import Evidence, Offer, Suggestion

STATUS_STYLES = {
    "pending": "yellow",
    "accepted": "cyan",
    "adopted": "green",
    "lapsed": "red",
    "dismissed": "dim",
    "expired": "dim",
    "withdrawn": "dim",
}
Row = tuple[str | Text, Text]


def card(
    item: Suggestion, *, full: bool = False, demo: bool = False, with_next: bool = True
) -> RenderableType:
    return _titled(item, [*_rows(item, full), *(_next_row(item, demo) if with_next else ())])


def verdict_card(item: Suggestion) -> RenderableType:
    where = ("Project", styled(project_name(item.project) or "everywhere"))
    return _titled(item, [where, *_state_rows(item), *_verdict_rows(item), *_next_row(item)])


def _titled(item: Suggestion, rows: list[Row]) -> RenderableType:
    outer = Table.grid(padding=(0, 1))
    outer.add_column(no_wrap=True)
    outer.add_column(overflow="fold")
    outer.add_row(styled((f"#{item.id}", "bold cyan")), styled((item.title, "bold")))
    outer.add_row("", labelled(rows))
    return Padding(outer, (0, 0, 1, 0), expand=False)


def labelled(rows: Sequence[Row]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, min_width=8)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(styled((label, "dim")) if isinstance(label, str) else label, text)
    return table


def _rows(item: Suggestion, full: bool) -> Iterator[Row]:
    if full:
        reason = f": {item.reason}" if item.reason else ""
        yield "Status", styled((status_of(item), STATUS_STYLES[item.status]), reason)
    if item.occurrences:
        yield "Seen", styled(seen_in(item))
    if cost := cost_of(item):
        yield "Cost", styled(cost)
    if item.cause or item.why:
        yield "Cause", styled(item.cause or item.why)
    for place, evidence in enumerate(item.evidence[: None if full else 3]):
        yield "" if place else "Evidence", quoted(evidence, whole_id=full)
    yield from _remedy_rows("Fix", item.remedy, full)
    if item.stronger and full:
        yield from _remedy_rows("Stronger", item.stronger, full)
    elif item.stronger and item.stronger.kind == "guard" and item.stronger.backtest:
        yield "Or", styled(f"A guard {item.stronger.backtest.summary}.")
    yield from _state_rows(item)
    yield from _verdict_rows(item)


def _next_row(item: Suggestion, demo: bool = False) -> Iterator[Row]:
    if command := next_command(item):
        yield "Next", styled((command, "bold"), ("  (in a real report)" if demo else "", "dim"))


def _state_rows(item: Suggestion) -> Iterator[Row]:
    if state := in_force(item):
        yield "In force", styled((state, "red" if item.fix.state == "missing" else ""))
    if item.caution:
        yield "Warning", styled((item.caution, "red"))


def status_of(item: Suggestion) -> str:
    if item.status == "pending" and not item.is_waiting:
        return f"snoozed to {clock.day(item.snoozed_until)}"
    return f"{item.status} (relapsed)" if item.verdict and item.verdict.relapsed else item.status


def quoted(evidence: Evidence, *, whole_id: bool = False) -> Text:
    session = f"{evidence.session}\n" if whole_id else f"{evidence.session[:8]} "
    return styled((f"{clock.day(evidence.at)} {session}", "dim"), evidence.quote)


def _remedy_rows(label: str, remedy: Offer, full: bool) -> Iterator[Row]:
    brief = remedy.summary if remedy.summary and not full else remedy.text
    yield label, styled((f"{remedy.label}: ", "green"), brief)
    # That a rule would have applied each time says nothing new in a short card.
    if remedy.backtest and (full or not remedy.backtest.summary.startswith("would have applied")):
        yield "Backtest", styled(f"It {remedy.backtest.summary}.")
        for evidence in remedy.backtest.good_calls if full else ():
            yield "", quoted(evidence)


def _verdict_rows(item: Suggestion) -> Iterator[Row]:
    if item.verdict:
        headline, *rest = verdict_lines(item, item.verdict)
        yield "Verdict", styled((headline, STATUS_STYLES[item.status]))
        for line in [*rest, chart(item.verdict)]:
            yield "", styled(line)


def listing(items: list[Suggestion]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("#", justify="right", style="bold cyan")
    table.add_column("Status", no_wrap=True)
    table.add_column("Fix", no_wrap=True)
    table.add_column("Project", max_width=22, no_wrap=True)
    table.add_column("Suggestion", overflow="fold")
    for item in items:
        status = styled((status_of(item), STATUS_STYLES[item.status]))
        fix = styled((item.fix.state if in_force(item) else "", "red" if item.caution else ""))
        project = styled(project_name(item.project) or "everywhere")
        table.add_row(str(item.id), status, fix, project, styled(item.title))
    return table
