"""Short ids, and finding a session by the start of its id."""

from collections.abc import Callable
from itertools import takewhile
from operator import eq

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import API_PREFIX, Session
from counsel.core.patterns import regex
from counsel.core.projects import project_name
from counsel.store import browsing
from counsel.store.connection import Store

_SHORT = 8
_LABEL = regex(rf"{API_PREFIX}|[a-z]{{2,8}}_")
_MOST_MATCHES = 10


class NoSuchSession(CounselError):
    """No session, or more than one, has an id that starts this way."""


def short_id(db: Store, session: str) -> str:
    others = browsing.neighbours(db, session)
    shared = [sum(takewhile(bool, map(eq, session, other))) for other in others]
    return session[: max(len(start_of_id(session)), max(shared, default=0) + 1)]


def start_of_id(session: str) -> str:
    """Enough to find it by, as a rule. What all ids of its kind start with does not count."""
    label = _LABEL.match(session)
    return session[: _SHORT + (label.end() if label else 0)]


def sessions_meant(
    db: Store, given: str, most: int, is_visible: Callable[[Session], bool] | None = None
) -> list[Session]:
    """The one that has this id, or else those whose ids start with it."""
    if not (prefix := _typed(given)):
        return []
    found = list(filter(is_visible, browsing.sessions_starting(db, prefix, most)))
    return found[:1] if found and found[0].id == prefix else found


def find_session(db: Store, given: str) -> Session:
    """By its id, the start of its id, or "last"."""
    prefix = _typed(given)
    found = sessions_meant(db, prefix, _MOST_MATCHES)
    is_whole_id = any(session.id == prefix for session in found)
    if prefix.lower() == "last" and not is_whole_id and (latest := browsing.latest_session(db)):
        return latest
    if prefix and not found:
        found = browsing.sessions_starting(db, prefix.lower(), _MOST_MATCHES)
    if len(found) == 1:
        return found[0]
    if not found:
        raise NoSuchSession(
            f"No session's id starts with {prefix[:80]!r}.", "Run `counsel sessions`."
        )
    lines = (f"{s.id}  {clock.minute(s.ended)}  {project_name(s.project)}" for s in found)
    raise NoSuchSession(f"More than one session's id starts with {prefix}.", "\n".join(lines))


def _typed(given: str) -> str:
    """SQLite refuses a lone surrogate."""
    return given.encode(errors="replace").decode().strip()
