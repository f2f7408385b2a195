"""counsel usage"""

from dataclasses import asdict
from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import fitted, json_option, print_json
from counsel.cli.stores import synced_store
from counsel.cli.tables import Column, bar, days_line, line, table, terminal_width
from counsel.core.text import compact, count
from counsel.sessions.ids import short_id
from counsel.usage.figures import Figures, Row, cost, duration
from counsel.usage.report import GROUPINGS, PERIODS, Usage, usage

_ROWS_OF_TEXT = 40
_NOTES = {
    "skill": "Each row is the whole of the sessions that used the skill, so rows can overlap.",
    "topic": "A session gets its topic during `counsel sweep`.",
    "tool": "A request's tokens are shared evenly between the calls that it made.",
}


@click.command()
@click.option(
    "--by",
    type=click.Choice(GROUPINGS, case_sensitive=False),
    default="day",
    help="How to group the rows.  [default: day]",
)
@filter_options
@click.option("--skill", help="Only sessions that used this skill.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    help=f"The most rows, or 0 for all.  [default: {_ROWS_OF_TEXT}; all for JSON and CSV]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def command(
    by: str, skill: str | None, limit: int | None, as_csv: bool, as_json: bool, **filters: Any
) -> None:
    """Show tokens, cost and time, by day, project, model, tool and more."""
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, not both.")
    if limit is None and not (as_csv or as_json):
        limit = _ROWS_OF_TEXT
    db, settings = synced_store()
    chosen = chosen_filters(db, filters)
    result = usage(db, settings, chosen, by, skill=skill, limit=limit or None)
    if as_json:
        print_json(asdict(result))
    elif as_csv:
        from counsel.usage.spreadsheet import usage_csv

        click.echo(usage_csv(result), nl=False)
    elif not result.totals.sessions:
        days_line(chosen)
        line("No sessions match.")
    else:
        days_line(chosen)
        ids = [short_id(db, row.key) if by == "session" else "" for row in result.rows]
        _print_rows(result, ids)
        _print_notes(result)


def _print_rows(result: Usage, ids: list[str]) -> None:
    by, totals = result.by, result.totals
    is_counted = by in ("tool", "skill")
    columns = [
        Column("Session" if by == "session" else "", color="cyan"),
        Column("Title" if by == "session" else by.capitalize(), shrinks=True),
        Column("" if by == "session" else "Sessions", right=True, spare=2),
        Column("Uses" if is_counted else "", right=True),
        Column("Failed" if by == "tool" else "", right=True),
        Column("" if by == "tool" else "Active", right=True, spare=3),
        Column("Input", right=True, spare=5),
        Column("Output", right=True, spare=4),
        Column("Cache write", right=True, spare=6),
        Column("Cache read", right=True, spare=5),
        Column("Tokens", right=True, spare=1),
        Column("Cost", right=True),
        Column("", color="cyan"),
    ]

    def cells(row: Figures, uses: int) -> list[str]:
        counts = (row.input, row.output, row.cache_write, row.cache_read, row.tokens)
        return [
            "" if by == "session" else f"{row.sessions:,}",
            f"{uses:,}" if is_counted else "",
            f"{row.failures / row.calls:.0%}" if by == "tool" and row.calls else "",
            "" if by == "tool" else duration(row.active_seconds),
            *map(compact, counts),
            cost(row),
        ]

    def size(row: Row) -> float:
        return (row.cost_usd or 0) if totals.cost_usd else row.tokens or row.calls

    largest = max(map(size, result.rows), default=0)
    rows = [
        [id, row.label, *cells(row, row.uses), bar(size(row), largest)]
        for id, row in zip(ids, result.rows, strict=True)
    ]
    last = cells(totals, totals.calls)
    last[1] *= by == "tool"
    name = "All sessions" if by in ("skill", "topic") else "Total"
    table(columns, [*rows, ["", name, *last, ""]], total=True)


def _print_notes(result: Usage) -> None:
    totals, notes = result.totals, []
    if result.omitted_rows:
        more = count(result.omitted_rows, f"{'earlier' if result.by in PERIODS else 'more'} row")
        notes.append(f"The total includes {more}. Add --limit 0 to see all.")
    if totals.unpriced_tokens:
        notes.append(
            f"The cost leaves out {compact(totals.unpriced_tokens)} tokens with no price: "
            f"{', '.join(totals.unpriced_models)}. Give one under [prices] in the settings."
        )
    notes += [_NOTES.get(result.by, ""), "Costs are at API prices; a subscription is billed apart."]
    line()
    line(fitted("\n".join(filter(None, notes)), terminal_width()), "dim")
    for finding in result.findings:
        line(fitted(f"\n{finding.text}", terminal_width()), "yellow")
