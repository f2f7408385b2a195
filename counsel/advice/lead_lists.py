"""What recurs and has no remedy, as facts for the person."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from counsel.core.suggestions import Evidence
from counsel.store import judged_proposals
from counsel.store.connection import Store


class OpenLead(msgspec.Struct):
    project: str
    about: str
    sessions: int
    occurrences: int
    evidence: list[Evidence]
    burden: float
    reason: str = ""  # why the judge gave it no remedy

    def as_json(self) -> dict[str, Any]:
        shown = {
            name: getattr(self, name) for name in ("about", "project", "sessions", "occurrences")
        }
        return shown | {
            "evidence": [e.as_json() for e in self.evidence],
            "reason": self.reason or None,
        }


def keep(db: Store, project: str, leads: Sequence[OpenLead]) -> None:
    judged_proposals.save_open_leads(db, project, msgspec.json.encode(leads))


def open_leads(db: Store, projects: Iterable[str]) -> list[OpenLead]:
    """As of the last review, the most costly first."""
    bodies = judged_proposals.open_leads(db, projects)
    found = (lead for body in bodies for lead in msgspec.json.decode(body, type=list[OpenLead]))
    return sorted(found, key=lambda lead: -lead.burden)
