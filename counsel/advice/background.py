"""The sweep that hooks and the pet start: small, capped, and silent."""

from dataclasses import replace

from counsel.advice import ledger
from counsel.advice.sweep import Outcome, Sweep, run_sweep, waiting_turns
from counsel.capture.sync import sync
from counsel.core import clock
from counsel.core.locks import locked
from counsel.core.settings import Settings
from counsel.judge.choice import chosen_judge, unagreed_billing
from counsel.search.mirror import mirror
from counsel.store import judging
from counsel.store.connection import Store

BATCHES = 3
COOLDOWN = 15 * clock.MINUTE


class _Unwatched:
    def waiting(self) -> None:
        """Never called: a background sweep gives way to one that is running."""

    def found_locally(self, items: object) -> None:
        """Nobody is there to be told."""

    def allows(self, judge: str, turns: int, tokens: int) -> bool:
        return True

    def progress(self, spent: object) -> None:
        """Nobody is there to be told."""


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
        sweep = Sweep(settings.days, batches=BATCHES, allowance=max(0, allowance))
        judge = chosen_judge(settings, db.folder)
        waiting = waiting_turns(db, settings, sweep, judge) if judge else []
        worth_it = allowance > 0 and len(waiting) >= settings.background_turns
        worth_it = worth_it and not unagreed_billing(settings, judge)
        outcome = run_sweep(db, settings, replace(sweep, judged=worth_it), _Unwatched())
        mirror(db, settings)
        return outcome
