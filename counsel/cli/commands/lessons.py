import click

from counsel.advice.lessons import advice_of, as_markdown, lessons
from counsel.cli.options import project_option
from counsel.cli.output import json_option, print_json, warn
from counsel.cli.suggestions import ledger_store
from counsel.sessions.filters import chosen_project


@click.command("lessons")
@project_option
@json_option
def command(project: str | None, as_json: bool) -> None:
    """Print the advice that is in force as Markdown, for any agent's memory."""
    db = ledger_store()
    items = lessons(db, chosen_project(db, project))
    if as_json:
        print_json([item.as_json() | {"advice": advice_of(item)} for item in items])
    elif items:
        click.echo(as_markdown(items), nl=False)
    else:
        warn("No lessons yet. A rule or a hint is one once accepted, and an edit once applied.")
