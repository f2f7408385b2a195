import click

from counsel.cli.output import say
from counsel.cli.progress import progress_bar
from counsel.cli.stores import synced_store
from counsel.core.text import count
from counsel.store.upkeep import count_sessions
from counsel.upkeep.rebuild import rebuild


@click.command("rebuild")
def command() -> None:
    """Recompute findings, totals, recaps and the search index.

    It works from the record, so sessions whose logs are gone are kept. So are your decisions
    and the judge's answers.
    """
    db, settings = synced_store()
    with progress_bar("Rebuilding") as advance:
        rebuild(db, settings, advance)
    say(f"Rebuilt from {count(count_sessions(db), 'session')}.")
