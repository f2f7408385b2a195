import click

from counsel.advice import ledger
from counsel.advice.phrases import next_command
from counsel.cli.fixes import apply_aloud, show_plan
from counsel.cli.output import say
from counsel.cli.suggestions import ledger_store, number_argument
from counsel.core.settings import load_settings
from counsel.core.suggestions import UNDECIDED
from counsel.remedies.apply import audited_plan, note_preview


@click.command("do")
@number_argument
@click.option("--dry-run", is_flag=True, help="Show the change, and stop. It need not be accepted.")
@click.option("--undo", is_flag=True, help="Take out what counsel wrote.")
@click.option("--team", is_flag=True, help="Write to the team's file instead of a personal one.")
@click.option("--stronger", is_flag=True, help="Apply the next stronger remedy, such as a guard.")
def command(number: int, dry_run: bool, undo: bool, team: bool, stronger: bool) -> None:
    """Apply an accepted suggestion's fix, after showing it and asking."""
    if undo and (team or stronger):
        raise click.UsageError(
            "--undo takes out the last thing written, and takes no other choice."
        )
    settings, db = load_settings(), ledger_store()
    item = ledger.find(db, number)
    plan = audited_plan(
        db, settings, item, undo=undo, team=team, stronger=stronger, only_looking=dry_run
    )
    if plan.is_empty or not dry_run:
        apply_aloud(db, settings, plan)
        return
    show_plan(plan)
    note_preview(db, plan)
    say("Dry run: nothing was changed.")
    if item.status in UNDECIDED and not undo and (accept := next_command(item)):
        say(f"To apply it: {accept}{' --team' if team else ''}{' --stronger' if stronger else ''}")
