"""Which sessions a judge may read."""

from fnmatch import fnmatchcase

from counsel.capture.logs import account_name
from counsel.capture.sync import enforce_exclusions
from counsel.core.events import LOCAL, TERMINAL, Session
from counsel.core.settings import Settings
from counsel.store import record
from counsel.store.connection import Store


def judgeable(db: Store, settings: Settings, *, is_local: bool, since: int) -> set[str]:
    """The ids of sessions active since then. Nothing excluded is left in the store afterwards.

    A judge that is not local sees only what its vendor already saw, unless the settings widen that.
    """
    enforce_exclusions(db, settings)
    sessions = [s for s in record.sessions_since(db, since) if s.agent != TERMINAL]
    if is_local:
        return {session.id for session in sessions}
    me, models = account_name(), record.models_since(db, since)
    return {
        session.id
        for session in sessions
        if session.agent in settings.judge_agents
        and ((session.user == me and not session.imported) or session.user in settings.judge_also)
        and _models_allow(session, models.get(session.id, []), settings)
    }


def _models_allow(session: Session, models: list[tuple[str, str]], settings: Settings) -> bool:
    """One request to another model is enough: what was typed for it is not known to Claude."""
    return session.agent != "claude-code" or all(
        ("claude" in model.lower() and tier != LOCAL)
        or any(fnmatchcase(model.lower(), pattern.lower()) for pattern in settings.judge_also)
        for model, tier in models
    )
