import click

from counsel.cli.output import say
from counsel.cli.stores import opened_store
from counsel.core.settings import load_settings
from counsel.sessions.ids import find_session, short_id
from counsel.terminal.notes import annotate


@click.command("annotate")
@click.argument("note", nargs=-1, required=True)
@click.option("--session", metavar="ID", help="Any recorded session, in place of this terminal's.")
def command(note: tuple[str, ...], session: str | None) -> None:
    """Add a note to this terminal's recording."""
    db = opened_store()
    chosen = None if session is None else find_session(db, session)
    added = annotate(db, load_settings(), " ".join(note), chosen)
    say(f"Added to session {short_id(db, added.session)}.")
