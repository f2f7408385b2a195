"""The steps of an upgrade, after the migrations. If it is stopped, it can be run again."""

from counsel.core.locks import locked
from counsel.store.connection import Store
from counsel.upkeep.upgrade import columns, fixes, guard_files, record


def upgrade(db: Store, flag: str) -> None:
    with locked(db.folder, "sync"):  # A log that was read first could hide a secret from `record`.
        if not db.get(flag):  # Another process did it meanwhile.
            return
        if columns.is_unredacted(db):
            record.redact_record(db)
        with locked(db.folder, "actions"):
            guard_files.upgrade(db.folder)
            fixes.upgrade(db)
        db.put(flag, "")
