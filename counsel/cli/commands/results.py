import click

from counsel.advice import ledger
from counsel.advice.results import results
from counsel.cli.options import project_option
from counsel.cli.output import json_option, print_blocks, print_json, say, styled
from counsel.cli.suggestions import synced_ledger
from counsel.core import clock
from counsel.core.projects import project_name
from counsel.sessions.filters import chosen_project

_INVENTED = "DEMO: an invented month, trial and all. Your logs and ledger are untouched."


@click.command("results")
@project_option
@click.option("--demo", is_flag=True, help="Show an invented month instead of your fixes.")
@json_option
def command(project: str | None, demo: bool, as_json: bool) -> None:
    """Show whether each fix worked, what it has saved, and what its words cost.

    It measures from the latest logs, and never calls the judge.
    """
    if not demo:
        _show(project, as_json)
        return
    from counsel.cli.demo.playing import diary, invented_month, play

    with invented_month() as month:
        play(month, click.get_current_context().find_root().command)
        if not as_json:
            print_blocks(styled((_INVENTED, "reverse")), "", diary(month), "")
        _show(project, as_json, demo=True)


def _show(project: str | None, as_json: bool, *, demo: bool = False) -> None:
    db, settings = synced_ledger()
    about = chosen_project(db, project)
    if measured := {row.item.project for row in results(db, about).rows}:
        ledger.bring_up_to_date(db, clock.last_days(settings.days), *measured)
    found = results(db, about)
    if as_json:
        print_json(found.as_json() | {"demo": demo})
    elif found.rows:
        from counsel.cli.results import scoreboard

        print_blocks(*scoreboard(found))
    else:
        where = f" in {project_name(about)}" if about else ""
        step = "review goes through what is pending" if ledger.pending(db) else "report finds some"
        say(f"You have taken no fix{where} yet. counsel {step}.")
