"""Decided advice from excluded sessions. It is set aside, and returns when they do."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from counsel.capture.excluded import set_aside
from counsel.capture.visibility import Visibility
from counsel.core.exclusion import Exclusion
from counsel.core.suggestions import EVERYWHERE, Suggestion
from counsel.store import forgetting, ledger, withheld
from counsel.store.connection import Store
from counsel.store.forgetting import Loss


class Hidden(NamedTuple):
    item: Suggestion
    waits_for: list[str]  # sessions
    files: list[str]


def hide(loss: Loss) -> None:
    for item in forgetting.forget(loss, is_private=True):
        sessions = loss.sessions.items()
        own = [name for name, project in sessions if item.project in (project, EVERYWHERE)]
        file = loss.db.folder / set_aside.FOLDER / f"{item.id}.advice"
        set_aside.write(file, Hidden(item, own or list(loss.sessions), loss.files))


def restore(db: Store, exclusion: Exclusion) -> None:
    for file, (item, sessions, files) in _set_aside(db):
        hides = Visibility(exclusion, item.project).hides
        if not withheld.among(db, sessions) and not any(map(hides, files)):
            with db.writing():
                if (stub := ledger.suggestion(db, item.id)) and stub.title == forgetting.HIDDEN:
                    item.status = stub.status if stub.status == "dismissed" else item.status
                    ledger.save(db, item, "its sessions are no longer excluded")
                    forgetting.ask_for_review(db)
            file.unlink()


def erase(db: Store, sessions: Collection[str]) -> None:
    """All that rests on any of these."""
    for file, (item, waits_for, _) in _set_aside(db):
        if any(name in sessions for name in (*waits_for, *item.session_ids)):
            file.unlink()


def _set_aside(db: Store) -> Iterator[tuple[Path, Hidden]]:
    for file in sorted((db.folder / set_aside.FOLDER).glob("*.advice")):
        yield file, set_aside.read(file, Hidden)
