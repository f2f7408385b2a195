import click

from counsel.cli.output import say
from counsel.core.paths import state_dir
from counsel.web.instance import stop


@click.command("stop")
def command() -> None:
    """Stop the dashboard and the API."""
    stopped = stop(state_dir())
    say(f"Stopped counsel at {stopped.url}." if stopped else "No server is running.")
