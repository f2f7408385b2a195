"""Which sessions a judge may see. `visibility.py` says which files."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from counsel.agents.registry import CLIENTS
from counsel.capture.excluded.denied import withhold_denied
from counsel.capture.logs import account_name
from counsel.capture.sync import enforce_exclusions
from counsel.core.events import LOCAL, TERMINAL, Session
from counsel.core.settings import Settings
from counsel.store import record
from counsel.store.connection import Store
from counsel.store.record import Served


def judgeable(
    db: Store,
    settings: Settings,
    agents: Collection[str] | None,
    provider: str = "",
    named: Collection[str] = (),
) -> set[str]:
    """The sessions of these agents that a judge may see, or of any for one on this machine.

    Any other judge sees only what its `provider` already saw, unless the settings widen that,
    as they do for the `named` agents. Nothing excluded or denied is left in the store afterwards.
    """
    enforce_exclusions(db, settings)
    withhold_denied(db, record.projects(db))
    sessions = [s for s in record.sessions_since(db, 0) if s.agent != TERMINAL]
    if agents is None:
        return {session.id for session in sessions}
    me, served = account_name(), record.served_to(db, agents)
    return {
        session.id
        for session in sessions
        if session.agent in agents
        and ((session.user == me and not session.imported) or session.user in settings.judge_also)
        and _was_seen(session, served.get(session.id, []), provider, named, settings)
    }


def _was_seen(
    session: Session,
    requests: list[Served],
    provider: str,
    named: Collection[str],
    settings: Settings,
) -> bool:
    """One request that went elsewhere is enough: what was typed for it is not known here."""
    client = CLIENTS.get(session.agent)
    if not (client and client.judge):  # It is sent only because `judge_agents` names it.
        return True
    is_named = session.agent in named

    def allows(request: Served) -> bool:
        model = request.model.lower()
        if any(fnmatchcase(model, pattern.lower()) for pattern in settings.judge_also):
            return True
        if client.plan_models and not request.provider:  # Only the model tells who ran it.
            return request.tier != LOCAL and any(word in model for word in client.plan_models)
        return (is_named and request.tier != LOCAL) or request.provider == provider != ""

    # A client of many providers may have been set to any of them.
    return all(map(allows, requests)) if requests else is_named or bool(client.plan_models)
