import sys
from pathlib import Path

import click

from counsel.agents.registry import CLIENT_NAMES, CLIENTS, agent_name
from counsel.cli.diffs import print_diff
from counsel.cli.output import confirmed, say, verbatim, warn
from counsel.cli.tables import line
from counsel.core.errors import CounselError
from counsel.core.paths import state_dir
from counsel.core.settings import agent_named
from counsel.core.wrapping import listed
from counsel.remedies import agent_hooks as hooks
from counsel.upkeep.parts import PART_NAMES, Part, commands_to_add_plugin, parts_of


@click.command("setup")
@click.option(
    "--agent",
    "agents",
    type=click.Choice(CLIENT_NAMES),
    metavar="NAME",
    multiple=True,
    help=f"Only one of {', '.join(CLIENTS)}.  [default: every one installed]",
)
@click.option(
    "--only",
    type=click.Choice(PART_NAMES),
    metavar="PART",
    multiple=True,
    help="Only hooks, mcp, command or statusline.",
)
@click.option("--dry-run", is_flag=True, help="Show each change, and make none.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--plugin", is_flag=True, help="Print the commands that install it as a plugin.")
def command(
    agents: tuple[str, ...], only: tuple[str, ...], dry_run: bool, yes: bool, plugin: bool
) -> None:
    """Add the hooks, MCP, /counsel and status line to your agents.

    It shows each change and asks. `counsel uninstall` takes them all out again.
    """
    chosen = list(dict.fromkeys(map(agent_named, agents))) or hooks.installed_agents()
    if not chosen:
        known = ", ".join(client.title for client in CLIENTS.values())
        message = f"No agent is installed here that counsel can set up ({known})."
        raise CounselError(message, "Name one with --agent.")
    if plugin:
        _print_plugin_commands(chosen)
        return
    folder, outcomes = state_dir(), []
    for agent in chosen:
        if agent not in hooks.hookings() and (not only or "hooks" in only):
            say(f"{agent_name(agent)}, hooks: it runs none, so sweeps run only when you ask.\n")
            outcomes.append("none")
        for part in parts_of(agent, folder):
            if not only or part.name in only:
                outcomes.append(_offer(part, folder, dry_run, yes))
    if "added" in outcomes:
        say("Start a new session to use it. counsel doctor checks it all.")
    elif "left" in outcomes:
        say("Nothing was changed.")
    elif not outcomes:
        say("That agent has no place for it.")
    sys.exit(1 if "failed" in outcomes else 0)


def _offer(part: Part, folder: Path, dry_run: bool, yes: bool) -> str:
    """A file that cannot be changed stops only its own part."""
    heading = f"{agent_name(part.agent)}, {part.label}"
    try:
        if part.is_from_plugin or not (planned := part.to_add(folder)):
            say(f"{heading}: {'from the plugin' if part.is_from_plugin else 'already set up'}.")
            return "there"
        line(heading, "bold")
        say(f"{part.about}\n")
        print_diff("\n".join(edit.diff for edit in planned))
        is_wanted = not dry_run and (yes or confirmed("Add this?"))
        if is_wanted:
            part.add(folder)
            note = hooks.hooking_of(part.agent).trust_note if part.name == "hooks" else ""
            say(f"Added. {note}".strip())
    except CounselError as error:
        warn(f"{heading}: {error.message} {error.hint}\n")
        return "failed"
    if not dry_run:
        say()
    return "added" if is_wanted else "left"


def _print_plugin_commands(agents: list[str]) -> None:
    commands = [each for agent in agents for each in commands_to_add_plugin(agent)]
    if not commands:
        able = listed([agent_name(agent) for agent in CLIENTS if commands_to_add_plugin(agent)])
        raise CounselError(f"The plugin is for {able}.", "Run counsel setup.")
    for each in commands:
        verbatim(each)
