"""Recording what a client sends: redacted like a log, and apart from every log's sessions."""

import uuid
from dataclasses import replace
from operator import attrgetter

from counsel.agents.generic.reader import tool_action
from counsel.agents.intake import admit, settle
from counsel.capture.excluded.filtering import sifted
from counsel.capture.excluded.reach import exclusion_in
from counsel.capture.logs import account_name
from counsel.capture.projects.lookup import project_at
from counsel.core import clock
from counsel.core.events import API_PREFIX, SHELL, Batch, Event, Request, Session, key_of
from counsel.core.projects import root_of
from counsel.core.redaction import redact
from counsel.core.settings import Settings
from counsel.core.text import inert, without_escapes
from counsel.store import ingested, record, withheld
from counsel.store.connection import Store
from counsel.store.keys import Key
from counsel.store.writer import rows_of, write
from counsel.web.refusals import Refusal
from counsel.web.shapes import NewEvent, NewSession, Receipt

# With this, no client can take the id of a log that has yet to be read.


def stored_id(given: str) -> str:
    """The id under which a client's session is kept. It is its own stored id."""
    name = given.removeprefix(API_PREFIX)
    # Two ids that hold secrets would be the same once redacted.
    is_safe = redact(name) == name and redact(API_PREFIX + name) == API_PREFIX + name
    return API_PREFIX + (name if is_safe else f"{key_of(name) % 2**64:016x}")


def start(db: Store, settings: Settings, key: Key, given: NewSession) -> tuple[Session, bool]:
    """The session, and whether it is new. Starting it again changes nothing."""
    folder = inert(given.project).strip()
    at = _moment(given.started)
    session = Session(
        stored_id(given.id or str(uuid.uuid4())),
        _label(given.agent).lower() or "sdk",
        at,
        at,
        cwd=redact(folder),
        project=project_at(db, folder),
        root=redact(root_of(folder)),
        user=_label(given.user) or account_name(),
        branch=_label(given.branch),
        title=_label(given.title),
    )
    if exclusion_in(db, settings.exclude).covers(folder):
        raise Refusal(403, "That project is excluded from recording.", "See the exclude setting.")
    with db.writing():
        if record.session(db, session.id):
            return owned(db, key, session.id), False
        write(db, rows_of(Batch([session])))
        ingested.claim(db, session.id, key.id)
    return session, True


def owned(db: Store, key: Key, given: str) -> Session:
    """The session that this key may add to."""
    session = record.session(db, stored_id(given)) or record.session(db, given)
    if session is None:
        raise Refusal(404, "There is no such session.", "Start it with POST /v1/sessions.")
    if (owner := ingested.owner(db, session.id)) is None:
        raise Refusal(403, "That session came from a log, so the API cannot change it.")
    if owner != key.id and not key.allows("admin"):
        raise Refusal(403, "Another key started that session.", "Give yours another id.")
    return session


def add_events(
    db: Store, settings: Settings, key: Key, session_id: str, given: list[NewEvent]
) -> Receipt:
    """Store the events that are new, all or none. The first of each `seq` stands."""
    session, made = owned(db, key, session_id), {}
    # Redacting is the slow part, so it is done before other writers are kept waiting.
    for item in sorted(given, key=attrgetter("seq")):
        if (identity := key_of(f"api\0{session.id}\0{item.seq}")) not in made:
            made[identity] = _converted(session, identity, item)
    with db.writing():
        owned(db, key, session.id)  # It may have been pruned meanwhile.
        known = ingested.stored_keys(db, list(made))
        fresh = [pair for identity, pair in made.items() if identity not in known]
        if times := [event.at for event, _ in fresh]:
            grown = replace(session, started=min(times), ended=max(times))
            requests = [request for _, request in fresh if request]
            batch = Batch([grown], [event for event, _ in fresh], requests)
            exposed = withheld.among(db, [session.id])
            batch, exposed = sifted(exclusion_in(db, settings.exclude), batch, [grown], exposed)
            withheld.note(db, exposed)
            write(db, rows_of(batch))
    return Receipt(stored=len(fresh), repeated=len(given) - len(fresh))


def _converted(session: Session, identity: int, given: NewEvent) -> tuple[Event, Request | None]:
    at = _moment(given.at)
    event = Event(session.id, given.kind, at, given.text, key=identity, cwd=session.cwd)
    event.path, event.millis, event.actor = given.path, given.millis, _label(given.actor)
    if given.headless:
        event.mark("headless")
    if given.kind in ("call", "shell"):
        event.tool, event.exit_code = _label(given.tool) or SHELL, given.exit_code
        event.action = given.action or ("" if event.tool == SHELL else tool_action(event.tool))
        outcome = given.outcome or ("failed" if given.exit_code else "ok")
        settle(admit(event), outcome, given.output)
    else:
        admit(event)
    if given.usage is None:
        return event, None
    event.request, counts = identity, given.usage.model_dump(exclude={"model"})
    counts["cache_write"] = max(given.usage.cache_write, given.usage.cache_write_1h)
    model = _label(given.usage.model)
    return event, Request(identity, session.id, at, model, **counts, actor=event.actor)


def _moment(given: str | float | None) -> int:
    return clock.now() if given is None or int(given) > clock.horizon() else int(given)


def _label(text: str) -> str:
    return text and redact(without_escapes(text)).strip()[:200]
