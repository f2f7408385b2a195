import click

from counsel.advice.phrases import remedy_name
from counsel.cli.commands.ledger import number_argument
from counsel.cli.output import confirmed, console, say, styled
from counsel.core.settings import load_settings
from counsel.remedies.apply import RUN_SECONDS, carry_out, note_preview
from counsel.remedies.plan import Plan, plan_for
from counsel.store.connection import open_store

_QUESTIONS = {"COPY": "Copy it to the clipboard?", "WRITE": "Write this?", "RUN": "Run this?"}
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red", "": ""}


@click.command("do")
@number_argument
@click.option("--dry-run", is_flag=True, help="Show the change, and stop.")
@click.option("--undo", is_flag=True, help="Take out what counsel wrote.")
@click.option("--team", is_flag=True, help="Write to the team's file instead of a personal one.")
@click.option("--stronger", is_flag=True, help="Apply the next stronger remedy, such as a guard.")
def command(number: int, dry_run: bool, undo: bool, team: bool, stronger: bool) -> None:
    """Apply an accepted suggestion's fix, after showing it and asking."""
    if undo and (team or stronger):
        raise click.UsageError(
            "--undo takes out the last thing written, and takes no other choice."
        )
    settings, db = load_settings(), open_store()
    plan = plan_for(db, settings, number, undo=undo, team=team, stronger=stronger)
    if plan.is_empty:
        note_preview(db, plan)
        say(f"#{number} is already applied. counsel-do {number} --undo takes it out.")
        return
    _show(plan)
    if dry_run:
        note_preview(db, plan)
        say("Dry run: nothing was changed.")
        return
    done = carry_out(db, settings, plan, lambda: confirmed(_QUESTIONS[plan.tier]))
    say(done or "Declined. Nothing was changed.")
    if done and plan.tier == "WRITE" and not undo:
        say(f"Each sweep now measures it. To take it out: counsel-do {number} --undo")


def _show(plan: Plan) -> None:
    out, remedy = console(), plan.remedy
    limit = f", with no shell, for at most {RUN_SECONDS} s" * (plan.tier == "RUN")
    what = "Undo" if plan.undoes else remedy_name(remedy)
    out.print(styled((f"#{plan.item.id} ", "bold cyan"), (plan.item.title, "bold")))
    out.print(styled((f"{plan.tier}: {what}{limit}\n", "dim")))
    for line in plan.preview.split("\n"):
        starts = (s for start, s in _DIFF_STYLES.items() if line.startswith(start))
        # Never wrapped, so that what is shown can be copied as it is.
        out.print(styled((line, next(starts) if plan.tier == "WRITE" else "")), soft_wrap=True)
    out.print()
    if remedy.backtest and not plan.undoes:
        out.print(styled(f"Backtest: it {remedy.backtest.summary}."))
    if plan.note:
        out.print(styled(plan.note))
