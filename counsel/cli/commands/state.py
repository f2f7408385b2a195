import click

from counsel.advice.mood import current_state
from counsel.cli.output import json_option, print_json, verbatim
from counsel.cli.progress import private_store


@click.command("state")
@click.option("--line", is_flag=True, help="Print a few words, for a status line.")
@json_option
def command(line: bool, as_json: bool) -> None:
    """Print the pet's mood, its reason and the number of pending suggestions, as JSON."""
    if line and as_json:
        raise click.UsageError("Give --line or --json, not both.")
    state = current_state(*private_store(is_hurried=True))
    if line:
        verbatim(f"counsel: {state.line}")
    else:
        print_json(state._asdict())
