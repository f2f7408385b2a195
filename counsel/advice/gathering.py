"""From the store to a project's leads."""

from counsel.advice.everywhere import POOLED, across_projects
from counsel.core.clock import Window
from counsel.core.events import TERMINAL
from counsel.core.suggestions import EVERYWHERE
from counsel.detect.leads import History, Lead
from counsel.detect.registry import leads_in
from counsel.remedies.facts import Facts
from counsel.setup.project import Setup
from counsel.store import signals
from counsel.store.connection import Store
from counsel.store.signals import Scope


def facts_in(db: Store, setup: Setup, window: Window) -> Facts:
    agents = [agent for agent in signals.agents_seen(db) if agent != TERMINAL]
    return Facts(db, Scope(setup.project, agents, window.since, window.until), setup)


def history_of(facts: Facts) -> History:
    is_pooled = facts.setup.project == EVERYWHERE
    history = History(facts.setup, facts.sessions, [] if is_pooled else facts.turns, facts.calls)
    for occurrence in signals.occurrences(facts.db, facts.scope):
        is_wanted = not is_pooled or occurrence.detector in POOLED
        if is_wanted and occurrence.session in facts.sessions:
            history.signals.setdefault(occurrence.detector, []).append(occurrence)
    return history


def gather(facts: Facts) -> list[Lead]:
    """Every lead, whether or not it recurs yet."""
    return leads_in(history_of(facts))


def leads_in_view(facts: Facts) -> list[Lead]:
    leads = gather(facts)
    return across_projects(facts.db, leads) if facts.setup.project == EVERYWHERE else leads
