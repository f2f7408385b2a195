"""counsel show"""

from dataclasses import asdict
from typing import Any

import click

from counsel.cli.options import chosen_filters, current_project, filter_options
from counsel.cli.output import json_option, print_json
from counsel.cli.stores import synced_store
from counsel.cli.stories import print_detail, print_events
from counsel.sessions.detail import session_detail
from counsel.sessions.listing import latest_matching
from counsel.store.filters import Filters

_NUMBER = click.IntRange(0, 10**15)
_AROUND = 20


@click.command()
@click.argument("session", metavar="[ID]", required=False)
@click.option("--events", is_flag=True, help="Show the log of events.")
@click.option(
    "--only",
    metavar="WORDS",
    multiple=True,
    help="Only events of these kinds, actions or outcomes, such as prompt,test,failed.",
)
@click.option("--file", "path", metavar="PATH", default="", help="Only the calls on this file.")
@click.option("--subagent", metavar="ID", default="", help="Only this subagent's work.")
@click.option("--around", type=_NUMBER, metavar="EVENT", help="Only the events near this one.")
@click.option("--limit", type=_NUMBER, metavar="N", help="The most events, or 0 for all.")
@click.option("--offset", type=_NUMBER, metavar="N", default=0, help="How many events to skip.")
@click.option(
    "--full", is_flag=True, help="Cut no list or text short. Long text is read from the log."
)
@click.option("--markdown", is_flag=True, help="Print the session and its log as Markdown.")
@filter_options
@json_option
def command(
    session: str | None,
    events: bool,
    only: tuple[str, ...],
    path: str,
    subagent: str,
    around: int | None,
    limit: int | None,
    offset: int,
    full: bool,
    markdown: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show one session: its recap, phases, files, cost and friction.

    ID is the start of a session's id. Without it, the latest session that the filters allow, or
    with no filter, the latest of this project.
    """
    is_paged = bool(only or offset or path or subagent) or around is not None or limit is not None
    if markdown and (as_json or is_paged):
        raise click.UsageError("--markdown exports the whole session, and takes no other format.")
    db, settings = synced_store()
    chosen = chosen_filters(db, filters)
    if chosen == Filters() and session is None:
        chosen = Filters(project=current_project(db))
    if chosen != Filters() or session is None:
        session = latest_matching(db, settings, chosen, session)
    if markdown:
        from counsel.sessions.markdown import session_markdown

        click.echo(session_markdown(db, settings, session, full=full), nl=False)
    elif events or is_paged:
        from counsel.sessions.events import list_events

        words = ",".join(only).lower().replace(",", " ").split()
        most = _AROUND if limit is None and around is not None else limit or None
        kept: dict[str, Any] = {"only": words, "path": path, "subagent": subagent.strip()}
        kept["whole"] = settings if full else None
        page = list_events(db, session, limit=most, offset=offset, around=around, **kept)
        print_json(asdict(page)) if as_json else print_events(page, around, full)
    else:
        detail = session_detail(db, settings, session)
        print_json(asdict(detail)) if as_json else print_detail(detail, full)
