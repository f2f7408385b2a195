import os

import click

from counsel.advice import decisions, ledger
from counsel.advice.phrases import next_command
from counsel.advice.timeline import Entry, timeline
from counsel.cli.output import json_option, print_blocks, print_json, say, styled
from counsel.cli.suggestions import ledger_store, number_argument, numbers_argument, reworded
from counsel.core import clock
from counsel.core.settings import load_settings
from counsel.core.suggestions import TAKEN, Suggestion


@click.group("ledger", invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="List those that counsel withdrew too.")
@click.option("--project", metavar="PATH|NAME", help="Only those that hold in this project.")
@json_option
@click.pass_context
def command(context: click.Context, everything: bool, project: str | None, as_json: bool) -> None:
    """List suggestions, and decide on them."""
    context.obj = as_json
    if context.invoked_subcommand:
        if project is not None:
            raise click.UsageError("Before a subcommand, --project has no meaning.")
        return
    db = ledger_store()
    if project is not None:
        from counsel.sessions.filters import chosen_project

        project = chosen_project(db, project)
    items = [item for item in ledger.every(db) if item.holds_in(project)]
    if as_json:
        print_json([item.as_json() for item in items])
        return
    if project is None:  # Otherwise the news of other projects has not been seen.
        ledger.mark_read(db)
    if not items:
        say(f"The ledger is empty{' for that project' * bool(project)}. Run counsel report.")
        return
    from counsel.cli.cards import listing

    shown = [item for item in ledger.listed(db) if item.holds_in(project)]
    shown = [item for item in shown if everything or item.status != "withdrawn"]
    warnings = [styled((f"#{s.id}: {s.caution}", "red")) for s in shown if s.caution]
    tip = "\ncounsel ledger show N gives the evidence, and counsel review goes through them."
    if hidden := len(items) - len(shown):
        tip += f" --all adds {hidden} that counsel withdrew."
    print_blocks(
        listing(shown) if shown else styled("Nothing is pending."), *warnings, styled((tip, "dim"))
    )


@command.command()
@number_argument
@json_option
@click.pass_obj
def show(group_json: bool, number: int, as_json: bool) -> None:
    """Show a suggestion's evidence, backtest, verdict and history."""
    db = ledger_store()
    if ledger.find(db, number).status in TAKEN:  # Its verdict depends on the latest logs.
        from counsel.advice.review import measure
        from counsel.cli.stores import sync_aloud

        sync_aloud(db, settings := load_settings())
        measure(db, clock.last_days(settings.days), ledger.find(db, number).project)
    item = ledger.find(db, number)
    if as_json or group_json:
        print_json(item.as_json() | ledger.story(db, number))
        return
    from counsel.advice.results import answer_on
    from counsel.cli.cards import card, labelled

    ledger.mark_read(db)
    rows = [(clock.minute(entry.at), styled(_told(entry))) for entry in timeline(db, number)]
    print_blocks(card(item, full=True, answer=answer_on(db, item)), labelled(rows))


def _told(entry: Entry) -> str:
    if not entry.result:
        return ": ".join(filter(None, [entry.what, entry.note]))
    return f"{f'{entry.what} {entry.tier}'.strip()}: {entry.result}. {entry.note}".strip()


def _decide(numbers: tuple[int, ...], decision: str, as_json: bool, reason: str = "") -> None:
    """All of them or none. One gives a JSON object, and several a list."""
    db = ledger_store()
    with db.writing():
        items = [
            decisions.decide(db, number, decision, reason) for number in dict.fromkeys(numbers)
        ]
    if as_json:
        print_json([item.as_json() for item in items] if numbers[1:] else items[0].as_json())
        return
    for item in items:
        say(f"#{item.id} is {item.status}: {item.title}\n{_advice(item)}".rstrip())


def _advice(item: Suggestion) -> str:
    command = next_command(item)
    if item.status != "dismissed":
        return f"Next: {command}" if command else ""
    undo = f"\nIts fix is still in force. {command} takes it out." if command else ""
    return f"It will not come back, unless you run counsel ledger reopen {item.id}.{undo}"


@command.command()
@numbers_argument
@json_option
@click.pass_obj
def accept(group_json: bool, numbers: tuple[int, ...], as_json: bool) -> None:
    """Accept suggestions. Nothing changes until `counsel do`."""
    _decide(numbers, "accept", as_json or group_json)


@command.command()
@numbers_argument
@click.option("--reason", default="", help="Why. The judge is told, and learns from it.")
@json_option
@click.pass_obj
def dismiss(group_json: bool, numbers: tuple[int, ...], reason: str, as_json: bool) -> None:
    """Dismiss suggestions for good."""
    _decide(numbers, "dismiss", as_json or group_json, reason)


@command.command()
@numbers_argument
@json_option
@click.pass_obj
def reopen(group_json: bool, numbers: tuple[int, ...], as_json: bool) -> None:
    """Make suggestions pending again, also snoozed ones."""
    _decide(numbers, "reopen", as_json or group_json)


@command.command()
@numbers_argument
@click.option("--stronger", is_flag=True, help="It is the stronger remedy that you carried out.")
@click.option("--undo", is_flag=True, help="Take that back: it is not done after all.")
@json_option
@click.pass_obj
def done(
    group_json: bool, numbers: tuple[int, ...], stronger: bool, undo: bool, as_json: bool
) -> None:
    """Record that you or your agent made the fix, and measure from now."""
    from counsel.advice import fixes_by_hand
    from counsel.cli.applying import marked_as_done

    if undo and stronger:
        raise click.UsageError("--undo takes back the last that you said, with no other choice.")
    db = ledger_store()
    with db.writing():
        items = [
            fixes_by_hand.take_back(db, n)
            if undo
            else fixes_by_hand.record(db, n, stronger=stronger)
            for n in dict.fromkeys(numbers)
        ]
    if as_json or group_json:
        print_json([item.as_json() for item in items] if numbers[1:] else items[0].as_json())
        return
    for item in items:
        back = f"#{item.id} is no longer marked as done, and is {item.status}.\n{_advice(item)}"
        say(back.rstrip() if undo else marked_as_done(item))


@command.command()
@number_argument
@click.option(
    "--days",
    type=click.IntRange(1, 3650),
    default=decisions.SNOOZE_DAYS,
    show_default=True,
    help="For how long.",
)
@json_option
@click.pass_obj
def snooze(group_json: bool, number: int, days: int, as_json: bool) -> None:
    """Hide a pending suggestion for a while."""
    item = decisions.snooze(ledger_store(), number, days)
    if as_json or group_json:
        print_json(item.as_json())
    else:
        say(f"#{item.id} is hidden until {clock.day(item.snoozed_until)}: {item.title}")


@command.command()
@number_argument
@click.option("--text", help="The new words.  [default: open $EDITOR]")
@json_option
@click.pass_obj
def edit(group_json: bool, number: int, text: str | None, as_json: bool) -> None:
    """Reword a suggestion's remedy."""
    db = ledger_store()
    before = ledger.find(db, number)
    item = reworded(db, before, text)
    if as_json or group_json:
        print_json(item.as_json())
    elif item.remedy == before.remedy:
        say("Nothing was changed.")
    else:
        stale = f"The old words are still in force. To replace them: counsel do {number}"
        say(f"#{item.id} now reads: {item.remedy.text}")
        say(stale if item.applied else _advice(item))


@command.command()
@click.argument("rule", nargs=-1, required=True)
@click.option("--project", metavar="PATH|NAME", help="[default: the one you are in]")
@click.option("--everywhere", is_flag=True, help="For every project.")
@json_option
@click.pass_obj
def add(
    group_json: bool, rule: tuple[str, ...], project: str | None, everywhere: bool, as_json: bool
) -> None:
    """Add a rule of your own. One that is plainly about a command is backtested and measured."""
    from counsel.advice.rewording import add_rule
    from counsel.capture.projects.lookup import project_at
    from counsel.cli.cards import card
    from counsel.cli.stores import synced_store
    from counsel.sessions.filters import chosen_project

    if project and everywhere:
        raise click.UsageError("Give --project or --everywhere, not both.")
    db, settings = synced_store()
    is_folder = os.path.isdir(project or ".")
    where = (
        project_at(db, os.path.abspath(project or "."))
        if is_folder
        else chosen_project(db, project)
    )
    item = add_rule(
        db, "" if everywhere else where or "", clock.last_days(settings.days), " ".join(rule)
    )
    if as_json or group_json:
        print_json(item.as_json())
        return
    print_blocks(card(item))
    if not item.probe.matcher:
        say("counsel cannot tell from a log when this is broken, so it will not be measured.")
