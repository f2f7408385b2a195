from collections import Counter

import click

from counsel.cli.output import confirmed, json_option, print_json, say, warn
from counsel.cli.stores import synced_store
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Session
from counsel.core.projects import project_name
from counsel.core.settings import agent_named
from counsel.core.text import count
from counsel.store.upkeep import count_events
from counsel.upkeep.prune import Pruning, prunable, prune, store_bytes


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
@click.option("--excluded", is_flag=True, help="Only what an exclusion has set aside.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and delete nothing.")
@click.option("--force", is_flag=True, help="Do not ask.")
@json_option
def command(
    days: int | None,
    agents: tuple[str, ...],
    project: str | None,
    excluded: bool,
    dry_run: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Delete old sessions from the record, for good.

    By default only terminal recordings older than the terminal_days setting go. Quotes from
    what is deleted leave the ledger. The agents' own logs stay.
    """
    if (project is not None and not project.strip()) or not all(map(str.strip, agents)):
        raise click.UsageError("--project and --agent cannot be empty.")
    db, settings = synced_store()
    named = [agent_named(name) for name in agents]
    pruning = prunable(db, settings, days, named, project, only_excluded=excluded)
    ids = list(dict.fromkeys(session.id for session in pruning.sessions + pruning.set_aside))
    events, before = count_events(db, [s.id for s in pruning.sessions]), store_bytes(db)
    what = _described(pruning, events)
    if deleting := bool(pruning) and not dry_run:
        if not (force or confirmed(f"Delete {what}? They will not be recorded again.")):
            raise CounselError("Nothing was deleted.", "Answer y, or add --force.")
        if not prune(db, settings, pruning):
            warn("Another counsel has the store open. The text leaves the disk when that ends.")
    if as_json:
        print_json({"sessions": ids, "events": events + len(pruning.visits), "deleted": deleting})
    elif deleting:
        say(f"Deleted {what}. Freed {max(0, before - store_bytes(db)) / 1e6:,.1f} MB.")
    elif pruning:
        say(f"Would delete {what}.")
    elif days is None and not (agents or project or excluded):
        say("Nothing to prune. Agent sessions are kept unless you give --older-than.")
    else:
        say("Nothing to prune.")


def _described(pruning: Pruning, events: int) -> str:
    parts = [_sessions(pruning.sessions, events)] if pruning.sessions else []
    if pruning.visits:
        parts.append(f"{count(len(pruning.visits), 'event')} of other sessions that went there")
    if pruning.set_aside:
        parts.append(f"what was set aside from {count(len(pruning.set_aside), 'session')}")
    return ", and ".join(parts)


def _sessions(sessions: list[Session], events: int) -> str:
    agents = Counter(session.agent for session in sessions).most_common()
    counts = " and ".join(count(number, f"{agent} session") for agent, number in agents)
    days = dict.fromkeys(clock.day(session.ended) for session in (sessions[0], sessions[-1]))
    names = sorted({project_name(session.project) or "no project" for session in sessions})
    where = ", ".join(names[:8])
    if len(names) > 8:
        where += f" and {len(names) - 8} more"
    return f"{counts} ({count(events, 'event')}, {' to '.join(days)}) in {where}"
