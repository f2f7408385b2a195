from typing import Any

import click

from counsel.cli.output import json_option, print_json, say
from counsel.cli.stores import private_store
from counsel.core.text import count
from counsel.core.wrapping import clipped
from counsel.store.terminal import Wanted
from counsel.terminal.recordings import own_shell, status_of


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show whether this terminal is being recorded, and what has been."""
    db, settings = private_store()
    status = {"recording": bool(own_shell(db)), **status_of(db, Wanted())}
    status["kept_days"] = settings.terminal_days
    if as_json:
        last, running = status["last_command"], [each.as_json() for each in status["running"]]
        print_json(status | {"running": running, "last_command": last and last.as_json()})
        return
    _tell(status)


def _tell(status: dict[str, Any]) -> None:
    if status["recording"]:
        say("This terminal is being recorded.")
    else:
        say("This terminal is not being recorded. Start with `counsel shell`.")
    say(f"{count(status['open_shells'], 'recorded shell')} open.")
    size, days = status["stored_bytes"] / 1e6, count(status["kept_days"], "day")
    kept = f"{size:,.1f} MB of output, kept for {days}"
    say(f"{count(status['commands'], 'command')} ({status['failed']:,} failed); {kept}.")
    for running in status["running"]:
        say(f"Running: {running.id}  {clipped(running.text, 80)}")
    if last := status["last_command"]:
        say(f"Last: {last.id}  {clipped(last.text, 80)}  ({last.state})")
    if status["problem"]:
        say(f"A command was lost in the last day. {status['problem']}")
