"""Going through an audit's fixes."""

from collections.abc import Iterable

from counsel.audit.suggesting import accept
from counsel.cli.applying import apply_aloud
from counsel.cli.output import confirmed, say, warn
from counsel.core.errors import CounselError
from counsel.core.settings import Settings
from counsel.core.suggestions import Suggestion
from counsel.remedies.apply import audited_plan
from counsel.store.connection import Store


def go_through(db: Store, settings: Settings, items: Iterable[Suggestion]) -> None:
    has_offered = False
    for item in items:
        has_offered = True
        try:
            _offer(db, settings, item)
        except CounselError as error:
            warn(f"#{item.id}: {error.message} {error.hint}".strip())
        say()
    if not has_offered:
        say("There is no fix that counsel can write for you. counsel rules lists what it found.")


def _offer(db: Store, settings: Settings, item: Suggestion) -> None:
    def agreed(question: str) -> bool:
        if is_agreed := confirmed(question):
            accept(db, item)
        return is_agreed

    plan = audited_plan(db, settings, item, only_looking=True)
    if not apply_aloud(db, settings, plan, agreed):
        say(f"To stop it being offered: counsel dismiss {item.id}")
