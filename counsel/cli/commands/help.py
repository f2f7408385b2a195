"""`counsel help`."""

import click

from counsel.cli.help_groups import GROUPS, NAMES, load, unknown, write_commands


@click.command()
@click.argument("words", metavar="[GROUP | all | COMMAND...]", nargs=-1)
@click.pass_context
def command(context: click.Context, words: tuple[str, ...]) -> None:
    """List a group's commands or all of them, or explain one command."""
    context, topic = context.find_root(), " ".join(words).lower()
    if topic in (*GROUPS, "all"):
        formatter = context.make_formatter()
        for group in GROUPS if topic == "all" else [topic]:
            write_commands(formatter, group)
        click.echo(formatter.getvalue(), nl=False)
        return
    for word in topic.split():
        context = _inside(context, word)
    click.echo(context.get_help())


def _inside(context: click.Context, name: str) -> click.Context:
    found = getattr(context.command, "commands", {}).get(name)
    if not context.parent and name in NAMES:
        found = load(name)
    if found is None:
        others = getattr(context.command, "commands", ()) if context.parent else (*NAMES, *GROUPS)
        raise unknown(name, others)
    return click.Context(found, context, name)
