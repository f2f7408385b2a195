import click

from counsel.cli.options import days_option, project_option
from counsel.cli.output import json_option
from counsel.cli.progress import synced_store
from counsel.cli.sweeps import counsel, no_judge_option, payload_option, print_payloads
from counsel.core.settings import Settings
from counsel.sessions.filters import chosen_project
from counsel.store.connection import Store
from counsel.sweep.pipeline import Sweep


@click.command("report")
@days_option
@project_option
@no_judge_option
@payload_option
@click.option("--demo", is_flag=True, help="Report on an invented history instead of yours.")
@json_option
def command(
    days: int | None,
    project: str | None,
    no_judge: bool,
    show_payload: bool,
    demo: bool,
    as_json: bool,
) -> None:
    """Show what keeps going wrong: at most three suggestions, with evidence.

    counsel itself reads everything. The judge reads the most telling of what you typed, with
    what recurs and the project's setup, in at most 100,000 tokens.
    """

    def report(db: Store, settings: Settings) -> None:
        judged = not no_judge and (show_payload or not demo)
        sweep = Sweep(
            days or settings.days, chosen_project(db, project), one_pass=True, judged=judged
        )
        if show_payload:
            print_payloads(db, settings, sweep)
        else:
            counsel(db, settings, sweep, as_json=as_json, demo=demo)

    if demo:
        from counsel.advice.demo import demo_store

        with demo_store() as db:
            report(db, Settings())
    else:
        report(*synced_store())
