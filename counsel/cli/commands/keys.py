from typing import cast

import click

from counsel.cli.output import console, json_option, print_json, say, styled, verbatim
from counsel.cli.stores import opened_store
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.store import keys


@click.group("keys", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List API keys, and create or revoke one."""
    context.obj = as_json
    if not context.invoked_subcommand:
        context.invoke(list_)


@command.command("list")
@json_option
@click.pass_obj
def list_(group_json: bool, as_json: bool) -> None:
    """List every key, without its secret."""
    known = keys.listed(opened_store())
    if as_json or group_json:
        print_json([key.as_json() for key in known])
        return
    if not known:
        say("There are no keys. Make one with: counsel keys create NAME")
        return
    from rich.table import Table

    headings = ("#", "Name", "Key", "Scopes", "A minute", "Created", "Last used", "")
    table = Table(*headings, box=None, pad_edge=False, header_style="dim")
    for key in known:
        limit = {None: "default", 0: "no limit"}.get(key.rate_limit, str(key.rate_limit))
        used = clock.minute(key.used) if key.used else "never"
        cells = (key.name, f"{key.prefix}…", key.scopes, limit, clock.day(key.created), used)
        state = "revoked" if key.revoked else ""
        table.add_row(str(key.id), *map(styled, cells), state, style="dim" if state else "")
    console().print(table)


def _scopes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[keys.Scope]:
    names = " ".join(given).lower().replace(",", " ").split()
    if not names or not set(names) <= set(keys.SCOPES):
        raise click.BadParameter(f"use {', '.join(keys.SCOPES)}.")
    return cast(list[keys.Scope], names)


@command.command()
@click.argument("name")
@click.option(
    "--scope",
    "scopes",
    metavar="ingest|read|admin",
    multiple=True,
    default=["ingest"],
    show_default=True,
    callback=_scopes,
    help="Repeat it for more than one. admin includes the rest.",
)
@click.option(
    "--rate-limit",
    type=click.IntRange(0, keys.MOST_REQUESTS),
    help="Requests a minute, or 0 for no limit.  [default: the rate_limit setting]",
)
@json_option
@click.pass_obj
def create(
    group_json: bool, name: str, scopes: list[keys.Scope], rate_limit: int | None, as_json: bool
) -> None:
    """Make a key, and print it this once."""
    if not name.strip():
        raise click.BadParameter("say what the key is for.", param_hint="NAME")
    key, secret = keys.create(opened_store(), name, scopes, rate_limit)
    if as_json or group_json:
        print_json(key.as_json() | {"key": secret})
        return
    click.echo(f"Key {key.id} ({key.scopes}). Copy it now: it is not shown again.", err=True)
    verbatim(secret)


@command.command()
@click.argument("number", metavar="N", type=int)
@json_option
@click.pass_obj
def revoke(group_json: bool, number: int, as_json: bool) -> None:
    """Revoke a key. It is refused from the next request on."""
    if (key := keys.revoke(opened_store(), number)) is None:
        raise CounselError(f"There is no key {number}.", "counsel keys")
    if as_json or group_json:
        print_json(key.as_json())
    else:
        say(f"Key {key.id} is revoked: {key.name}")
