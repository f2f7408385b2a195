"""Adding the person's own note to a recording."""

import os

from counsel.capture.excluded.reach import exclusion_in
from counsel.capture.notes import add_note
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Event, Session
from counsel.core.settings import Settings
from counsel.store import record, terminal
from counsel.store.connection import Store
from counsel.terminal.filing import session_of
from counsel.terminal.places import place_at
from counsel.terminal.recordings import own_shell


def annotate(db: Store, settings: Settings, text: str, session: Session | None) -> Event:
    return add_note(db, session or _current_session(db, settings), text)


def _current_session(db: Store, settings: Settings) -> Session:
    """This terminal's, or else the latest recording in this project."""
    place = place_at(os.getcwd())
    if exclusion_in(db, settings.exclude).covers(place.cwd):
        raise CounselError("This folder is excluded from the record.", "See the exclude setting.")
    if shell := own_shell(db):
        return session_of(shell, place, clock.now())
    for command in terminal.recent_commands(db, terminal.Wanted(place.project), 1):
        if session := record.session(db, command.session):
            return session
    hint = "Start `counsel shell`, or name any session with --session."
    raise CounselError("No terminal has been recorded in this project.", hint)
