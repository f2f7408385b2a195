from collections.abc import Iterator
from contextlib import contextmanager

import click

from counsel.advice import ledger
from counsel.advice.identity import says_the_same
from counsel.cli import applying
from counsel.cli.output import say, warn
from counsel.cli.suggestions import ledger_store, numbers_argument
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.projects import project_name
from counsel.core.settings import Settings, load_settings
from counsel.core.suggestions import ACCEPTABLE
from counsel.remedies.apply import audited_plan
from counsel.store.connection import Store


@click.command("do")
@numbers_argument
@click.option("--dry-run", is_flag=True, help="Show the change, and stop.")
@click.option("--undo", is_flag=True, help="Take out what counsel wrote.")
@click.option("--team", is_flag=True, help="Write to the team's file instead of a personal one.")
@click.option("--everywhere", is_flag=True, help="Apply it in all of your projects.")
@click.option("--stronger", is_flag=True, help="Apply the next stronger remedy, such as a guard.")
@click.option("--copy", is_flag=True, help="Copy a repair's task, instead of starting your agent.")
@click.option("--full", is_flag=True, help="Show the diff of counsel's own files and entries too.")
def command(
    numbers: tuple[int, ...], dry_run: bool, undo: bool, copy: bool, full: bool, **choices: bool
) -> None:
    """Show each suggestion's fix, ask, and apply it. A yes accepts the suggestion too."""
    if undo and any(choices.values()):
        raise click.UsageError(
            "--undo takes out the last thing written, and takes no other choice."
        )
    if choices["team"] and choices["everywhere"]:
        raise click.UsageError("Give --team or --everywhere, not both.")
    settings, db = load_settings(), ledger_store()
    try:  # One slip may mean that the other numbers are wrong too.
        numbers = tuple(ledger.find(db, number).id for number in dict.fromkeys(numbers))
    except CounselError as error:
        raise CounselError(f"{error.message} Nothing was changed.", error.hint) from error
    undecided, has_failed = [], False
    for place, number in enumerate(numbers):
        if place:
            say()
        try:  # Each is planned only now, since the one before may have changed the same file.
            item = ledger.find(db, number)
            plan = audited_plan(db, settings, item, undo=undo, only_looking=dry_run, **choices)
            plan = plan if copy else applying.at_this_terminal(db, settings, plan)
            if dry_run:
                applying.dry_run(db, plan, full=full)
                undecided += [str(number)] * (item.status in ACCEPTABLE and not undo)
            else:
                with _following_duplicates(db, settings, number):
                    applying.apply_aloud(db, settings, plan, full=full)
        except CounselError as error:
            if not numbers[1:]:
                raise
            warn(f"#{number}: {error.message}\n{error.hint}".rstrip())
            has_failed = True
    if dry_run:
        say("Dry run: nothing was changed.")
    if undecided:
        flags = [f"--{name}" for name, is_given in (choices | {"copy": copy}).items() if is_given]
        say(f"To apply it: counsel do {' '.join([*undecided, *flags])}")
    if has_failed:
        raise click.exceptions.Exit(1)


@contextmanager
def _following_duplicates(db: Store, settings: Settings, number: int) -> Iterator[None]:
    """A fix for every project answers the same advice in the others, for as long as it stands."""
    before = {item.id: item for item in ledger.every(db)}
    yield
    was, now = before[number], ledger.find(db, number)
    if (was.is_everywhere and was.applied) == (now.is_everywhere and now.applied):
        return
    ledger.bring_up_to_date(db, clock.last_days(settings.days))
    for other in (item for item in ledger.every(db) if item.id in before and item.id != number):
        name, old = f"#{other.id} in {project_name(other.project)}", before[other.id]
        if old.status == "pending" and other.reason.startswith(f"#{number} "):
            say(f"{name} is withdrawn, since this covers it.")
        elif other.status == "pending" and old.reason.startswith(f"#{number} "):
            say(f"{name} is pending again.")
        elif now.applied and other.applied and says_the_same(other.remedy, now):
            say(f"{name} says the same. To take that out: counsel do {other.id} --undo")
