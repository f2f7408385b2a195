import click

from counsel.cli import server as serving
from counsel.core.settings import load_settings


@click.command("watch")
@serving.trace_argument
@click.option(
    "--interval",
    metavar="MS",
    type=click.IntRange(10, 3_600_000),
    default=serving.INTERVAL_MILLIS,
    show_default=True,
    help="How often to look at the file.",
)
@serving.port_option
@serving.no_open_option
def command(trace: str | None, interval: int, port: int | None, no_open: bool) -> None:
    """Follow one session in the dashboard as it grows.

    TRACE is a log file, or the start of a session's id. It is the newest session by default.
    """
    settings = load_settings()
    page, file = serving.session_page(settings, trace, wait=True)
    serving.show(settings, f"{page}?view=live", port, no_open, file, millis=interval, stay=True)
