"""The one rule for what the `exclude` setting covers."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from glob import glob

from counsel.core.events import SHELL, TERMINAL, Event, Session, key_of
from counsel.core.matching.routes import paths_in, route
from counsel.core.path_spellings import comparable, composed, joined, native, real_path
from counsel.core.projects import live_root, project_of
from counsel.core.redaction import redact
from counsel.core.worktrees import layout_of

WHOLLY = 0  # as a time from which a session is withheld


def checkout_key(root: str) -> int:
    return key_of(_folded(root))


class Exclusion:
    def __init__(self, folders: Iterable[str], mains: Mapping[int, Sequence[str]] = {}) -> None:
        """`mains` gives the main checkouts of other ones, perhaps deleted, by `checkout_key`."""
        given = [native(os.path.expanduser(folder)) for folder in folders]
        self.folders = [match for folder in given for match in [folder, *glob(folder)]]
        spelled = {form for f in self.folders for form in (f, real_path(f), redact(f))}
        self._patterns = [_folded(form).rstrip("/").split("/") for form in sorted(spelled)]
        self._globs = ["/".join(parts) + "/*" for parts in self._patterns if "*" in "".join(parts)]
        home = os.path.expanduser("~")
        self._spaced = [composed(f.replace(home, "", 1)) for f in spelled if " " in f]
        self._mains = {key: near for key, each in mains.items() if (near := self.near(each))}
        self._answers: dict[str, bool] = {}
        self._checkouts: dict[str, tuple[str, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._patterns)

    @property
    def stamp(self) -> str:
        """Changes whenever more, or less, is covered."""
        return str(key_of(repr((self._patterns, sorted(self._mains.items()))))) if self else ""

    def covers(self, path: str) -> bool:
        """Whether a path is in an excluded folder, or in the same place in a worktree of it."""
        if not (self and path):
            return False
        if path not in self._answers:
            self._answers[path] = any(map(self._is_inside, self._forms(native(path))))
        return self._answers[path]

    def hides(self, session: Session, granted: Iterable[str] = ()) -> bool:
        """Whether the whole of a session is private. `granted` are folders shared with it."""
        if not self:
            return False
        if session.agent == TERMINAL and not session.project:  # It may have been anywhere.
            return True
        if not session.cwd:  # Cursor may give only a slug.
            slug = f"{_slug(session.project)}-"
            return any(slug.startswith(f"{_slug(folder)}-") for folder in self.folders)
        return (
            self.covers(session.cwd) or bool(self.near(granted)) or any(map(self.covers, granted))
        )

    def touches(self, event: Event, output: str = "") -> bool:
        """Whether an event happened in an excluded folder, or names a path in one."""
        if not self:
            return False
        cwd, said = event.cwd, "\n".join([event.text, output or event.output, event.error])
        if self.covers(cwd) or (event.path and self.covers(joined(cwd, event.path))):
            return True
        folders = {cwd}
        if event.tool == SHELL:
            stops, folders = route(event.text, cwd)
            if any(map(self.covers, [*folders, *(path for s in stops for path in s.paths)])):
                return True
        elif event.path:  # A search prints paths from where it looked.
            folders.add(joined(cwd, event.path))
        return self.is_named_in(said, folders)

    def is_named_in(self, text: str, folders: Iterable[str]) -> bool:
        """Whether a text has a path that leads there from one of these folders."""
        if not self:
            return False
        text = composed(text).replace("(//", "(/")  # as a permission rule writes a full path
        named = (path for folder in folders for path in paths_in(text, folder))
        return any(folder in text for folder in self._spaced) or any(map(self.covers, named))

    def _forms(self, path: str) -> Iterator[str]:
        """The path, where it really leads, and the same place in its main checkout."""
        real = real_path(path) if os.path.isabs(path) and "\0" not in path else path
        for each in {path, real}:
            yield each
            root, main = self._checkout(each if os.path.isdir(each) else os.path.dirname(each))
            if root != main:
                yield main + each[len(root) :]
            if (layout := layout_of(each)) and layout.main:
                yield layout.main + each[len(layout.root) :]
            folder = whole = _folded(each)
            while folder and self._mains:
                for main in self._mains.get(key_of(folder), ()):
                    yield main + whole[len(folder) :]
                folder = folder.rpartition("/")[0]

    def _checkout(self, folder: str) -> tuple[str, str]:
        if folder not in self._checkouts:
            root = live_root(folder)
            self._checkouts[folder] = root, root and project_of(root)
        return self._checkouts[folder]

    def _is_inside(self, path: str) -> bool:
        parts = (folded := _folded(path)).split("/")
        if any(fnmatchcase(f"{folded}/", pattern) for pattern in self._globs):
            return True
        return any(len(parts) >= len(p) and _agree(parts, p) for p in self._patterns)

    def near(self, folders: Iterable[str]) -> list[str]:
        """Those that are in an excluded folder, or hold one."""
        return sorted(
            folder
            for folder in folders
            if self._is_inside(folder)
            or any(_agree(_folded(folder).split("/"), pattern) for pattern in self._patterns)
        )


def is_withheld(event: Event, since: int | None) -> bool:
    """Once an agent has seen something private, its own words may repeat it."""
    if since is None:
        return False
    is_prose = event.kind in ("reply", "brief", "compaction", "hook") or (
        event.kind == "call" and event.tool != SHELL and not event.path
    )
    return since == WHOLLY or (is_prose and event.at + event.millis >= since)


def _agree(parts: list[str], pattern: list[str]) -> bool:
    """As far as both go. A path may have wildcards too, as in `cat ../*/plan.txt`."""
    if all(part == name for part, name in zip(parts, pattern, strict=False)):
        return True
    # What is all stars, such as the start of a comment, is not a path.
    return parts[1:2] == pattern[1:2] and all(
        part == name or (("*" in part or "?" in part) and fnmatchcase(name, part))
        for part, name in zip(parts, pattern, strict=False)
    )


def _folded(path: str) -> str:
    """macOS and Windows ignore case."""
    return comparable(path) if sys.platform == "linux" else comparable(path).lower()


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", composed(path).lower()).strip("-")
