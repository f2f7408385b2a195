import click

from counsel.advice import ledger
from counsel.advice.results import results
from counsel.cli.options import project_option
from counsel.cli.output import json_option, print_blocks, print_json, say
from counsel.cli.progress import synced_store
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.sessions.filters import chosen_project


@click.command("results")
@project_option
@json_option
def command(project: str | None, as_json: bool) -> None:
    """Show whether each fix worked, what it has saved, and what its words cost.

    It measures from the latest logs, and never calls the judge.
    """
    db, settings = synced_store()
    ledger.check_after_upgrade(db, settings)
    about = chosen_project(db, project)
    if measured := {row.item.project for row in results(db, about).rows}:
        ledger.bring_up_to_date(db, clock.last_days(settings.days), *measured)
    found = results(db, about)
    if as_json:
        print_json(found.as_json())
    elif found.rows:
        from counsel.cli.results import scoreboard

        print_blocks(*scoreboard(found))
    else:
        where = f" in {project_name(about)}" if about else ""
        step = "review goes through what is pending" if ledger.pending(db) else "report finds some"
        say(f"You have taken no fix{where} yet. counsel {step}.")
