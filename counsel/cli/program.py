"""The commands as one program, and the one place where errors become messages."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from importlib import import_module
from typing import Any

import click

from counsel.core.errors import CounselError

# `counsel NAME` runs `command` in `counsel/cli/commands/NAME.py`.
SECTIONS = {
    "The counselor": "report sweep ledger do share accept dismiss review rules lessons judge",
    "Set-up": "setup doctor uninstall hook mcp completion",
    "Every day": "limits blame standup compare statusline",
    "Look back": "sessions show usage search recall semantic",
    "Dashboard and pet": "serve open watch stop keys pet state",
    "Terminal": "shell init status log annotate llm",
    "Upkeep": "sync import rebuild prune",
}
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


def _module(name: str) -> str:
    return f"counsel.cli.commands.{name}{'_' if name == 'import' else ''}"


class Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(SECTIONS.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    (f"{name:<10}", _load(name).get_short_help_str(80)) for name in names.split()
                )


def _load(name: str) -> click.Command:
    if name in ("accept", "dismiss"):  # They are the ledger's, and typed too often for its name.
        shortcut: click.Command = getattr(import_module(_module("ledger")), name)
        return shortcut
    command: click.Command = import_module(_module(name)).command
    return command


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(package_name="counsel-cli", prog_name="counsel")
@click.pass_context
def counsel(context: click.Context) -> None:
    """Find what keeps going wrong with your coding agent, fix it, and see if the fix worked.

    With no command, it gives a short status of the project that you are in.
    """
    if not context.invoked_subcommand:
        from counsel.cli.glance import print_glance

        print_glance()


def run(name: str) -> Any:
    """`name` is "counsel", or that of a script such as "counsel-report"."""
    # Commands make many objects and few cycles, so frequent collection is wasted time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Python's last collection is a tenth of a short command.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A terminal need not speak UTF-8.
            stream.reconfigure(errors="replace")
    command = counsel if name == "counsel" else _load(name.removeprefix("counsel-"))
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
