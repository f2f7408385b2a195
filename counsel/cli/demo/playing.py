"""Playing the month with counsel's own commands. Only the sessions and the trial are invented."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import click
from rich.console import RenderableType

from counsel.advice.demo import SEED, invented_project
from counsel.cli.cards import labelled
from counsel.cli.demo.month import DAYS, Month
from counsel.cli.output import styled
from counsel.core import clock
from counsel.core.trials import Steps, Trial
from counsel.remedies.share.repository import Repository
from counsel.store import ledger
from counsel.store.connection import open_store


@contextmanager
def invented_month() -> Iterator[Month]:
    """On its first day, with no command typed yet."""
    with invented_project(days_ago=DAYS) as project:
        git, then = Repository(str(project)), clock.iso(clock.now() - 60 * clock.DAY)
        git.run("init", "-q", "--template=")
        for name, value in (("user.name", "Dev"), ("user.email", "dev@example.com")):
            git.run("config", name, value)
        git.run("add", "-A")
        git.run("commit", "-qm", "Start", GIT_AUTHOR_DATE=then, GIT_COMMITTER_DATE=then)
        yield Month(project, (1, 2, 3), 1, 3, SEED, ("npm run lint", "npm run test:db"))


def play(month: Month, program: click.Command, until: str = "merge") -> None:
    """Quietly, with a yes to each question, up to the stage that is named."""
    for stage in month.lived():
        if stage.name == until:
            return
        if stage.name == "trial":
            _invent_a_trial(month.tried)
            continue
        typed, sys.stdin = sys.stdin, io.StringIO("y\n" * len(month.taken))
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                program.main(stage.command.split(), "counsel", standalone_mode=False)
        finally:
            sys.stdin = typed


def _invent_a_trial(number: int) -> None:
    """A real one would start the person's client."""
    item = ledger.existing(db := open_store(), number)
    counts = Steps(mistakes=5), Steps(right=5)
    item.trial = Trial("helps", "", 5, *counts, at=clock.now(), remedy=item.remedy.key)
    ledger.save(db, item)


def diary(month: Month) -> RenderableType:
    widest, rows, today = max(len(stage.command) for stage in month.stages), [], None
    for stage in month.stages:
        when, today = "" if stage.day == today else f"Day {stage.day}", stage.day
        command = f"counsel {stage.command:<{widest}}  "
        rows.append((when, styled((command, "bold"), stage.story)))
    return labelled(rows)
