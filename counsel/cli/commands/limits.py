from dataclasses import asdict

import click

from counsel.agents.registry import agent_name
from counsel.cli.output import json_option, print_json
from counsel.cli.stores import synced_store
from counsel.cli.tables import Column, line, local, paragraph, table
from counsel.core import clock
from counsel.core.days import the_last
from counsel.core.projects import project_name
from counsel.core.settings import agent_named
from counsel.core.text import count
from counsel.sessions.ids import short_id
from counsel.sessions.prompts import title_of
from counsel.store.connection import Store
from counsel.usage.figures import duration
from counsel.usage.limits import AGENTS_WITH_PLANS, Limits, LimitWindow, limits

_MOST_ROWS, _MOST_HITS = 3, 10


@click.command("limits")
@click.option("--agent", help="Only claude-code, or only codex.")
@click.option("--user", help="Whose plans.  [default: yours]")
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    default=30,
    show_default=True,
    help="How far back to list the limits that were hit.",
)
@json_option
def command(agent: str | None, user: str | None, days: int, as_json: bool) -> None:
    """Show how much of your plan's limits is used, and by what."""
    if agent is not None and (agent := agent_named(agent)) not in AGENTS_WITH_PLANS:
        raise click.UsageError(f"Only {' and '.join(AGENTS_WITH_PLANS)} report limits.")
    db, settings = synced_store()
    found = limits(db, settings, days=days, agent=agent, user=user)
    if as_json:
        print_json(asdict(found))
        return
    for window in found.windows:
        _print_window(db, window)
    if not found.windows:
        vendor = agent_name(agent) if agent else "Claude or Codex"
        line(f"No request to {vendor} is on record in the last 7 days.\n")
    _print_hits(found)
    if any(window.requests for window in found.windows):
        line()
        paragraph(
            "Shares are estimates: they divide the recorded requests by API cost, and leave out "
            "other devices and excluded folders.",
            color="dim",
        )
    for name in dict.fromkeys(w.agent for w in found.windows if w.used_percent is None):
        _print_advice(name)


def _print_advice(agent: str) -> None:
    from counsel.remedies.status_line_advice import status_line_advice

    if advice := status_line_advice(agent):
        line()
        paragraph(advice.words, color="dim")
        if advice.command:
            line(f"  {advice.command}", "bold")


def _print_window(db: Store, window: LimitWindow) -> None:
    head = f"{window.agent}, {window.name} limit"
    if window.used_percent is None or not (window.resets_at and window.reported_at):
        line(f"{head}: no current figure from the vendor", "bold")
        line(f"  {count(window.requests, 'request')} since {local(window.since)}")
    else:
        line(f"{head}: {window.used_percent:g}% used", "bold")
        line(f"  Resets {local(window.resets_at)}, in {_between(None, window.resets_at)}")
        late = window.requests_since_report
        since = f"; {count(late, 'request')} since" if late else ""
        line(f"  The vendor's figure of {local(window.reported_at)}{since}")
    if window.estimated_full_at:
        line(f"  At this pace it runs out at {local(window.estimated_full_at)} (estimate)", "red")
    elif window.estimated_percent_at_reset is not None:
        line(f"  At this pace, {window.estimated_percent_at_reset}% by the reset (estimate)")
    rows = []
    for project in window.projects[:_MOST_ROWS]:
        rows.append([f"{project.estimated_share:.0%}", "", project_name(project.key)])
        rows += [
            ["", f"{s.estimated_share:.0%}", f"{short_id(db, s.key)} {title_of(db, s.key)}"]
            for s in [s for s in window.sessions if s.project == project.key][:_MOST_ROWS]
        ]
    if rows:
        columns = [Column("Share", True), Column("", True), Column("Used by", shrinks=True)]
        table(columns, rows, indent=2)
    line()


def _print_hits(found: Limits) -> None:
    span = f"in {the_last(found.days)}"
    if not found.hits:
        line(f"The logs show no limit being hit {span}.")
        return
    times = count(len(found.hits), "time") if found.hits[1:] else "once"
    line(f"A limit was hit {times} {span}", "bold")
    rows = [
        [local(h.at), h.agent, h.name or "not named", _between(h.at, h.resets_at)]
        for h in found.hits[:_MOST_HITS]
    ]
    heads = [Column("When"), Column("Agent"), Column("Limit"), Column("Until the reset", True)]
    table(heads, rows, indent=2)
    if found.hits[_MOST_HITS:]:
        line("  --json lists the earlier ones.", "dim")


def _between(start: str | None, end: str | None) -> str:
    if end is None:
        return "unknown"
    seconds = max(0, (clock.parse(end) or 0) - (clock.parse(start) or clock.now())) // 1000
    days, hours = divmod(seconds // 3600, 24)
    return f"{days}d {hours}h" if days else duration(seconds)
