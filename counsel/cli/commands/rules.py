import os
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import click
from msgspec import to_builtins

from counsel.advice.ledger import bring_up_to_date
from counsel.audit.current import audit
from counsel.cli.options import days_option
from counsel.cli.output import json_option, print_blocks, print_json, say, warn
from counsel.cli.stores import synced_store
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.projects import live_root, project_of
from counsel.core.settings import Settings
from counsel.core.text import count
from counsel.sessions.filters import chosen_project
from counsel.store.connection import Store, open_store


@click.command("rules")
@click.option("--project", metavar="PATH|NAME", help="[default: the one you are in]")
@days_option
@click.option("--all", "everything", is_flag=True, help="List every mark and every section.")
@click.option("--fix", is_flag=True, help="Go through the fixes, one diff at a time.")
@click.option("--check", is_flag=True, help="Read no logs, and exit 1 on stale or dead setup.")
@click.option("--cost", is_flag=True, help="Show only what each file and section costs.")
@click.option("--judge", is_flag=True, help="Have the judge check the lines that code cannot.")
@click.option("--show-payload", is_flag=True, help="Print what --judge would send; send nothing.")
@json_option
def command(
    project: str | None,
    days: int | None,
    everything: bool,
    fix: bool,
    check: bool,
    cost: bool,
    judge: bool,
    show_payload: bool,
    as_json: bool,
) -> None:
    """Audit your agent's setup: what is broken, stale, dead or costly, and what to do."""
    if (
        fix + check + cost + show_payload > 1
        or (check and judge)
        or (as_json and (fix or show_payload))
    ):
        raise click.UsageError("Those options do not go together. Give one of them.")
    if check:
        _check(project or ".", as_json=as_json)
        return
    db, settings = synced_store()
    here = project_of(os.path.abspath(project or "."))
    root = here if os.path.isdir(project or ".") else chosen_project(db, project) or here
    window = clock.last_days(days or settings.days)
    if judge or show_payload:
        _with_the_judge(db, settings, root, window, only_show=show_payload)
    if show_payload:
        return
    bring_up_to_date(db, window)
    if fix:
        from counsel.audit.suggesting import offers
        from counsel.cli.audit_fixes import go_through

        go_through(
            db, settings, offers(db, partial(audit, db, settings, root, window), root, window, say)
        )
        return
    found = audit(db, settings, root, window)
    if as_json:
        print_json(to_builtins(found.costs) if cost else [mark.as_json() for mark in found.marks])
    else:
        from counsel.cli.audit_report import cost_table, print_audit

        if cost and found.costs:
            print_blocks(cost_table(found.costs))
        elif cost:
            say(found.caveat or "No instruction file is loaded here.")
        else:
            print_audit(found, shown(root), everything=everything)


def _check(folder: str, *, as_json: bool) -> None:
    from counsel.audit.assembly import of_files
    from counsel.cli.audit_report import listing
    from counsel.setup.git import is_shallow

    if not os.path.isdir(folder):
        raise CounselError(f"{folder} is not a folder.", "--check takes a path as its --project.")
    root = live_root(os.path.abspath(folder)) or os.path.abspath(folder)
    # A store of its own, so that the result is the same on every machine.
    with tempfile.TemporaryDirectory() as scratch, closing(open_store(Path(scratch))) as db:
        marks = of_files(db, root, clock.last_days(1)).marks
    if is_shallow(root):
        warn("This clone has no history, so what was deleted is not checked. Fetch all of it.")
    failing = sum(mark.fails_check for mark in marks)
    if as_json:
        print_json([mark.as_json() for mark in marks])
    else:
        if marks:
            print_blocks(listing(marks))
        verdict = f"{count(failing, 'fault')} in" if failing else "Nothing is gone or dead in"
        notes = len(marks) - failing
        others = f" {count(notes, 'note')} above did not fail the check." if notes else ""
        say(f"{verdict} the setup of {shown(root)}.{others}")
    if failing:
        raise SystemExit(1)


def _with_the_judge(
    db: Store, settings: Settings, root: str, window: Window, *, only_show: bool
) -> None:
    from counsel.cli.sweeps import Narrator, print_payloads
    from counsel.sweep.pipeline import run_sweep
    from counsel.sweep.request import Sweep

    sweep = Sweep(window.days, root, batches=0)
    if only_show:
        print_payloads(db, settings, sweep)
        return
    outcome = run_sweep(db, settings, sweep, Narrator(settings, warn, None))
    if outcome.failure:
        raise outcome.failure
    if not outcome.spent.shown:
        warn(f"Nothing is sent: {outcome.local_because or 'the judge has seen these lines'}.")
