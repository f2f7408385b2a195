"""Parting what an exclusion covers from the rest, on its way to the store."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import starmap

from counsel.core.events import Batch, Clue, Event, Request, Session
from counsel.core.exclusion import WHOLLY, Exclusion, is_withheld
from counsel.store.writer import Rows, rows_of


def exposure(
    exclusion: Exclusion, session: Session, clues: Iterable[Clue], touching: Iterable[Event]
) -> int | None:
    """From when a session is withheld, if it is."""
    if exclusion.hides(session, [clue.value for clue in clues if clue.kind == "granted"]):
        return WHOLLY
    return min((max(event.at, 1) for event in touching), default=None)


def sifted(
    exclusion: Exclusion,
    batch: Batch,
    sessions: Iterable[Session],
    known: Mapping[str, int],
    wholes: Mapping[str, str] = {},
) -> tuple[Batch, dict[str, int]]:
    """What may be stored, and from when each session that met an excluded folder is withheld.

    `wholes` has the outputs that were cut, since the agent saw all of each.
    """
    if not exclusion:
        return batch, {}
    touching = {e.key: e for e in batch.events if exclusion.touches(e, wholes.get(e.output, ""))}
    moments = {}
    for session in sessions:
        clues = [clue for clue in batch.clues if clue.session == session.id]
        own = [event for event in touching.values() if event.session == session.id]
        found = (exposure(exclusion, session, clues, own), known.get(session.id))
        if times := [moment for moment in found if moment is not None]:
            moments[session.id] = min(times)
    kept = [event for event in batch.events if event.key not in touching]
    return _without(replace(batch, events=kept), moments), moments


def without_withheld(rows: Rows, moments: Mapping[str, int]) -> Rows:
    """Leave out what other logs have shown to be private."""
    if not moments:
        return rows
    sessions, events = starmap(Session, rows.sessions), starmap(Event, rows.events)
    batch = Batch([*sessions], [*events], [*starmap(Request, rows.requests)], [*rows.clues])
    return rows_of(_without(batch, moments))._replace(retracted=rows.retracted, limits=rows.limits)


def _without(batch: Batch, moments: Mapping[str, int]) -> Batch:
    sessions = [session for session in batch.sessions if moments.get(session.id) != WHOLLY]
    return Batch(
        # An agent makes a title from all that it has seen.
        [replace(s, title="") if s.id in moments else s for s in sessions],
        [event for event in batch.events if not is_withheld(event, moments.get(event.session))],
        [request for request in batch.requests if moments.get(request.session) != WHOLLY],
        batch.clues,
        batch.retracted,
        batch.limits,
    )
