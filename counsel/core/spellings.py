"""The ways in which Windows, WSL, macOS and their clients spell a path. The hook imports this."""

import os
import posixpath

_WSL_HOSTS = ("//wsl$/", "//wsl.localhost/")


def native(path: str) -> str:
    """The spelling that opens the folder on this machine, or else the plainest one."""
    plain = _plain(path)
    if (usual := composed(plain)) != plain:
        # Where the two forms are two names, the one that is on the disk has to stay.
        top = plain
        while os.path.basename(top) == composed(os.path.basename(top)):
            top = os.path.dirname(top)
        plain = plain if os.path.lexists(top) and not os.path.lexists(composed(top)) else usual
    if os.name == "nt":
        plain = _with_drive(plain)
    elif has_drive(plain) and os.path.isdir(mount := f"/mnt/{plain[0].lower()}"):
        return f"{mount}{plain[2:]}".rstrip("/")
    elif os.path.isdir(inside := _inside_wsl(plain)):
        return inside
    is_windows = has_drive(plain) or plain.startswith("//")
    return plain.replace("/", "\\") if is_windows else plain


def comparable(path: str) -> str:
    """One string for all the spellings of a path, with forward slashes. It may open nothing."""
    plain = _with_drive(_inside_wsl(_plain(composed(path))))
    return plain.lower() if has_drive(plain) or plain.startswith("//") else plain


def composed(text: str) -> str:
    """macOS writes an accented letter now as one character, and now as two."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def joined(folder: str, path: str) -> str:
    """Where a path leads from a folder, on whichever system wrote them."""
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    if has_drive(folder) or has_drive(path) or path.startswith("\\\\"):
        folder, path = _plain(folder), path.replace("\\", "/")
    return _plain(path if has_drive(path) else posixpath.join(folder, path))


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[0].isalpha()


def _plain(path: str) -> str:
    if path.startswith("/") and has_drive(path[1:]):  # as in a file URI
        path = path[1:]
    if has_drive(path) or path.startswith(("\\\\", "//?/")):
        path = path.replace("\\", "/").replace("//?/UNC/", "//", 1).removeprefix("//?/")
    if has_drive(path):
        return f"{path[0].upper()}:{posixpath.normpath(path[2:] or '/')}"
    return path and posixpath.normpath(path)


def _inside_wsl(path: str) -> str:
    if not path.lower().startswith(_WSL_HOSTS):
        return path
    return "/" + "/".join(path.split("/")[4:])


def _with_drive(path: str) -> str:
    """WSL, Cygwin and Git Bash each mount a drive as a folder with its letter."""
    for mounts in ("/mnt/", "/cygdrive/", "/"):
        letter, _, rest = path.removeprefix(mounts).partition("/")
        if path.startswith(mounts) and len(letter) == 1 and letter.isalpha():
            return f"{letter.upper()}:/{rest}"
    return path
