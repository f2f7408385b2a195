from dataclasses import asdict
from typing import Any

import click

from counsel.cli.options import chosen_filters, filter_options
from counsel.cli.output import json_option, print_json, say
from counsel.cli.stores import synced_store
from counsel.sessions.standup import as_markdown, standup


@click.command("standup")
@filter_options
@click.option("--full", is_flag=True, help="Cut no list short.")
@json_option
def command(full: bool, as_json: bool, **filters: Any) -> None:
    """Write up what was asked, committed and left failing, as Markdown.

    It starts at the last day before today on which you worked, unless you give --since or --days.
    """
    db, _ = synced_store()
    found = standup(db, chosen_filters(db, filters))
    if as_json:
        print_json(asdict(found))
        return
    say(as_markdown(found, is_full=full))
