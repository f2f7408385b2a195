"""The pet's mood, which the dashboard and the status line share. It never waits for a sweep."""

from typing import Literal, NamedTuple

from counsel.advice import ledger
from counsel.advice.baseline import BASELINE_DAYS, worse_week
from counsel.capture.logs import account_name, find_logs, log_folders
from counsel.capture.sync import sync_logs
from counsel.core import clock
from counsel.core.events import key_of
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.core.text import count, inert
from counsel.core.wrapping import clipped
from counsel.store import sources
from counsel.store.connection import Store
from counsel.store.ledger import waiting_ids
from counsel.store.mood import unless_busy, worked_between

Mood = Literal["proud", "stirring", "concerned", "content", "asleep"]
_QUICK_BYTES = 2_000_000


class MoodState(NamedTuple):
    mood: Mood
    pending: int
    reason: str  # one sentence, which can quote a suggestion's title

    @property
    def line(self) -> str:
        return f"{self.mood}, {self.pending:,} pending" if self.pending else self.mood


def current_state(db: Store, settings: Settings) -> MoodState:
    mood, reason = _mood(db, settings)
    return MoodState(mood, len(waiting_ids(db)), reason)


def _mood(db: Store, settings: Settings) -> tuple[Mood, str]:
    failing = ledger.failing(db)
    if not failing and (adopted := ledger.unread(db, "adopted")):
        return "proud", _news(adopted, "adopted fix", "adopted fixes")
    if new := ledger.unread(db, "pending"):
        return "stirring", _news(new, "new suggestion")
    if failing:  # It lasts until the person acts, and not only looks.
        return "concerned", _news(failing, "fix is not working", "fixes are not working")
    if change := worse_week(db, account_name()):
        return "concerned", (
            f"Friction in {change.after.rate:.1%} of this week's calls and turns, "
            f"against {change.before.rate:.1%} in the {BASELINE_DAYS} days before."
        )
    if _worked_lately(db, settings):
        return "content", "You worked in the last hour, and there is no news."
    return "asleep", "No work in the last hour, and no news."


def _news(items: list[Suggestion], noun: str, plural: str = "") -> str:
    title = inert(clipped(max(items, key=lambda item: item.score).title, 200))
    link = ", such as" if len(items) > 1 else ""
    return f"{count(len(items), noun, plural)}{link}: {title}"


def _worked_lately(db: Store, settings: Settings) -> bool:
    """New lines are read if that is quick. If not, a log that has just changed is the sign."""
    me, now = account_name(), clock.now()
    since, until = now - clock.HOUR, now + clock.MINUTE
    if worked_between(db, me, since, until):
        return True
    logs, stamps = find_logs(log_folders(settings), []), sources.stamps(db)
    read = {log: stamps.get(key_of(log.path), ("", 0, 0))[1:] for log in logs}
    unread = [log for log in read if read[log] != (log.size, log.modified)]
    changed = [log.modified // 1_000_000 for log in unread if log.user == me]
    if max(changed, default=0) < since:
        return False
    new_bytes = sum(
        log.size - read[log][0] if log.size >= read[log][0] else log.size for log in unread
    )
    if new_bytes <= _QUICK_BYTES:
        with unless_busy(db):
            if sync_logs(db, settings, unread, wait=False).logs_read:
                return worked_between(db, me, since, until)
    return any(since <= at <= until for at in changed)
