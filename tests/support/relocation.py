"""Moving a home that counsel has written in, so that a test can open it anywhere."""

import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import counsel

# What stands in the released files for the paths of the machine that made them.
ROOT, PYTHON, PACKAGE = "/released/root", "/released/python", "/released/package"


def relocate(folder, moves):
    """Replace each path of `moves` in every file, and in the plain tables of the store."""
    for file in [path for path in folder.rglob("*") if path.is_file()]:
        if file.name == "counsel.db":
            _in_store(file, moves)
        elif not file.name.startswith("counsel.db"):
            file.write_bytes(_replaced(file.read_bytes(), moves))


def _replaced(value, moves):
    for old, new in moves.items():
        if isinstance(value, bytes):
            value = value.replace(str(old).encode(), str(new).encode())
        elif isinstance(value, str):
            value = value.replace(str(old), str(new))
    return value


def _in_store(file, moves):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.create_function("moved", 1, lambda value: _replaced(value, moves))
        tables = (
            "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        for (table,) in db.execute(tables).fetchall():
            for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall():
                moved = f'moved("{name}")'
                db.execute(f'UPDATE "{table}" SET "{name}" = {moved} WHERE "{name}" != {moved}')
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def unpack(archive, world):
    """A released home, with the paths of this test and this counsel."""
    with tarfile.open(archive) as packed:
        packed.extractall(world.root)
    here = {ROOT: world.root, PYTHON: sys.executable, PACKAGE: Path(counsel.__file__).parent}
    for folder in (world.home, world.state):
        relocate(folder, here)
