"""Where tools and people put worktrees, for those that are gone. The hook imports this."""

_INSIDE = ("/.claude/worktrees/", "/.worktrees/", "/.conductor/", "/.trees/")
_BESIDE = (".worktrees/", "__worktrees/", "-worktrees/", "_worktrees/")
# Below these come the repository's name and then the worktree's.
_BY_REPOSITORY = ("/conductor/workspaces/", "/.cursor/worktrees/", "/.windsurf/worktrees/")
_CODEX = "/.codex/worktrees/"


class Layout:
    """What a path alone says about the worktree that it is in."""

    __slots__ = ("family", "main", "name", "root")

    def __init__(self, root: str, *, main: str = "", family: str = "", name: str = "") -> None:
        self.root = root
        self.main = main  # the checkout that it was made from
        self.family = family  # a folder that holds worktrees of one repository only
        self.name = name  # of the main checkout's folder, when its path is not known


def layout_of(folder: str) -> Layout | None:
    path = folder.replace("\\", "/")

    def down(start: int, levels: int) -> str:
        """The folder so many levels below the one that ends at `start`, as it was spelled."""
        return folder[: start + len("/".join(path[start:].split("/")[:levels]))]

    for marker in (*_BY_REPOSITORY, _CODEX):
        before, found, rest = path.partition(marker)
        if found and len(names := rest.split("/")) >= 2:
            start = len(before) + len(marker)
            if marker == _CODEX:
                return Layout(down(start, 2), name=names[1])
            return Layout(down(start, 2), family=down(start, 1), name=names[0])
    for marker in _INSIDE:
        before, found, _ = path.partition(marker)
        if found and before:
            last = path.rindex(marker)  # An agent in a worktree can make another.
            return Layout(down(last + len(marker), 1), main=folder[: len(before)])
    for marker in _BESIDE:
        before, found, _ = path.partition(marker)
        if found and not before.endswith("/"):
            # Such a worktree is named for its branch, which may have slashes.
            return Layout(folder, main=folder[: len(before)])
    return None
