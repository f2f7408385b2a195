"""The sweep that hooks and the pet start: small, capped, and silent."""

from counsel.advice import ledger
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.judge.choice import seats
from counsel.search.mirror import mirror
from counsel.store import judging
from counsel.store.connection import Store
from counsel.sweep.pipeline import Outcome, run_sweep
from counsel.sweep.request import Sweep, Watcher, work_for

COOLDOWN = 15 * clock.MINUTE


def background_sweep(db: Store, settings: Settings) -> Outcome | None:
    """None when it is too soon after the last one, or one is running."""
    with locked(db.folder, "background", wait=False) as held:
        now = clock.now()
        if not held or 0 <= now - int(db.get("background_at", "0")) < COOLDOWN:
            return None
        db.put("background_at", str(now))
        sync(db, settings)
        ledger.bring_up_to_date(db, clock.last_days(settings.days))
        allowance = settings.background_tokens - judging.background_tokens(db, now - clock.DAY)
        sweep = Sweep(settings.days, allowance=max(0, allowance))
        judges = seats(settings, db.folder)
        waiting = sum(len(work_for(db, settings, sweep, seat).turns) for seat in judges)
        worth_it = allowance > 0 and waiting >= settings.background_turns
        outcome = run_sweep(db, settings, sweep._replace(judged=worth_it), Watcher())
        mirror(db, settings)
        return outcome
