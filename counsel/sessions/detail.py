"""Everything about one session."""

import json
from dataclasses import dataclass

from counsel.core.settings import Settings
from counsel.sessions.ids import NoSuchSession, find_session
from counsel.sessions.listing import SessionItem, items
from counsel.sessions.resume import resume_command as resume_command
from counsel.sessions.story import Story
from counsel.sessions.subagents import Subagent, subagents_of
from counsel.store import rollups, usage
from counsel.store.connection import Store
from counsel.store.usage import Slice
from counsel.usage.figures import Row, dearest_first, row_of
from counsel.usage.findings import Finding, findings_in
from counsel.usage.refresh import refresh


@dataclass
class SessionDetail(Story, SessionItem):
    cwd: str
    by_model: list[Row]
    subagents: list[Subagent]
    findings: list[Finding]
    resume: str | None


def session_detail(db: Store, settings: Settings, given: str) -> SessionDetail:
    """`given` is anything that `find_session` takes."""
    session = find_session(db, given)
    refresh(db, settings)
    # Another process may tally a live session afresh at any moment, which drops its trail.
    found = items(db, [session.id])
    if (body := rollups.trail(db, session.id)) is None:
        with db.writing():
            found, body = items(db, [session.id]), rollups.trail(db, session.id)
    if not found or body is None:
        raise NoSuchSession(f"Session {session.id} has just been pruned.")
    models = dearest_first(usage.session_groups(db, [session.id], Slice(), "model"))
    return SessionDetail(
        **vars(found[0]),
        **vars(Story.from_data(json.loads(body))),
        cwd=session.cwd,
        by_model=[row_of(group, group.key) for group in models if group.tally.requests],
        subagents=subagents_of(db, settings, session.id),
        findings=findings_in(db, session.id),
        resume=resume_command(session),
    )
