"""The one way to tell whether derived data is out of date.

A stamp is stored with the data. It has a digest of all that the data was made from besides the
record, and a position that says how far into the record the data has got.
"""

from counsel.core.events import key_of
from counsel.store.connection import Store

PREFIX = "derived:"  # of every fact that a rebuild forgets


class Stamp:
    def __init__(self, name: str, *basis: object, project: str | None = None) -> None:
        self._fact = PREFIX + (name if project is None else f"{name}:{key_of(project)}")
        self._digest = str(key_of(repr(basis))) if basis else ""

    def reached(self, db: Store) -> int | None:
        """The position that was kept. None if there is none, or the basis has changed since."""
        digest, _, position = self.kept(db).rpartition(" ")
        return int(position) if digest == self._digest and position.isdecimal() else None

    def holds(self, db: Store, position: int = 0) -> bool:
        return self.reached(db) == position

    def keep(self, db: Store, position: int = 0) -> None:
        db.put(self._fact, f"{self._digest} {position}".lstrip())

    def kept(self, db: Store) -> str:
        """As it is stored, to be part of the basis of data that is made from this data."""
        return db.get(self._fact)

    def drop(self, db: Store) -> None:
        db.execute("DELETE FROM facts WHERE name = ?", (self._fact,))


def drop_all(db: Store, name: str = "") -> None:
    """Those of every project that have this name, or else all that there are."""
    db.execute("DELETE FROM facts WHERE name GLOB ?", (f"{PREFIX}{name}*",))
