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


def real_path(path: str) -> str:
    """Where it leads, in the one spelling that all its others share."""
    return as_on_disk(os.path.realpath(path))


def as_on_disk(path: str) -> str:
    """With the case that each name has on a disk that ignores case, and its accents composed."""
    above, name = os.path.split(path)
    if not name or not os.path.isabs(path):
        return path
    above = as_on_disk(above)
    other = name.swapcase()
    if not name.isascii() or (other != name and os.path.lexists(os.path.join(above, other))):
        name = _listed_as(above, name)
    return os.path.join(above, name)


def _listed_as(folder: str, name: str) -> str:
    try:
        own, wanted = os.lstat(os.path.join(folder, name)), composed(name).casefold()
        names = os.listdir(folder)
        if name not in names:
            name = next((each for each in names if composed(each).casefold() == wanted), name)
        is_one = os.path.samestat(own, os.lstat(os.path.join(folder, composed(name))))
    except (OSError, ValueError):
        return name
    return composed(name) if is_one else name


def relative(path: "str | os.PathLike[str]", start: "str | os.PathLike[str]") -> str:
    """With forward slashes, as git and Markdown have it. One on another drive stays whole."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path).replace(os.sep, "/")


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
