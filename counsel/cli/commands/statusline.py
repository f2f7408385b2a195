import json
import sys

import click

from counsel.cli.output import verbatim, warn
from counsel.core.paths import state_dir
from counsel.statusline import status_line


@click.command("statusline")
@click.option("--setup", is_flag=True, help="Only print the setting, for a script of your own.")
def command(setup: bool) -> None:
    """Print the context used, the nearest limit and this project's pending count.

    It reads what Claude Code gives a status line from stdin. The command that --setup prints does
    the same and starts faster. `counsel setup` installs that one.
    """
    folder = str(state_dir())
    if setup:
        from counsel.remedies.hook_command import status_line_command
        from counsel.remedies.status_line_advice import ADD_IT

        entry = {"type": "command", "command": status_line_command(state_dir())}
        verbatim(json.dumps({"statusLine": entry}))
        warn(f"That only prints the setting. To install it: {ADD_IT}")
    else:
        verbatim(status_line(folder, b"" if sys.stdin.isatty() else sys.stdin.buffer.read()))
