"""Opening the store, and changing it safely beside other processes."""

import atexit
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from weakref import WeakSet

from counsel.core.errors import CounselError
from counsel.core.locks import locked
from counsel.core.paths import state_dir
from counsel.store.scratch import clear_abandoned

FILE_NAME = "counsel.db"
_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 60
_CACHE_KB, _LOADING_CACHE_KB = 16_000, 48_000
_PAGE_SIZE = "PRAGMA page_size = 8192"
# Where sqlite-utils looks for the migrations that a store has had.
_APPLIED = """CREATE TABLE _sqlite_migrations (
    id INTEGER PRIMARY KEY, migration_set TEXT, name TEXT, applied_at TEXT);
CREATE UNIQUE INDEX idx__sqlite_migrations_migration_set_name
    ON _sqlite_migrations (migration_set, name)"""


class Store(sqlite3.Connection):
    """A connection that knows its folder. Use each from one thread."""

    folder: Path

    def close_if_ours(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It belongs to another thread.
            self.close()

    __del__ = close_if_ours  # Newer Pythons warn of a store that is never closed.

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction; a nested use joins the outer one."""
        if self.in_transaction:
            yield
            return
        # A deferred transaction fails at once, instead of waiting, if another writer got in first.
        self.execute("BEGIN IMMEDIATE")
        with self:
            yield

    @contextmanager
    def loading(self) -> Iterator[None]:
        """A larger cache, for work that keeps touching the same pages, such as a large write."""
        self.execute(f"PRAGMA cache_size = -{_LOADING_CACHE_KB}")
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = -{_CACHE_KB}")

    def data_version(self) -> int:
        """Different once another connection has written."""
        return int(self.execute("PRAGMA data_version").fetchone()[0])

    def get(self, name: str, default: str = "") -> str:
        row = self.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else default

    def put(self, name: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))


_OPENED: WeakSet[Store] = WeakSet()


@atexit.register
def _close_all() -> None:
    """The last to close moves the write-ahead log into the file, which can then be copied alone."""
    for db in list(_OPENED):
        db.close_if_ours()


def open_store(folder: Path | None = None) -> Store:
    """Open the store, creating or migrating it as needed."""
    folder = folder or state_dir()
    path = folder / FILE_NAME
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, factory=Store)
    db.folder = folder
    clear_abandoned(folder)
    _OPENED.add(db)
    scripts = sorted(name for name in os.listdir(_MIGRATIONS) if name[0].isdecimal())
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(scripts):
        db.close()
        raise CounselError(f"{path} was written by a newer counsel.", "Upgrade counsel.")
    if version < len(scripts):
        _migrate(db, scripts)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA wal_autocheckpoint = 4000")
    db.execute("PRAGMA journal_size_limit = 4000000")
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
    return db


def _migrate(db: Store, scripts: list[str]) -> None:
    with locked(db.folder, "migrate"):
        db.execute(_PAGE_SIZE)
        db.execute("PRAGMA journal_mode = WAL")
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            _create(db, scripts)
        elif db.execute("PRAGMA user_version").fetchone()[0] < len(scripts):
            _upgrade(db, scripts)


def _create(db: Store, scripts: list[str]) -> None:
    """Made in memory and copied whole, in less time than it takes to import sqlite-utils."""
    with closing(sqlite3.connect(":memory:", isolation_level=None, factory=Store)) as blank:
        blank.executescript(f"{_PAGE_SIZE}; PRAGMA user_version = {len(scripts)}; {_APPLIED}")
        for name in scripts:
            _run(name, blank, blank.executescript)
            blank.execute(
                "INSERT INTO _sqlite_migrations VALUES (NULL, 'counsel', ?, datetime())", (name,)
            )
        blank.backup(db)


def _upgrade(db: Store, scripts: list[str]) -> None:
    from sqlite_utils import Database, Migrations

    migrations = Migrations("counsel")
    for name in scripts:
        migrations(name=name)(lambda database, name=name: _run(name, db, database.executescript))
    with db.writing():
        migrations.apply(Database(db, execute_plugins=False))
        db.execute(f"PRAGMA user_version = {len(scripts)}")
    # What a migration cleaned out must not linger in free pages.
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _run(name: str, db: Store, execute: Callable[[str], object]) -> None:
    if name.endswith(".sql"):
        execute((_MIGRATIONS / name).read_text(encoding="utf-8"))
    else:
        import_module(f"counsel.store.migrations.{name.removesuffix('.py')}").migrate(db)


def explained(error: sqlite3.DatabaseError) -> CounselError:
    """A database failure, with the way forward. The file is never replaced."""
    path = state_dir() / FILE_NAME
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        hint = (
            "It has not been changed. Restore a backup, salvage it with `sqlite3 FILE .recover`, "
            "or move it aside and run `counsel sync` to start again from the logs."
        )
    elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        hint = "Free some disk space and run the command again. Nothing recorded was lost."
    elif name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        hint = "Make that file and its folder writable, or set COUNSEL_HOME to another folder."
    elif name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        hint = "Another program is writing to it. Try again when it has finished."
    else:
        hint = "Run `counsel doctor`."
    return CounselError(f"Cannot use {path}: {error}.", hint)
