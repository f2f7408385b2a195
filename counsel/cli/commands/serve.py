import click

from counsel.cli.server import no_open_option, port_option, show
from counsel.core.settings import load_settings


@click.command("serve")
@port_option
@no_open_option
def command(port: int | None, no_open: bool) -> None:
    """Start the dashboard and the API, and open the browser signed in."""
    show(load_settings(), "/", port, no_open)
