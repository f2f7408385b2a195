"""Which checkout and repository a folder belongs to, from the disk alone. The hook imports this.

Clones and deleted worktrees take the logs' evidence too: see `counsel.capture.projects`.
"""

import os

from counsel.core.path_spellings import native
from counsel.core.remotes import normalised
from counsel.core.worktrees import layout_of


def project_of(cwd: str) -> str:
    """The root of the main repository around `cwd`, or `cwd` itself when there is none."""
    folder = native(cwd)
    root = live_root(folder)
    layout = layout_of(folder)
    if layout and layout.main and len(root) <= len(layout.main):  # It has been deleted.
        if folder[len(layout.main)] in "/\\" and layout.main != os.path.expanduser("~"):
            return project_of(layout.main)
        if live_root(layout.main) == layout.main:
            return _main_of(layout.main)
    return _main_of(root) if root else folder


def root_of(cwd: str) -> str:
    """The root of the checkout around `cwd`: a worktree's own, and not the main one."""
    folder = native(cwd)
    root, layout = live_root(folder), layout_of(folder)
    if layout and len(root) < len(layout.root) and not (root and is_here(folder)):
        return layout.root
    return root or folder


def live_root(folder: str) -> str:
    """The nearest checkout on this machine at or above a folder, which may itself be gone."""
    if not os.path.isabs(folder):
        return ""
    home = os.path.expanduser("~")
    # A dotfiles repository in the home folder does not own every folder below it.
    while folder not in (home, os.path.dirname(folder)):
        if os.path.exists(os.path.join(folder, ".git")) or _is_bare(folder):
            return folder
        folder = os.path.dirname(folder)
    return ""


def remote_of(folder: str) -> str:
    """The origin of the repository around a folder, as "github.com/owner/name", or ""."""
    project = project_of(folder)
    if live_root(project) != project:
        return ""
    config = _config(git_folder(project))
    urls = {name: url for name, url in config.items() if name.startswith("remote ")}
    urls = {name: url for name, url in urls.items() if name.endswith(".url")}
    only = next(iter(urls.values())) if len(urls) == 1 else ""
    url = urls.get('remote "origin".url', only)
    return normalised(url)


def git_folder(root: str) -> str:
    """The folder with the objects and settings that all of a repository's worktrees share."""
    marker = os.path.join(root, ".git")
    if not os.path.isfile(marker):
        return next(filter(os.path.isdir, (marker, os.path.join(root, ".bare"))), root)
    target = _read(marker).partition("\n")[0].removeprefix("gitdir:").strip()
    target = os.path.normpath(os.path.join(root, native(target)))
    above = os.path.dirname(target)
    return os.path.dirname(above) if os.path.basename(above) == "worktrees" else target


def worktrees_of(project: str) -> list[str]:
    """The worktrees that git has on record, which includes those deleted behind its back."""
    folder = os.path.join(git_folder(project), "worktrees")
    names = sorted(os.listdir(folder)) if is_here(folder) else []
    places = ((name, _read(os.path.join(folder, name, "gitdir")).strip()) for name in names)
    return [
        os.path.dirname(os.path.normpath(os.path.join(folder, name, native(place))))
        for name, place in places
        if place
    ]


def is_here(folder: str) -> bool:
    """Whether a folder named in a log can be read on this machine."""
    return os.path.isabs(folder) and os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)


def _is_bare(folder: str) -> bool:
    if os.path.isdir(os.path.join(folder, ".bare")):
        return True
    is_named = folder.endswith(".git") and os.path.basename(folder) != ".git"
    return is_named and os.path.isfile(os.path.join(folder, "HEAD"))


def _main_of(root: str) -> str:
    marker = os.path.join(root, ".git")
    if not os.path.isfile(marker):
        return root
    target = _read(marker).partition("\n")[0].strip().replace("\\", "/")
    if target.split("/")[-2:-1] != ["worktrees"]:  # a submodule, or the top of a bare layout
        return root
    shared = git_folder(root)
    above = os.path.dirname(shared)
    if os.path.basename(shared) in (".git", ".bare") or git_folder(above) == shared:
        return above
    return os.path.normpath(os.path.join(shared, _config(shared).get("core.worktree", "")))


def _config(folder: str) -> dict[str, str]:
    """Git's settings, by names such as `core.bare`. configparser is too slow for the hook."""
    found: dict[str, str] = {}
    section = ""
    for line in map(str.strip, _read(os.path.join(folder, "config")).splitlines()):
        name, equals, value = line.partition("=")
        if line.startswith("["):
            section = line[1:].partition("]")[0].strip()
        elif equals:
            value = value.partition(" #")[0].partition(" ;")[0].strip().strip('"')
            found.setdefault(f"{section}.{name.strip().lower()}", value)
    return found


def _read(path: str) -> str:
    if not os.path.isfile(path):  # A pipe would never end.
        return ""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(200_000)
    except OSError:
        return ""


def project_name(project: str) -> str:
    name = project.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return name.removesuffix(".git") or project


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
