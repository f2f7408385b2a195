import click

from counsel.cli.options import project_option
from counsel.cli.output import json_option, print_json, verbatim, warn
from counsel.cli.stores import private_store
from counsel.cli.tables import Column, table
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.text import compact
from counsel.sessions.filters import chosen_project
from counsel.store.connection import Store
from counsel.store.terminal import TerminalCommand, Wanted, recent_commands
from counsel.terminal.recordings import found, last_lines, open_shells

_MOST_PASSED_OVER = 200
_COLUMNS = [
    Column("Id", right=True, color="cyan"),
    Column("When", color="dim", spare=1),
    Column("Exit"),
    Column("Took", right=True, spare=3),
    Column("Output", right=True, spare=4),
    Column("Where", color="dim", shrinks=True, keeps_end=True, spare=2),
    Column("Command", shrinks=True),
]


def _id(given: str) -> int | str:
    if given.lower() != "last" and not given.isdecimal():
        raise click.BadParameter("give a command's id, or last.")
    return int(given) if given.isdecimal() else "last"


@click.command("log")
@click.argument("number", metavar="[ID|last]", type=_id, required=False)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 10**9),
    default=20,
    show_default=True,
    help="How many commands to list.",
)
@click.option("--failed", is_flag=True, help="Only commands that failed.")
@click.option("--grep", metavar="TEXT", help="Only commands that contain this text.")
@project_option
@click.option(
    "--tail", type=click.IntRange(1, 10**9), metavar="N", help="With ID: only the last N lines."
)
@click.option("--summary", is_flag=True, help="With ID: the summary in place of the output.")
@json_option
def command(
    number: int | str | None,
    limit: int,
    failed: bool,
    grep: str | None,
    project: str | None,
    tail: int | None,
    summary: bool,
    as_json: bool,
) -> None:
    """List recorded commands, or print the output of one.

    `last` is the latest that has finished, of those that the filters allow.
    """
    db, _ = private_store()
    open_shells(db)
    wanted = Wanted(chosen_project(db, project), failed=failed, containing=grep)
    if number is not None:
        number = _last(db, wanted) if isinstance(number, str) else number
        _print_one(db, number, tail, summary, as_json)
        return
    if tail or summary:
        raise click.UsageError("--tail and --summary need a command's ID.")
    commands = recent_commands(db, wanted, limit)[::-1]
    if as_json:
        print_json([each.as_json() for each in commands])
    elif commands:
        table(_COLUMNS, map(_row, commands))
    else:
        warn(_none(wanted))


def _last(db: Store, wanted: Wanted) -> int:
    """In a recorded terminal the very latest is this command itself, or an earlier look."""
    for each in recent_commands(db, wanted, _MOST_PASSED_OVER):
        if each.state != "running" and each.text.split()[:2] != ["counsel", "log"]:
            return each.id
    raise CounselError(_none(wanted))


def _none(wanted: Wanted) -> str:
    if wanted == Wanted():
        return "Nothing is recorded yet. Start with `counsel shell`."
    return "No command matches."


def _row(each: TerminalCommand) -> list[str]:
    where = f"{shown(each.cwd)} ({each.branch})" if each.branch else shown(each.cwd)
    size = compact(each.size) if each.size else ""
    return [str(each.id), clock.minute(each.at), _ending(each), each.took, size, where, each.text]


def _ending(each: TerminalCommand) -> str:
    if each.state == "failed":
        return f"{each.exit_code} failed"
    return "0" if each.state == "ok" else each.state


def _print_one(db: Store, number: int, tail: int | None, summary: bool, as_json: bool) -> None:
    one, output = found(db, number, Wanted(), "List them with `counsel log`.")
    output = last_lines(output, tail) if tail else output
    if as_json:
        print_json(one.as_json() | ({} if summary else {"output": output}))
        return
    # The heading goes to stderr, so that a pipe gets the output alone.
    warn(f"$ {one.text}\n{'  '.join(filter(None, _row(one)[1:-1]))}\n")
    if summary and one.summary:
        output = "\n\n".join(filter(None, [one.model_summary, one.summary]))
    if output:
        verbatim(output)
