import click

from counsel.cli.server import no_open_option, port_option, session_page, show, trace_argument
from counsel.core.settings import load_settings


@click.command("open")
@trace_argument
@port_option
@no_open_option
def command(trace: str | None, port: int | None, no_open: bool) -> None:
    """Show one session in the dashboard.

    TRACE is a log file, or the start of a session's id. It is the newest session by default.
    A file is followed as it grows, until the server stops.
    """
    settings = load_settings()
    page, file = session_page(settings, trace)
    show(settings, page, port, no_open, file)
