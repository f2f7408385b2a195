"""The plugin's hooks call `run`, so what edits an agent's settings is imported only when used."""

import json
import os
import sys
from collections.abc import Callable

import click

from counsel.agents.registry import CLIENT_NAMES, USUAL
from counsel.cli.output import json_option, print_json, say, verbatim
from counsel.cli.stores import opened_store
from counsel.core.paths import shown, state_dir
from counsel.core.projects import project_of
from counsel.core.settings import agent_named


def _where(function: Callable[..., None]) -> Callable[..., None]:
    def agents(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
        from counsel.remedies import agent_hooks as hooks

        installed = [agent for agent in hooks.installed_agents() if agent in hooks.hookings()]
        return list(map(agent_named, given)) or installed or [USUAL]

    def project(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
        return given and project_of(os.path.abspath(given))

    function = click.option(
        "--agent",
        "agents",
        type=click.Choice(CLIENT_NAMES),
        metavar="NAME",
        multiple=True,
        callback=agents,
        help="Only this agent.  [default: every one installed]",
    )(function)
    return click.option(
        "--project",
        type=click.Path(exists=True, file_okay=False),
        is_flag=False,
        flag_value=".",
        callback=project,
        help="In this project's settings, instead of yours.",
    )(function)


@click.group("hook")
def command() -> None:
    """Sweep when a session ends, and mention waiting advice when one starts."""


@command.command()
@_where
def install(agents: list[str], project: str | None) -> None:
    """Add counsel's hooks, and keep the rest of the file."""
    from counsel.remedies import agent_hooks as hooks

    folder = opened_store().folder
    for agent in agents:
        changed = hooks.install(agent, project, folder)
        where = shown(hooks.hook_file(agent, project))
        say(f"{agent}: {'installed' if changed else 'already installed'} in {where}")
        if changed and (note := hooks.hooking_of(agent).trust_note):
            say(note)


@command.command()
@_where
@json_option
def status(agents: list[str], project: str | None, as_json: bool) -> None:
    """Say which of counsel's hooks are installed."""
    from counsel.remedies import agent_hooks as hooks

    folder = opened_store().folder
    found = [hooks.status(agent, project, folder) for agent in agents]
    if as_json:
        print_json([vars(each) | {"file": str(each.file)} for each in found])
        return
    for each in found:
        say(f"{each.agent}: {each.summary} ({shown(each.file)})")


@command.command()
@_where
def uninstall(agents: list[str], project: str | None) -> None:
    """Remove counsel's hooks, and nothing else."""
    from counsel.advice.ledger import every
    from counsel.cli.stores import private_store
    from counsel.remedies import agent_hooks as hooks

    db, _ = private_store()
    applied = {item.id for item in every(db) if item.applied}
    for agent in agents:
        changed = hooks.uninstall(agent, project, db.folder)
        where = shown(hooks.hook_file(agent, project))
        say(f"{agent}: {'removed from' if changed else 'none in'} {where}")
    for item in every(db):
        if item.id in applied and not item.applied:
            say(f"#{item.id} worked through one of them. counsel do {item.id} brings it back.")


@command.command()
@click.argument("action", type=click.Choice(["session-start", "session-end", "slash"]))
def run(action: str) -> None:
    """Answer an agent's hook, whose payload is on stdin. The plugin and /counsel call this."""
    from counsel import hook

    if action != "slash":
        hook.main(action, str(state_dir()))
        return
    from counsel.cli.slash import answer

    try:
        payload = dict(json.loads(sys.stdin.buffer.read()))
    except (ValueError, TypeError) as error:
        raise click.UsageError("stdin is not a hook's JSON payload.") from error
    verbatim(json.dumps(answer(payload)))
