"""Making an audit afresh."""

import os
from collections.abc import Iterable, Mapping

from counsel.audit import (
    advised_lines,
    causes,
    compliance,
    faults,
    heavy_sections,
    stored_marks,
    suggesting,
    unused,
)
from counsel.audit.costs import costs
from counsel.audit.inspection import Inspection
from counsel.audit.marks import STANDINGS, TROUBLES, Audit, Mark
from counsel.core.clock import Window
from counsel.core.files import stamp_of
from counsel.core.settings import Price
from counsel.setup.project import Setup
from counsel.store import rules as stored
from counsel.store.connection import Store


def made(db: Store, project: str, window: Window, prices: Mapping[str, Price]) -> Audit:
    seen = Inspection(db, Setup(db, project), window)
    gone = (os.path.join(project, fault.subject) for fault in seen.faults if fault.kind == "gone")
    watched = {path: stamp_of(path) for path in (*(f.path for f in seen.setup.guides), *gone)}
    return Audit(
        suggesting.noted_in(marks_of(seen), seen),
        costs(seen, prices),
        len(seen.uses),
        max(window.since, min((use.started for use in seen.uses), default=0)),
        min(window.until, max((use.ended for use in seen.uses), default=0)),
        seen.setup.is_here,
        not seen.rules or stored.last_audit(db, project) is not None,
        watched,
    )


def marks_of(seen: Inspection) -> list[Mark]:
    found = [
        mark
        for part in (causes, faults, compliance, unused, heavy_sections)
        for mark in part.marks(seen)
    ]
    for mark in (mark for mark in found if mark.lead and not mark.suggestion):
        mark.suggestion = next((s.id for s in seen.suggestions if mark.lead in s.probe.leads), None)
    return _merged(advised_lines.added_to(stored_marks.added_to(found, seen), seen))


def of_files(db: Store, root: str, window: Window) -> Audit:
    """The faults in a checkout's own files. `db` need hold nothing."""
    seen = Inspection(db, Setup(db, root, is_alone=True), window)
    seen.uses, seen.rules = [], []  # With no logs there is nothing to count.
    return Audit(_merged(faults.marks(seen)))


def _merged(marks: Iterable[Mark]) -> list[Mark]:
    """The worst first. A line that is in trouble is not also said to be fine."""
    ordered = sorted(marks, key=lambda m: (STANDINGS.index(m.status), bool(m.removed), -m.sessions))
    chosen: dict[tuple[object, ...], Mark] = {}
    troubled: list[Mark] = []
    for mark in ordered:
        place = (mark.file, mark.line, mark.removed, mark.text if mark.kind == "server" else "")
        if mark.status in TROUBLES and not mark.is_covered:
            if mark.kind not in ("server", "section"):
                troubled.append(mark)
            # One line can name several things that are gone.
            apart = mark.summary if mark.fails_check else ""
            chosen.setdefault((*place, mark.status, apart), mark)
        elif not any(map(mark.meets, troubled)):
            chosen.setdefault((*place, mark.text), mark)
    return list(chosen.values())
