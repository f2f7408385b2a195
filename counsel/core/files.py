"""Writing a file so that a crash or a full disk leaves the old one."""

import os
import stat
from contextlib import suppress
from pathlib import Path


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
        os.replace(name, target)
    finally:
        name.unlink(missing_ok=True)


def _inherit(new: Path, old: Path) -> None:
    """Its owner, group and extended attributes, as far as this system and this user can."""
    status = old.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.chown(new, owner, group)
    with suppress(OSError, AttributeError):
        for name in os.listxattr(old):
            os.setxattr(new, name, os.getxattr(old, name))
