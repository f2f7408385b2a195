"""Which sessions a judge may see."""

from counsel.core.events import TERMINAL
from counsel.core.projects import is_excluded
from counsel.core.settings import Settings
from counsel.store import upkeep
from counsel.store.connection import Store


def judgeable(db: Store, settings: Settings, *, is_local: bool, since: int) -> set[str]:
    return {
        session.id
        for session in upkeep.all_sessions(db)
        if session.ended >= since and session.agent != TERMINAL
        if is_local or session.agent in settings.judge_agents
        if not is_excluded([session.project], settings.exclude)
    }
