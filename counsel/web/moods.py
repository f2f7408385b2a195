"""The mood, kept between visits, since working it out can mean looking at every log."""

from counsel.advice.ledger import failing, unread
from counsel.advice.mood import MoodState, current_state
from counsel.core.settings import Settings
from counsel.store import ledger
from counsel.store.connection import Store


class Moods:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._kept: tuple[object, MoodState] | None = None

    def current(self, db: Store) -> MoodState:
        """News in the ledger shows at once. The rest is as of the last `renew`."""
        kept = self._kept
        return kept[1] if kept and kept[0] == _news(db) else self.renew(db)

    def renew(self, db: Store) -> MoodState:
        self._kept = kept = (_news(db), current_state(db, self._settings))
        return kept[1]


def _news(db: Store) -> object:
    is_unread = bool(unread(db, "adopted") or unread(db, "pending"))
    return ledger.decisions(db), is_unread, len(failing(db))
