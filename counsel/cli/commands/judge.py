import json
import os
import subprocess
import sys
import time
from pathlib import Path

import click

from counsel.cli.options import current_project
from counsel.cli.output import say, verbatim, warn
from counsel.cli.stores import synced_store
from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import state_dir
from counsel.core.processes import detached
from counsel.judge import manual
from counsel.sweep.request import Sweep

_PATIENCE = 8  # seconds, for a role's next job to come up


@click.group("judge")
def command() -> None:
    """Try the judge's tools, or play the judge yourself."""


def _arguments(given: str) -> object:
    try:
        return json.loads(sys.stdin.read() if given == "-" else given)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"that is not JSON: {error}", param_hint="JSON") from error


@command.command()
@click.argument("tool")
@click.argument("arguments", metavar="JSON", default="{}")
def call(tool: str, arguments: str) -> None:
    """Print what a tool would give the judge, in this project. Nothing is sent or kept.

    `read` takes a path, `grep` a pattern and `query` some sql, as in
    counsel judge call read '{"path": "CLAUDE.md"}'
    """
    from counsel.capture.projects.lookup import project_at
    from counsel.sweep.schedule import tried

    given, (db, settings) = _arguments(arguments), synced_store()
    project = current_project(db) or project_at(db, os.getcwd())
    verbatim(tried(db, settings, Sweep(settings.days, project), tool, given))


@command.command()
@click.argument("role", required=False, type=click.Choice(manual.ROLES))
@click.argument("tool", required=False)
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.option("--report", is_flag=True, help="Start a report instead of a full sweep.")
def play(role: str | None, tool: str | None, arguments: str, report: bool) -> None:
    """Be the judge of a full sweep, or let a model with a shell be it.

    With no ROLE it starts the sweep, says which roles are waited for, or prints the result.
    With a ROLE it prints what that role is told. With a TOOL too, it makes that call and prints
    its result. Give - for JSON to read it from stdin.
    """
    folder = state_dir()
    if not role:
        _overview(folder, ["report"] if report else ["sweep", "--full"])
    elif not (job := _job(folder, role)):
        say(f"Nothing waits for the {role} now.")
    elif not tool:
        verbatim((job / "brief").read_text(encoding="utf-8"))
    else:
        verbatim(manual.play(job, tool, _arguments(arguments), lambda: _is_running(folder)))


def _is_running(folder: Path) -> bool:

    with locked(folder, "play", wait=False) as held:
        return not held


def _job(folder: Path, role: str = "*") -> Path | None:
    deadline = time.monotonic() + _PATIENCE
    while (is_running := _is_running(folder)) and not (jobs := manual.waiting(folder, role)):
        if role != "*" and time.monotonic() > deadline:
            return None
        time.sleep(0.1)
    return jobs[0] if is_running else None


def _overview(folder: Path, run: list[str]) -> None:
    from counsel.cli.stores import opened_store

    opened_store().close()  # It makes the folder.
    output = folder / manual.FOLDER / "output"
    if not (_is_running(folder) or output.exists()):
        _start(output, run)
    if _job(folder):
        roles = dict.fromkeys(job.name.partition("-")[0] for job in manual.waiting(folder))
        say("\n".join(f"Waiting for the {role}: counsel judge play {role}" for role in roles))
        return
    verbatim(output.read_text(encoding="utf-8", errors="replace"))
    manual.clear(folder)


def _start(output: Path, run: list[str]) -> None:
    output.parent.mkdir(mode=0o700, exist_ok=True)
    with output.open("wb") as log:
        process = detached(
            [sys.executable, "-P", "-m", "counsel", "judge", "host", *run],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"COUNSEL_JUDGE": "manual"},
        )
    while not _is_running(output.parent.parent):
        if process.poll() is not None:
            return
        time.sleep(0.05)
    warn(f"Started counsel {' '.join(run)}, as process {process.pid}.")


@command.command(hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("run", nargs=-1)
@click.pass_context
def host(context: click.Context, run: tuple[str, ...]) -> None:
    """Run a report or a sweep under the lock by which a player knows that it goes on."""
    if not (program := context.find_root().command) or not run:
        raise CounselError("There is nothing to run.")
    with locked(state_dir(), "play"):
        program.main(list(run), standalone_mode=False)
