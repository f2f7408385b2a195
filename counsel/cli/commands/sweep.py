import click

from counsel.cli.options import current_project, days_option, project_option
from counsel.cli.output import json_option
from counsel.cli.stores import opened_store, private_store, synced_store
from counsel.cli.sweeps import (
    counsel,
    no_judge_option,
    payload_option,
    print_look_ups,
    print_payloads,
)
from counsel.core.settings import load_settings
from counsel.sessions.filters import chosen_project
from counsel.sweep.request import DEFAULT_BATCHES, Sweep


@click.command("sweep")
@click.option("--full", is_flag=True, help="Judge every batch.")
@click.option(
    "--batches",
    type=click.IntRange(1),
    help=f"Judge this many of the densest batches.  [default: {DEFAULT_BATCHES}]",
)
@days_option
@project_option
@no_judge_option
@payload_option
@click.option(
    "--show-look-ups", is_flag=True, help="Print what the judge has looked up, and was told."
)
@json_option
@click.option("--background", is_flag=True, hidden=True)
def command(
    full: bool,
    batches: int | None,
    days: int | None,
    project: str | None,
    no_judge: bool,
    show_payload: bool,
    show_look_ups: bool,
    as_json: bool,
    background: bool,
) -> None:
    """Have the judge read what it has not read yet, and measure accepted fixes.

    Each turn is judged once, so an interrupted sweep carries on where it stopped.
    """
    if full and batches:
        raise click.UsageError("Give --full or --batches, not both.")
    if background:
        from counsel.sweep.background import background_sweep

        background_sweep(opened_store(), load_settings())
        return
    if show_look_ups:
        print_look_ups(private_store()[0], as_json=as_json)
        return
    db, settings = synced_store()
    most = None if full else batches or DEFAULT_BATCHES
    about, here = chosen_project(db, project), current_project(db)
    sweep = Sweep(days or settings.days, about, most, judged=not no_judge, first=here)
    if show_payload:
        print_payloads(db, settings, sweep)
    else:
        counsel(db, settings, sweep, as_json=as_json)
