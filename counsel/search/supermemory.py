"""Writing to a supermemory server through its SDK, within one deadline."""

import asyncio

import httpx
from supermemory import APIConnectionError, APIStatusError, AsyncSupermemory, DocumentInputParams

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import key_of
from counsel.core.locks import locked
from counsel.core.projects import project_name
from counsel.search.mirror_text import content_of
from counsel.store import record, search
from counsel.store import search_friction as friction
from counsel.store.connection import Store

CONTAINER = "counsel"
SECONDS = 30.0
_AT_ONCE = 100


def upload(db: Store, url: str, key: str) -> None:
    with locked(db.folder, "mirror", wait=False) as held:
        if held and (failure := asyncio.run(_attempt(db, url, key))):
            raise CounselError(_reason(failure))


async def _attempt(db: Store, url: str, key: str) -> BaseException | None:
    # The SDK does not check replies, so nonsense can raise anything; none of it may stop a sweep.
    work = asyncio.wait_for(_exchange(db, url, key), SECONDS)
    (failure,) = await asyncio.gather(work, return_exceptions=True)
    return failure


def _reason(failure: BaseException) -> str:
    """In our own words, since the server's could be anything."""
    if isinstance(failure, TimeoutError):
        return f"it took more than {SECONDS:g} s."
    if isinstance(failure, APIStatusError):
        return f"it answered HTTP {failure.status_code}."
    if isinstance(failure, APIConnectionError):
        return "it could not be reached."
    if isinstance(failure, CounselError):
        return failure.message
    return f"the exchange made no sense ({type(failure).__name__})."


async def _exchange(db: Store, url: str, key: str) -> None:
    target = str(key_of(url))
    # Neither a proxy nor a redirect may take the text to a host that was not checked.
    async with httpx.AsyncClient(trust_env=False, follow_redirects=False) as http:
        client = AsyncSupermemory(
            api_key=key, base_url=url, max_retries=0, timeout=None, http_client=http
        )
        while pruned := friction.orphans(db, target, _AT_ONCE):
            deleted = await client.documents.delete(CONTAINER, ids=pruned)
            # An error for one document means that it has gone already.
            _expect(deleted.count + len(deleted.errors), len(pruned))
            friction.forget_mirrored(db, target, pruned)
        while documents := _documents(db, friction.unmirrored(db, target, _AT_ONCE)):
            added = await client.documents.batch_add(CONTAINER, documents=[*documents.values()])
            _expect(added.count, len(documents))
            friction.note_mirrored(db, target, ((e, d["id"]) for e, d in documents.items()))


def _expect(handled: int, sent: int) -> None:
    if handled != sent:
        raise CounselError("it did not take all that it was sent.")


def _documents(db: Store, waiting: dict[int, str]) -> dict[int, DocumentInputParams]:
    events = record.events_by_id(db, waiting).values()
    sessions = search.sessions_by_id(db, {event.session for event in events})
    return {
        event.id: {
            "id": f"counsel-{event.key % 2**64:016x}",
            "content": content_of(event, sessions[event.session], waiting[event.id]),
            "date": clock.iso(event.at),
            "metadata": {
                "project": project_name(sessions[event.session].project),
                "agent": sessions[event.session].agent,
                "friction": waiting[event.id],
            },
        }
        for event in events
    }
