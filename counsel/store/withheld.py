"""What the store remembers in order to keep excluded folders out of it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap

from counsel.core.events import Event, key_of
from counsel.store.connection import Store
from counsel.store.record import EVENT_COLUMNS, IN_LIST, current_revision, next_revision
from counsel.store.stamps import Stamp

_FOLDERS, _CHECKED = "excluded:folders", "excluded"


def is_enforced(db: Store, folders: Iterable[str]) -> bool:
    """Whether the store was last cleared of just these folders."""
    return _enforced(db) == set(map(key_of, folders))


def was_relaxed(db: Store, folders: Iterable[str]) -> bool:
    return bool(_enforced(db) - set(map(key_of, folders)))


def _enforced(db: Store) -> set[int]:
    return set(json.loads(db.get(_FOLDERS, "[]")))


def checked_up_to(db: Store, stamp: str) -> int:
    """The revision up to which the store holds nothing that this exclusion covers."""
    revision = Stamp(_CHECKED, stamp).reached(db)
    return -1 if revision is None else revision


def mark_enforced(db: Store, folders: Iterable[str], stamp: str) -> None:
    db.put(_FOLDERS, json.dumps(sorted(map(key_of, folders))))
    Stamp(_CHECKED, stamp).keep(db, current_revision(db))


def since(db: Store, session: str) -> int | None:
    row = db.execute("SELECT since FROM withheld WHERE session = ?", (key_of(session),)).fetchone()
    return int(row[0]) if row else None


def among(db: Store, sessions: Iterable[str]) -> dict[str, int]:
    return {name: moment for name in sessions if (moment := since(db, name)) is not None}


def note(db: Store, moments: Mapping[str, int]) -> None:
    """Remember when sessions met an excluded folder. Those that are stored get another look."""
    for session, moment in moments.items():
        if (known := since(db, session)) is None or moment < known:
            db.execute("INSERT OR REPLACE INTO withheld VALUES (?, ?)", (key_of(session), moment))
            revision = next_revision(db)
            db.execute("UPDATE sessions SET revision = ? WHERE id = ?", (revision, session))


def forget(db: Store) -> None:
    db.execute("DELETE FROM withheld")
    Stamp(_CHECKED).drop(db)


def events_after(db: Store, session: str, revision: int) -> list[Event]:
    query = f"SELECT {EVENT_COLUMNS} FROM events e WHERE session = ? AND revision > ?"
    return list(starmap(Event, db.execute(query, (session, revision))))


def showing_files(db: Store, project: str, revision: int, *, any_call: bool) -> Iterator[Event]:
    """A project's newer events that may hold the text of a file."""
    query = f"""SELECT {EVENT_COLUMNS} FROM sessions s CROSS JOIN events e ON e.session = s.id
        WHERE s.project = ?1 AND s.revision > ?2 AND e.revision > ?2
        AND (e.marks LIKE '%instructions%' OR ?3 AND e.kind IN ('call', 'shell'))"""
    return starmap(Event, db.execute(query, (project, revision, any_call)))


def mains(db: Store) -> dict[int, list[str]]:
    found = defaultdict(list)
    for key, main in db.execute("SELECT * FROM checkouts"):
        found[key].append(main)
    return dict(found)


def add_checkouts(db: Store, pairs: Iterable[tuple[int, str]]) -> None:
    db.executemany("INSERT OR IGNORE INTO checkouts VALUES (?, ?)", pairs)


def drop_checkouts(db: Store, of: Iterable[str]) -> None:
    db.execute(f"DELETE FROM checkouts WHERE main {IN_LIST}", (json.dumps(list(of)),))


def forget_audits(db: Store) -> None:
    db.execute("DELETE FROM audits")
