"""What the command line and MCP both tell about recordings."""

import os
from typing import Any

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.store import terminal
from counsel.store.connection import Store
from counsel.store.terminal import TerminalCommand
from counsel.terminal import presence
from counsel.terminal.shells import RECORDING


def open_shells(db: Store) -> list[str]:
    """The shells being recorded. What the others left running is no longer called so."""
    unfinished = terminal.shells_with_running_commands(db)
    shells = presence.open_shells()
    for shell in unfinished.difference(shells):
        terminal.abandon(db, shell)
    return shells


def own_shell(db: Store) -> str | None:
    """The recorded shell that this process runs in."""
    shell = os.environ.get(RECORDING)
    return shell if shell in open_shells(db) else None


def status_of(db: Store, wanted: terminal.Wanted) -> dict[str, Any]:
    shells = open_shells(db)
    latest = terminal.recent_commands(db, wanted, 1)
    return {
        "open_shells": len(shells),
        **terminal.totals(db, wanted),
        "running": terminal.running_commands(db, wanted),
        "last_command": latest[0] if latest else None,
        "problem": presence.last_problem(since=clock.now() - clock.DAY) or None,
    }


def found(
    db: Store, number: int, wanted: terminal.Wanted, hint: str
) -> tuple[TerminalCommand, str]:
    """A command and its output. Another project's is as absent as one that never ran."""
    command = terminal.command(db, number)
    is_hidden = command and wanted.for_agent and not command.project
    if command is None or is_hidden or wanted.project not in (None, command.project):
        raise CounselError(f"No recorded command has id {number}.", hint)
    return command, terminal.output_of(db, number) or ""


def last_lines(output: str, most: int) -> str:
    return "\n".join(output.rsplit("\n", most)[-most:]) if most else ""
