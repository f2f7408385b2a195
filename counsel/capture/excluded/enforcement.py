"""Making the store agree with the `exclude` setting. Call these under the sync lock."""

import os
from collections.abc import Sequence
from pathlib import Path

from counsel.agents.registry import AGENTS
from counsel.capture.excluded import hidden_advice, set_aside
from counsel.capture.excluded.filtering import exposure
from counsel.capture.excluded.reach import exclusion_in
from counsel.core.events import TERMINAL, Clue, Event, Session
from counsel.core.exclusion import WHOLLY, Exclusion, is_withheld
from counsel.store import bundles, clues, judged_proposals, sources, terminal, withheld
from counsel.store.connection import Store
from counsel.store.forgetting import Loss, instruction_files
from counsel.store.upkeep import request_scrub


def take_out_excluded(db: Store, folders: Sequence[str]) -> int:
    """Set aside what is excluded. Returns how many sessions that was from."""
    exclusion, loss = exclusion_in(db, folders), Loss(db)
    with db.writing():
        checked = withheld.checked_up_to(db, exclusion.stamp)
        for session in clues.grown(db, checked) if exclusion else ():
            _set_aside(loss, exclusion, session, checked)
        sources.forget_sessions(db, list(loss.sessions))
        if exclusion and not withheld.is_enforced(db, folders):
            _forget_setup(loss, exclusion)
        hidden_advice.hide(loss)
        withheld.mark_enforced(db, folders, exclusion.stamp)
    return len(loss.sessions)


def _forget_setup(loss: Loss, exclusion: Exclusion) -> None:
    """Advice and look-ups may have quoted a file there, though no session went near it."""
    for name in filter(exclusion.covers, instruction_files(loss.db)):
        text = Path(name).read_text("utf-8", "replace") if os.access(name, os.R_OK) else ""
        loss.add_instructions(name, text)
    if judged_proposals.forget_look_ups(loss.db) or loss.files:
        request_scrub(loss.db)


def _set_aside(loss: Loss, exclusion: Exclusion, session: Session, checked: int) -> None:
    db = loss.db

    def touches(event: Event) -> bool:
        is_recorded = session.agent == TERMINAL
        return _touches(exclusion, event, terminal.kept_of(db, event.id) if is_recorded else None)

    since, events = withheld.since(db, session.id), []
    found = exposure(exclusion, session, clues.of_session(db, session.id), ())
    if found is None and since != WHOLLY:
        events = list(filter(touches, withheld.events_after(db, session.id, checked)))
        found = exposure(exclusion, session, (), events)
    if not (moments := [moment for moment in (since, found) if moment is not None]):
        return
    since, bundle = min(moments), bundles.bundle_of(db, session.id)
    withheld.note(db, {session.id: since})
    ids = {event.id for event in events} | {
        e.id for e in set_aside.events_in(bundle) if is_withheld(e, since)
    }
    if since != WHOLLY and not ids and (not session.title or session.agent == TERMINAL):
        return
    taken, rest = (bundle, None) if since == WHOLLY else bundles.split(bundle, ids)
    set_aside.add(db.folder, taken)
    loss.add(session, set_aside.events_in(taken))
    bundles.take_out(db, taken, rest)
    if agent := AGENTS.get(session.agent):
        drop = agent.reader_class().drop_copies
        drop(session.id, lambda call: since == WHOLLY or exclusion.touches(call))


def _touches(exclusion: Exclusion, event: Event, kept: tuple[bytes, str] | None) -> bool:
    """`kept` is a recorded terminal command's whole output, and the places that it went to."""
    output, places = kept or (b"", "")
    is_there = any(map(exclusion.covers, places.splitlines()))
    return is_there or exclusion.touches(event, terminal.unpacked(output))


def bring_back(db: Store, folders: Sequence[str]) -> None:
    """Return to the store whatever was set aside and is no longer excluded."""
    exclusion = exclusion_in(db, folders)
    withheld.forget(db)
    for bundle in set_aside.bundles(db.folder):
        session, events = set_aside.session_in(bundle), set_aside.events_in(bundle)
        kept = {row["event"]: (row["output"], row["places"]) for row in bundle["terminal_commands"]}
        touching = [event for event in events if _touches(exclusion, event, kept.get(event.id))]
        shown = [Clue(**row) for row in bundle.get("clues", ())]
        if (since := exposure(exclusion, session, shown, touching)) is None:
            with db.writing():
                bundles.put_back(db, bundle)
            set_aside.remove(db.folder, session)
            continue
        withheld.note(db, {session.id: since})
        if since != WHOLLY:
            ids = {event.id for event in touching} | {e.id for e in events if is_withheld(e, since)}
            staying, returning = bundles.split(bundle, ids)
            with db.writing():
                bundles.put_back(db, returning)
            set_aside.replace(db.folder, staying)
    hidden_advice.restore(db, exclusion)
