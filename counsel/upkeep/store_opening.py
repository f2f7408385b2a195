"""How every surface opens the store, so that none of them shows what has yet to be upgraded."""

from collections.abc import Callable

from counsel.store.connection import Store, open_store

UPGRADE_DUE = "upgrade_due"  # A migration sets it.


def ready_store(tell: Callable[[str], None] | None = None) -> Store:
    db = open_store()
    if db.get(UPGRADE_DUE):
        from counsel.upkeep.upgrade.steps import upgrade

        if tell:
            tell("Upgrading what an earlier version stored. This happens once.")
        upgrade(db, UPGRADE_DUE)
    return db
