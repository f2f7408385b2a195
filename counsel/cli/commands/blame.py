import os
from dataclasses import asdict

import click

from counsel.cli.output import json_option, print_json, warn
from counsel.cli.stores import synced_store
from counsel.cli.tables import line, local, paragraph
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.sessions.blame import blame
from counsel.sessions.filters import chosen_project
from counsel.sessions.ids import short_id

_ROWS_OF_TEXT = 10


@click.command("blame")
@click.argument("target", metavar="FILE[:LINE]|COMMIT")
@click.option("--project", metavar="PATH|NAME", help="Look from this project, and not from here.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    help=f"The most sessions, or 0 for all.  [default: {_ROWS_OF_TEXT}; all for JSON]",
)
@json_option
def command(target: str, project: str | None, limit: int | None, as_json: bool) -> None:
    """Show which sessions changed a file or made a commit, and why."""
    db, _ = synced_store()
    found = blame(db, target, chosen_project(db, project) or os.getcwd())
    shown = found[: (_ROWS_OF_TEXT if limit is None and not as_json else limit) or None]
    if as_json:
        print_json(list(map(asdict, shown)))
        return
    if not found:
        warn(f"No recorded session is known to have changed or made {target}.")
    for item in shown:
        name = short_id(db, item.session)
        times = f" ({count(len(item.events), 'call')})" if item.events[1:] else ""
        paragraph(f"{name}  {local(item.at)}  {item.agent}  {item.did}{times}", color="bold")
        rows = {"title": item.title, "earlier": item.earlier_prompt, "prompt": item.prompt}
        for label, text in rows.items():
            if text:
                paragraph(clipped(text, 200), f"  {label:<9}")
        line(f"  {'show':<9}counsel show {name} --around {item.events[-1]}\n", "dim")
    if more := len(found) - len(shown):
        line(f"{count(more, 'earlier session')} too. Add --limit 0 to see all.", "dim")
