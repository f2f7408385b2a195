"""Reading stored calls again, so that a better classifier improves old history."""

from counsel.core.versions import VERSION
from counsel.store.connection import Store
from counsel.store.stamps import Stamp

_STAMP = Stamp("meanings")


def refresh_meanings(db: Store) -> None:
    if _STAMP.holds(db, VERSION):
        return
    from copy import copy

    from counsel.agents.classifying import reinterpret
    from counsel.agents.registry import AGENTS
    from counsel.store import record, upkeep, writer

    for session in upkeep.all_sessions(db):
        changed, agent = [], AGENTS.get(session.agent)
        for stored in record.events_of(db, session.id):
            if stored.kind == "call":
                reinterpret(fresh := copy(stored))
                is_stated = stored.error and stored.output.startswith(stored.error)
                if agent and agent.describes_calls and is_stated:
                    fresh.error = stored.error
                if fresh != stored:
                    changed.append(fresh)
        if changed:
            writer.write_meanings(db, session.id, changed)
    _STAMP.keep(db, VERSION)
