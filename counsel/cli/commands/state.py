from contextlib import suppress

import click

from counsel.advice.mood import current_state
from counsel.capture.logs import log_folders
from counsel.cli.output import json_option, print_json, verbatim
from counsel.cli.stores import private_store
from counsel.core.mood_line import Snapshot
from counsel.core.paths import settings_file, state_dir
from counsel.store.connection import FILE_NAME


@click.command("state")
@click.option("--line", is_flag=True, help="Print a few words, for a status line.")
@json_option
def command(line: bool, as_json: bool) -> None:
    """Print the pet's mood, its reason and the number of pending suggestions, as JSON."""
    if line and as_json:
        raise click.UsageError("Give --line or --json, not both.")
    store = state_dir() / FILE_NAME
    before = Snapshot([str(store), f"{store}-wal", str(settings_file())])
    db, settings = private_store(is_hurried=line)
    state = current_state(db, settings)
    if not line:
        print_json(state._asdict())
        return
    verbatim(text := f"counsel: {state.line}")
    waking = [str(folder.path) for folder in log_folders(settings) if state.mood == "asleep"]
    with suppress(OSError):  # The line was worth showing even on a full disk.
        before.keep(text, waking)
