"""Writing one project's fix for all of the person's projects.

The suggestion stays in the project where its evidence is, and is measured there. Counted over
every project, a move to one that never had the friction would look like a cure.
"""

from dataclasses import replace

from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.core.paths import shown
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.remedies import applied
from counsel.store import signals
from counsel.store.connection import Store

# The others change or run a project's own files, or widen what an agent may do.
_KINDS = ("rule", "command", "subagent", "hint", "guard")


def widened(db: Store, item: Suggestion, step: int, *, team: bool) -> Suggestion:
    """The suggestion to make the plan from. It is never saved."""
    offer, undo = item.remedies[step], f"First run counsel do {item.id} --undo"
    if team:
        raise CounselError(f"#{item.id} is applied in all of your projects.", undo)
    if offer.kind not in _KINDS:
        message = f"#{item.id} is for its own project: no {offer.kind} is applied everywhere."
        raise CounselError(message, "Leave out --everywhere.")
    if any(write.team for write in applied.writes(db, item.id) if write.step in item.rivals(step)):
        raise CounselError(f"#{item.id} is in your team's files.", undo)
    names_it = item.project in offer.text or shown(item.project) in offer.text
    if names_it and not offer.is_everywhere:
        message = f"#{item.id} names {shown(item.project)}, which is one project's folder."
        raise CounselError(message, f"Reword it with: counsel ledger edit {item.id}")
    agents = sorted({*item.agents, *CLIENTS.keys() & signals.agents_seen(db)})
    return replace(item, project=EVERYWHERE, agents=agents)
