"""Writing a file so that a crash or a full disk leaves the old one."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

_TRIES_ON_WINDOWS = 40


def write_atomically(path: Path, data: bytes, new_mode: int = 0o644) -> None:
    """Replace a file, or the target of a link, keeping its mode and owner. One writer at a time."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else new_mode
    # The name is fixed, so that the next write clears what a killed one left.
    name = target.with_name(f".{target.name}.counsel")
    name.unlink(missing_ok=True)
    handle = os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), 0o600)
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if target.exists():
            _inherit(name, target)
        os.chmod(name, mode)
        _replace(name, target)
    finally:
        name.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    """Windows refuses while anything has the old one open, as a hook or a virus scanner may."""
    for _ in range(_TRIES_ON_WINDOWS if os.name == "nt" else 0):
        with suppress(PermissionError):
            return os.replace(new, old)
        time.sleep(0.05)
    return os.replace(new, old)


def _inherit(new: Path, old: Path) -> None:
    """Its owner, group and extended attributes, as far as this system and this user can."""
    status = old.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.chown(new, owner, group)
    with suppress(OSError, AttributeError):
        for name in os.listxattr(old):
            os.setxattr(new, name, os.getxattr(old, name))


def stamp_of(path: str | Path) -> tuple[int, int] | None:
    """Different whenever the file is, and None while there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
