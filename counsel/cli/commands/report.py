import click

from counsel.cli.options import current_project, days_option, project_option
from counsel.cli.output import json_option
from counsel.cli.stores import RestOfTheLogs, store_for_a_report
from counsel.cli.sweeps import counsel, no_judge_option, payload_option, print_payloads
from counsel.core.settings import Settings
from counsel.sessions.filters import chosen_project
from counsel.store.connection import Store
from counsel.sweep.request import Sweep


@click.command("report")
@days_option
@project_option
@no_judge_option
@payload_option
@click.option("--demo", is_flag=True, help="Report on an invented history instead of yours.")
@click.option("--leads", is_flag=True, help="Also list all that recurs and has no remedy.")
@json_option
def command(
    days: int | None,
    project: str | None,
    no_judge: bool,
    show_payload: bool,
    demo: bool,
    leads: bool,
    as_json: bool,
) -> None:
    """Show what keeps going wrong: at most three suggestions, with evidence.

    Inside a project, it is about that project. The judge reads the most telling of what you
    typed and investigates what recurs, and is shown at most 100,000 tokens.
    """

    def report(db: Store, settings: Settings, rest: RestOfTheLogs | None = None) -> None:
        here = None if demo else current_project(db)
        about = chosen_project(db, project) or here
        judged = not no_judge and (show_payload or not demo)
        sweep = Sweep(days or settings.days, about, one_pass=True, judged=judged, first=here)
        sweep = sweep._replace(may_widen=not project)
        if show_payload:
            print_payloads(db, settings, sweep)
        else:
            counsel(db, settings, sweep, as_json=as_json, demo=demo, all_leads=leads, rest=rest)

    if demo:
        from counsel.advice.demo import demo_store

        with demo_store() as db:
            report(db, Settings())
    else:
        report(*store_for_a_report(is_judged=not (no_judge or project or show_payload)))
