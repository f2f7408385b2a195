"""counsel sessions"""

from dataclasses import asdict
from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json
from counsel.cli.stores import synced_store
from counsel.cli.tables import Column, days_line, line, local, paragraph, table
from counsel.core.projects import project_name
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.sessions.listing import SORTS, SessionItem, list_sessions
from counsel.usage.figures import cost, duration

_ROWS_OF_TEXT = 20


@click.command()
@filter_options
@click.option("--skill", help="Only sessions that used this skill.")
@click.option(
    "--sort",
    type=click.Choice(SORTS, case_sensitive=False),
    default="recent",
    help="What comes first.  [default: recent]",
)
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    help=f"The most sessions, or 0 for all.  [default: {_ROWS_OF_TEXT}; all for JSON]",
)
@click.option("--offset", type=click.IntRange(0, 10**9), default=0, help="How many to skip.")
@json_option
def command(
    skill: str | None, sort: str, limit: int | None, offset: int, as_json: bool, **filters: Any
) -> None:
    """List recorded sessions, the latest first."""
    if limit is None and not as_json:
        limit = _ROWS_OF_TEXT
    db, settings = synced_store()
    chosen = chosen_filters(db, filters)
    page = list_sessions(
        db, settings, chosen, skill=skill, sort=sort, limit=limit or None, offset=offset
    )
    if as_json:
        print_json([asdict(item) for item in page.sessions])
        return
    days_line(chosen)
    if not page.sessions:
        line(f"Only {count(page.total, 'session')} in all." if page.total else "No sessions match.")
    else:
        _print_sessions(page.sessions)
        last = offset + len(page.sessions)
        more = f" Add --offset {last} for the next." if last < page.total else ""
        shown = f"{offset + 1} to {last} of {count(page.total, 'session')}."
        line()
        paragraph(f"{shown}{more} `counsel show ID` opens one.", color="dim")


def _print_sessions(sessions: list[SessionItem]) -> None:
    many_users = len({item.user for item in sessions}) > 1
    columns = [
        Column("ID", color="cyan"),
        Column("Last active"),
        Column("Project"),
        Column("User" if many_users else "", spare=4),
        Column("Agent", spare=5),
        Column("Active", right=True, spare=6),
        Column("Calls", right=True, spare=7),
        Column("Friction", right=True, color="yellow", spare=3),
        Column("Cost", right=True),
        Column("Title", shrinks=True),
    ]
    rows = (
        [
            item.short_id,
            local(item.ended),
            clipped(project_name(item.project), 20),
            item.user if many_users else "",
            item.agent,
            duration(item.totals.active_seconds),
            f"{item.totals.calls:,}",
            str(item.friction_count or ""),
            cost(item.totals) if item.totals.requests else "",
            item.title or item.recap,
        ]
        for item in sessions
    )
    table(columns, rows)
