from dataclasses import asdict
from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json
from counsel.cli.stores import synced_store
from counsel.cli.tables import Column, days_line, line, paragraph, table
from counsel.core.text import count
from counsel.usage.compare import COST, LEAST_CHANCES, LEAST_SESSIONS, Comparison, Figure, compare

_LABELS = {
    "failed_calls": "Failed calls",
    "interrupts": "Interrupts",
    "corrections": "Corrections",
    COST: "Cost a prompt",
}


@click.command("compare")
@click.argument("first", required=False)
@click.argument("second", required=False)
@filter_options
@json_option
def command(first: str | None, second: str | None, as_json: bool, **filters: Any) -> None:
    """Compare two models, or two periods.

    Each is part of a model's name, or a period: a day, FIRST..LAST, a month such as 2027-01,
    this-week, last-week, this-month or last-month. With neither, the last 7 days are compared
    with the 7 before.
    """
    if (first is None) != (second is None):
        raise click.UsageError("Give two models or two periods, or neither.")
    db, settings = synced_store()
    chosen = chosen_filters(db, filters)
    found = compare(db, settings, chosen, first, second)
    if as_json:
        print_json(asdict(found))
    else:
        days_line(chosen)
        _print(found)


def _print(found: Comparison) -> None:
    for letter, side in (("A", found.first), ("B", found.second)):
        sizes = [count(side.sessions, "session"), count(side.prompts, "prompt")]
        name = ", ".join(side.models) if found.by == "model" else side.label
        paragraph(f"{name}: {', '.join(sizes)}, {count(side.calls, 'call')}", f"{letter}  ")
    line()
    rows = [
        [_LABELS[m.name], _shown(m.name, m.first), _shown(m.name, m.second), m.verdict]
        for m in found.measures
    ]
    table([Column(""), Column("A"), Column("B"), Column("In B")], rows)
    notes = (
        "A correction is what you typed after refusing a call. Interrupts and corrections are "
        "counted for each prompt, and cost is at API prices. The work differed too, so a "
        "difference does not show its cause."
    )
    if any(side.low is not None for m in found.measures for side in (m.first, m.second)):
        notes = f"Brackets hold 95% intervals. {notes}"
    if any(measure.verdict == "too little data" for measure in found.measures):
        notes += f" Each side needs {LEAST_SESSIONS} sessions and {LEAST_CHANCES} prompts or calls."
    line()
    paragraph(notes, color="dim")


def _shown(name: str, figure: Figure) -> str:
    if figure.value is None:
        return "-"
    scale, places = (1, 2) if name == COST else (100, 1)
    value = f"${figure.value:,.2f}" if name == COST else f"{figure.value:.1%}"
    if figure.low is None or figure.high is None:
        return value
    return f"{value} ({figure.low * scale:.{places}f}-{figure.high * scale:.{places}f})"
