"""The audit of a project's setup. It is kept, and made again only when something has changed."""

import msgspec

from counsel.advice.ledger import every
from counsel.audit.marks import Audit
from counsel.core import clock
from counsel.core.clock import Window
from counsel.core.events import key_of
from counsel.core.projects import is_here
from counsel.core.settings import Settings
from counsel.core.versions import VERSION
from counsel.setup import git
from counsel.setup.places import files_stamp
from counsel.store import judging, ledger, signals
from counsel.store import rules as stored
from counsel.store.connection import Store
from counsel.store.stamps import Stamp


def audit(db: Store, settings: Settings, project: str, window: Window) -> Audit:
    """Call `bring_up_to_date` before it, so that harm can be traced to its line."""
    stamps = setup_stamp(project), fixes_stamp(db, project), record_stamp(db, project, window)
    basis = (VERSION, settings.prices, stamps)
    stamp = Stamp("audit", basis, project=project)
    if stamp.holds(db) and (body := stored.saved_audit(db, project)):
        kept = msgspec.json.decode(body, type=Audit)
        if not kept.has_changed_files:
            return kept
    from counsel.audit.assembly import made

    found = made(db, project, window, settings.prices)
    with db.writing():
        stored.save_audit(db, project, msgspec.json.encode(found))
        stamp.keep(db)
    return found


def setup_stamp(project: str) -> object:
    return files_stamp(project), key_of(git.state_of(project)) if is_here(project) else 0


def fixes_stamp(db: Store, project: str) -> object:
    own = (item for item in every(db) if item.project in (project, ""))
    return [(item.id, item.status, item.fix.state, item.has_failed) for item in own]


def record_stamp(db: Store, project: str, window: Window) -> object:
    own = (item for item in ledger.suggestions(db) if item.project in (project, ""))
    advice = [(item.id, item.occurrences) for item in own]
    activity = signals.activity(db, window.since).get(project)
    judged = judging.answers(db), stored.last_audit(db, project) is None
    return activity, window.days, clock.now() // clock.HOUR, advice, judged
