import sys
from contextlib import suppress

import click

from counsel.advice import decisions, ledger
from counsel.cli.applying import apply_aloud, at_this_terminal, dry_run
from counsel.cli.cards import card
from counsel.cli.options import current_project, project_option
from counsel.cli.output import print_blocks, say, warn
from counsel.cli.suggestions import leading_with, ledger_store, reworded
from counsel.core.errors import CounselError
from counsel.core.settings import Settings, load_settings
from counsel.core.suggestions import Suggestion
from counsel.core.text import count
from counsel.remedies.apply import audited_plan
from counsel.sessions.filters import chosen_project
from counsel.store.connection import Store

_KEYS = "[v]iew diff  [t]ry  [a]pply  [e]dit  [s]nooze  [d]ismiss  [n]ext  [q]uit"


@click.command("review")
@project_option
def command(project: str | None) -> None:
    """Go through what is pending, one key for each."""
    settings, db = load_settings(), ledger_store()
    pending = ledger.pending(db, chosen_project(db, project))
    waiting = [item.id for item in leading_with(current_project(db), pending)]
    ledger.mark_read(db)
    if not waiting:
        say("Nothing is pending. counsel report looks for more.")
        return
    for place, number in enumerate(waiting, 1):
        print_blocks(card(ledger.find(db, number), with_next=False))
        if not _settle(db, settings, number, f"{place}/{len(waiting)} {_KEYS}"):
            break
    say(f"{count(len(ledger.pending(db)), 'suggestion')} still pending.")


def _settle(db: Store, settings: Settings, number: int, keys: str) -> bool:
    """False when the user has had enough."""
    while (key := _key(keys)) not in ("q", ""):
        try:
            if key == "n" or _act(db, settings, number, key):
                return True
        except CounselError as error:
            warn(f"{error.message} {error.hint}".strip())
    return False


def _key(keys: str) -> str:
    """Empty at the end of the input. A script gives a line for each key."""
    click.echo(f"{keys} ", nl=False, err=True)
    try:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline()[:1]
    except EOFError:
        key = ""
    key = "n" if key in ("\r", "\n", " ") else key.lower()
    click.echo(key if key.isalpha() else "", err=True)
    return key


def _act(db: Store, settings: Settings, number: int, key: str) -> bool:
    """Whether the suggestion has been dealt with."""
    item = ledger.find(db, number)
    if key == "v":
        dry_run(db, at_this_terminal(db, settings, audited_plan(db, settings, item)))
    elif key == "t":
        _try(db, settings, item)
    elif key == "e":
        say(f"It now reads: {reworded(db, item).remedy.text}")
    elif key == "a":
        plan = at_this_terminal(db, settings, audited_plan(db, settings, item))
        is_done = apply_aloud(db, settings, plan)
        say()
        return is_done
    elif key == "s":
        decisions.snooze(db, number)
        say(f"#{number} is hidden for {decisions.SNOOZE_DAYS} days.\n")
    elif key == "d":
        click.echo("Why? The judge learns from it. (Enter to skip) ", nl=False, err=True)
        decisions.decide(db, number, "dismiss", sys.stdin.readline())
        say(f"#{number} is dismissed.\n")
    return key in ("s", "d")


def _try(db: Store, settings: Settings, item: Suggestion) -> None:
    from counsel.cli.commands.try_ import try_aloud
    from counsel.trials.spending import DeclinedError

    with suppress(DeclinedError):
        try_aloud(db, settings, item)
