"""Making the store agree with deny rules, links and ignore rules that came after it was written."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path

from counsel.capture.excluded import hidden_advice
from counsel.capture.visibility import WITHHELD, Visibility
from counsel.core.projects import is_within
from counsel.store import judged_proposals, record, rewriting, withheld
from counsel.store.connection import Store
from counsel.store.forgetting import Loss, instruction_files
from counsel.store.stamps import Stamp
from counsel.store.upkeep import request_scrub, scrub


def withhold_denied(db: Store, projects: Iterable[str]) -> None:
    read, newest = instruction_files(db), record.current_revision(db)
    for project in projects:
        gate = Visibility.of(db, project)
        own = [f for f in read if gate.denials.covers(f) or (project and is_within(f, project))]
        hidden = [file for file in own if gate.hides(file)]
        stamp = Stamp("denied", gate.denials.globs, project=project)
        checked = stamp.reached(db)
        # With no deny rule, all that could be new was dealt with as it was read.
        if hidden or checked is None or (gate.denials and checked != newest):
            with db.writing():
                _withhold(db, gate, project, hidden, -1 if checked is None or hidden else checked)
                if checked is None and gate.denials and judged_proposals.forget_look_ups(db):
                    request_scrub(db)
                hidden_advice.restore(db, gate.exclusion)
                stamp.keep(db, record.current_revision(db))
            scrub(db)


def _withhold(db: Store, gate: Visibility, project: str, files: list[str], checked: int) -> None:
    loss = Loss(db)
    events = withheld.showing_files(db, project, checked, any_call=bool(gate.denials))
    for event, shown in [(e, shown) for e in events if (shown := gate.event(e)) != e]:
        if session := record.session(db, event.session):
            loss.add(session, [event])
        rewriting.replace_event(db, shown)
        if event.kind == "shell":
            rewriting.replace_output(db, event.id, zlib.compress(WITHHELD.encode()))
    for name in files:
        text = Path(name).read_text("utf-8", "replace") if os.access(name, os.R_OK) else ""
        loss.add_instructions(name, text)
    if loss.sessions or loss.files:
        hidden_advice.hide(loss)
        withheld.forget_audits(db)
        request_scrub(db)
