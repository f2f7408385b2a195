import click

from counsel.capture.traces import sync_file, unread_lines
from counsel.cli.output import json_option, print_json, say, warn
from counsel.cli.stores import opened_store
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.core.text import count
from counsel.store import record, upkeep

_MOST_LISTED = 20


@click.command("import")
@click.argument("file", type=click.Path(exists=True))
@click.option("--user", default="", metavar="NAME", help="Whose work it is.  [default: you]")
@json_option
def command(file: str, user: str, as_json: bool) -> None:
    """Record one trace, or one agent's log or database.

    It also reads what `opencode export` prints. Importing a file again adds only what is new.
    """
    db = opened_store()
    trace = sync_file(db, load_settings(), file, user)
    if not trace.agent:
        raise CounselError(
            f"{file} has no whole record in it.", "A trace has one JSON object on each line."
        )
    for problem in trace.problems:
        warn(problem)
    if unread := unread_lines(file, trace):
        warn(unread)
    events = upkeep.count_events(db, trace.sessions)
    if as_json:
        found = {"agent": trace.agent, "sessions": trace.sessions, "events": events}
        print_json(
            found | {"changed": trace.changed, "skipped_lines": trace.skipped + trace.is_torn}
        )
        return
    held = f"{count(len(trace.sessions), 'session')}, {count(events, 'event')}"
    log = f"{'an' if trace.agent[0] in 'aeiou' else 'a'} {trace.agent} log"
    say(f"{'Read' if trace.changed else 'Nothing new in'} {log}: {held}.")
    for name in trace.sessions[:_MOST_LISTED]:
        session = record.session(db, name)
        say(f"  {name}  {session.title if session else ''}".rstrip())
    owners = {s.user for name in trace.sessions if (s := record.session(db, name))} - {user}
    if user and owners:
        warn(f"It was already on record as {', '.join(sorted(owners))}'s, and stays so.")
    if not trace.sessions:
        warn("Nothing is on record from it: its sessions are empty, excluded or pruned.")
