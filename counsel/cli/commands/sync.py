import click

from counsel.cli.output import json_option, print_json, say
from counsel.cli.stores import opened_store, sync_aloud
from counsel.core.settings import load_settings
from counsel.core.text import count
from counsel.store.sources import skipped_lines


@click.command("sync")
@json_option
def command(as_json: bool) -> None:
    """Record what is new in your agents' logs.

    Other commands do this for themselves.
    """
    db = opened_store()
    synced = sync_aloud(db, load_settings())
    skipped = skipped_lines(db)
    if as_json:
        figures = {"logs": synced.logs, "logs_read": synced.logs_read}
        print_json(figures | {"bytes_read": synced.bytes_read, "skipped_lines": skipped})
        return
    if synced.logs_read:
        say(f"Read {synced.bytes_read / 1e6:,.1f} MB from {count(synced.logs_read, 'log')}.")
    else:
        say(f"Nothing new in {count(synced.logs, 'log')}.")
    if skipped:
        say(f"{count(skipped, 'line')} in all could not be read.")
