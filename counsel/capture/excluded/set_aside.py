"""What was recorded before it was excluded, kept outside the store in case that was a mistake.

The agents' logs may be gone by then, so this can be the only copy. Only a removed exclusion and
`counsel prune` read it.
"""

import zlib
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TypeVar

import msgspec

from counsel.core.errors import CounselError
from counsel.core.events import TERMINAL, Event, Session, key_of
from counsel.core.files import write_atomically
from counsel.store.bundles import Bundle

FOLDER = "excluded"
Kept = TypeVar("Kept")
_EVENT_FIELDS = {field.name for field in fields(Event)}


def bundles(state: Path, *, only_terminal: bool = False) -> Iterator[Bundle]:
    for file in sorted((state / FOLDER).glob(f"{TERMINAL if only_terminal else '*'}-*.aside")):
        yield read(file, Bundle)


def session_in(bundle: Bundle) -> Session:
    return msgspec.convert(bundle["sessions"][0], Session, strict=False)


def events_in(bundle: Bundle) -> list[Event]:
    return [Event(**{n: row[n] for n in _EVENT_FIELDS & row.keys()}) for row in bundle["events"]]


def add(state: Path, bundle: Bundle) -> None:
    if (file := _file(state, session_in(bundle))).exists():
        earlier = read(file, Bundle)
        bundle = {name: earlier.get(name, []) + bundle.get(name, []) for name in earlier | bundle}
    replace(state, bundle)


def replace(state: Path, bundle: Bundle) -> None:
    write(_file(state, session_in(bundle)), bundle)


def write(file: Path, kept: object) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(file, zlib.compress(msgspec.msgpack.encode(kept)), 0o600)


def remove(state: Path, session: Session) -> None:
    _file(state, session).unlink(missing_ok=True)


def _file(state: Path, session: Session) -> Path:
    kind = TERMINAL if session.agent == TERMINAL else "agent"
    return state / FOLDER / f"{kind}-{key_of(session.id):016x}.aside"


def read(file: Path, shape: type[Kept]) -> Kept:
    try:
        return msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=shape)
    except (zlib.error, msgspec.DecodeError) as error:
        raise CounselError(
            f"{file} is damaged.", "Restore it from a backup, or delete it."
        ) from error
