import os
from collections import Counter

import click

from counsel.cli.output import confirmed, json_option, print_json, say, warn
from counsel.cli.progress import synced_store
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Session
from counsel.core.projects import project_name
from counsel.core.settings import agent_named
from counsel.core.text import count
from counsel.sessions.filters import chosen_project
from counsel.store.upkeep import count_events
from counsel.upkeep.prune import prunable, prune, store_bytes


@click.command("prune")
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(0),
    metavar="DAYS",
    help="Every session, agents' too, that ended more than this many days ago.",
)
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent's.")
@click.option(
    "--project", metavar="PATH|NAME", help="Only this project, and any inside its folder."
)
@click.option("--dry-run", is_flag=True, help="Say what would go, and delete nothing.")
@click.option("--force", is_flag=True, help="Do not ask.")
@json_option
def command(
    days: int | None,
    agents: tuple[str, ...],
    project: str | None,
    dry_run: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Delete old sessions from the archive, for good.

    By default only terminal recordings older than the terminal_days setting go. The ledger and
    its quotes stay, and so do the agents' own logs.
    """
    if (project is not None and not project.strip()) or not all(map(str.strip, agents)):
        raise click.UsageError("--project and --agent cannot be empty.")
    db, settings = synced_store()
    is_path = project and (os.sep in project or os.path.isdir(project))
    folder = (
        os.path.abspath(os.path.expanduser(project))
        if project and is_path
        else chosen_project(db, project)
    )
    sessions = prunable(db, settings, days, [agent_named(name) for name in agents], folder)
    ids = [session.id for session in sessions]
    events, before = count_events(db, ids), store_bytes(db)
    what = _described(sessions, events) if sessions else ""
    if deleting := bool(sessions) and not dry_run:
        if not (force or confirmed(f"Delete {what}? They will not be recorded again.")):
            raise CounselError("Nothing was deleted.", "Answer y, or add --force.")
        if not prune(db, settings, sessions):
            warn("Another counsel has the store open. The text leaves the disk when that ends.")
    if as_json:
        print_json({"sessions": ids, "events": events, "deleted": deleting})
    elif deleting:
        say(f"Deleted {what}. Freed {max(0, before - store_bytes(db)) / 1e6:,.1f} MB.")
    elif sessions:
        say(f"Would delete {what}.")
    else:
        kept = " Agent sessions are kept unless you give --older-than."
        say("Nothing to prune." + kept * (days is None and not agents and not project))


def _described(sessions: list[Session], events: int) -> str:
    agents = Counter(session.agent for session in sessions).most_common()
    counts = " and ".join(count(number, f"{agent} session") for agent, number in agents)
    days = dict.fromkeys(clock.day(session.ended) for session in (sessions[0], sessions[-1]))
    names = sorted({project_name(session.project) or "no project" for session in sessions})
    where = ", ".join(names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8)
    return f"{counts} ({count(events, 'event')}, {' to '.join(days)}) in {where}"
