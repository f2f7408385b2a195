"""A note that a person or an agent adds to a recorded session."""

from counsel.agents.intake import admit
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Batch, Event, Session, key_of
from counsel.store import search_index
from counsel.store.connection import Store
from counsel.store.writer import rows_of, write

LONGEST_NOTE = 4000


def add_note(db: Store, session: Session, text: str, author: str = "") -> Event:
    """Store it redacted. The same words from the same author are one note, so a retry is safe."""
    text = text.encode(errors="replace").decode().strip()
    if not 0 < len(text) <= LONGEST_NOTE:
        raise CounselError(f"A note needs from 1 to {LONGEST_NOTE:,} characters.")
    note = admit(Event(session.id, "note", clock.now(), text, tool=author, cwd=session.cwd))
    note.key = key_of(f"note\0{session.id}\0{author}\0{note.text}")
    with db.writing():
        write(db, rows_of(Batch([session], [note])))
        note.id = search_index.event_id(db, note.key)
    if not note.id:
        raise CounselError(f"Session {session.id} has been pruned.")
    return note
