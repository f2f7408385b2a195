"""The commands as one program, and the one place where errors become messages."""

import gc
import io
import os
import sqlite3
import sys
from typing import Any

import click

from counsel.cli import help_groups
from counsel.core.errors import CounselError

_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(help_groups.NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in help_groups.NAMES:
            return help_groups.load(cmd_name)
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise help_groups.unknown(cmd_name, help_groups.NAMES)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        help_groups.write_commands(formatter, help_groups.MAIN)
        help_groups.write_other_groups(formatter)


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="counsel-cli", prog_name="counsel")
@click.pass_context
def counsel(context: click.Context) -> None:
    """Find what keeps going wrong with your coding agent, fix it, and measure it.

    With no command, it gives a short status of the project that you are in.
    """
    if not context.invoked_subcommand:
        from counsel.cli.glance import print_glance

        print_glance()


def run(name: str) -> Any:
    """`name` is "counsel", or that of a script such as "counsel-report"."""
    # Commands make many objects and few cycles, so frequent collection is wasted time.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A terminal need not speak UTF-8.
            stream.reconfigure(errors="replace")
    command = counsel if name == "counsel" else help_groups.load(name.removeprefix("counsel-"))
    try:
        return command.main(prog_name=name, **_SETTINGS)  # type: ignore[call-overload]
    except CounselError as error:
        failure = error
    except sqlite3.DatabaseError as error:
        from counsel.store.connection import explained

        failure = explained(error)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        failure = CounselError(f"{where}{error.strerror or error}")
    from counsel.cli.output import warn

    warn(f"counsel: {failure.message}\n{failure.hint}".rstrip())
    sys.exit(1)
