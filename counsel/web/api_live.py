"""Server-sent events, which tell open pages what to fetch again."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from counsel.store import changes, ledger
from counsel.web.access import identified, presented, scoped
from counsel.web.site import Site, ThisSite

read = scoped("read", "Live")
_POLL_SECONDS = 0.1
_MOST_SESSIONS = 100


class Pulse(BaseModel):
    revision: int = Field(description="Grows whenever anything is recorded.")
    advice: int = Field(description="Changes whenever the suggestions do.")
    others: int = Field(
        description="Grows when anything else changes: the ledger, a key, a plan's limits, or the "
        "files of a setup that was lately asked about."
    )
    bad_lines: dict[str, str] = Field(
        description="By session, what could not be read of a file that `counsel open` named."
    )
    reading: float | None = Field(description="How much of a long read of the logs is done.")
    reviewed: bool = Field(description="Whether the detectors have run since the server started.")
    problem: str
    sessions: list[str] | None = Field(
        description="The sessions that grew since the last message; null if any may have."
    )
    resting: dict[str, int] = Field(
        description="Long sessions that are growing. Their events are cheap to fetch, but their "
        "figures are best left until their number here changes or goes."
    )


@read.get("/live", response_class=EventSourceResponse)
async def live(site: ThisSite, request: Request) -> AsyncIterator[Pulse]:
    """A stream with one message at once, and one after each change."""
    last, secret = None, presented(request)
    site.viewers += 1
    try:
        while not site.stopping.is_set():
            if (pulse := await run_in_threadpool(_pulse, site, secret, last)) is None:
                return
            if last is None or pulse != last.model_copy(update={"sessions": []}):
                yield pulse
            last = pulse
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        site.viewers -= 1


def _pulse(site: Site, secret: str, last: Pulse | None) -> Pulse | None:
    """None once the key has been revoked."""
    if identified(site, secret) is None:
        return None
    revision, resting = site.throttle.resting(site.db)
    pulse = Pulse(
        revision=revision,
        advice=site.reviews + ledger.decisions(site.db),
        others=site.sources.look(site.db),
        bad_lines=site.bad_lines,
        reading=site.reading,
        reviewed=site.reviews > 0,
        problem=" ".join(filter(None, list(site.problems.values()))),
        sessions=None,
        resting=resting,
    )
    if last:
        grown = changes.grown_since(site.db, last.revision, _MOST_SESSIONS)
        pulse.sessions = grown if len(grown) < _MOST_SESSIONS else None
    return pulse
