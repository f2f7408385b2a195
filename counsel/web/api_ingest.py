"""Routes for recording an agent's sessions."""

from fastapi import Response
from pydantic import BaseModel, Field

from counsel.sessions.detail import SessionDetail, session_detail
from counsel.web.access import Caller, scoped
from counsel.web.ingest import add_events, owned, start
from counsel.web.shapes import NewEvents, NewSession, Receipt
from counsel.web.site import ThisSite

ingest = scoped("ingest", "Recording")


class Started(BaseModel):
    id: str = Field(description="`api-`, then your id. Routes take it with or without `api-`.")


@ingest.post(
    "/sessions",
    status_code=201,
    responses={200: {"model": Started, "description": "It had already been started."}},
)
def start_session(site: ThisSite, key: Caller, given: NewSession, response: Response) -> Started:
    """Start a session. Only this key, or an admin key, can add to it."""
    session, is_new = start(site.db, site.settings, key, given)
    response.status_code = 201 if is_new else 200
    return Started(id=session.id)


@ingest.post("/sessions/{id}/events")
def add_session_events(site: ThisSite, key: Caller, id: str, given: NewEvents) -> Receipt:
    """Add events, all or none. They are redacted, and a `seq` that is sent again is ignored."""
    return add_events(site.db, site.settings, key, id, given.events)


@ingest.post("/sessions/{id}/summarize")
def summarize_session(site: ThisSite, key: Caller, id: str) -> SessionDetail:
    """The session's recap, tokens and cost so far. No model is called."""
    return session_detail(site.db, site.settings, owned(site.db, key, id).id)
