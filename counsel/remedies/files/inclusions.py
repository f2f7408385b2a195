"""Letting git see a file of the team's in a place that it is told to ignore, and nothing else."""

import os
import re
from functools import partial
from pathlib import Path, PurePosixPath

from counsel.core.git import git_output
from counsel.core.projects import git_folder
from counsel.remedies.files.changes import Block, Change
from counsel.remedies.files.lines import plain

_OPENING, _CLOSING = "# Shared with the team by counsel", "# End of what counsel shared"


class Inclusion(Change, frozen=True):
    """git looks into no ignored folder, so each is let in, and all else in it is ignored again."""

    file: str
    name: str  # as the list names it
    folders: tuple[str, ...]  # above it, and ignored

    def made(self, text: str | None) -> str | None:
        files, folders = self._listed(text)
        return self._written(text, files | {self.name}, folders | set(self.folders))

    def taken_back(self, text: str | None) -> str | None:
        files, folders = self._listed(text)
        return self._written(text, files - {self.name}, folders)

    def _body(self, text: str | None) -> str:
        found = re.search(rf"{_OPENING}\n(.*?)\n{_CLOSING}", plain(text or ""), re.S)
        return found[1] if found else ""

    def _listed(self, text: str | None) -> tuple[set[str], set[str]]:
        names = {row[2:] for row in self._body(text).split("\n") if row.startswith("!/")}
        return {n for n in names if n[-1:] != "/"}, {n[:-1] for n in names if n[-1:] == "/"}

    def _written(self, text: str | None, files: set[str], folders: set[str]) -> str | None:
        if self._listed(text) == (files, folders):
            return text
        above = (each for each in sorted(folders) if any(f.startswith(f"{each}/") for f in files))
        rows = [*(f"!/{each}/\n/{each}/*" for each in above), *(f"!/{f}" for f in sorted(files))]
        text = Block(self.path, "", _OPENING, self._body(text), _CLOSING, "").taken_back(text)
        return (
            Block(self.path, "", _OPENING, "\n".join(rows), _CLOSING, "").made(text)
            if files
            else text
        )


def ignoring(root: str, name: str, *options: str) -> tuple[str, str]:
    """The list and the pattern by which git ignores a path, or two empty strings."""
    asked = ("-c", "core.fsmonitor=false", "check-ignore", "-vz", "--stdin", *options)
    source, _, pattern, *_ = (git_output(*asked, cwd=root, given=f"{name}\0") or "\0\0").split("\0")
    return ("", "") if pattern.startswith("!") else (source, pattern)


def inclusion_of(root: str, name: str, source: str, file: str) -> Inclusion:
    """In the list that ignores it. What only this person ignores is no business of the team's."""
    parents = [each.as_posix() for each in PurePosixPath(name).parents][:-1]
    # `a/*` matches `a/` too, though it ignores only what is inside.
    pattern = partial(ignoring, root)
    shut = [
        p
        for p in parents
        if pattern(p, "--no-index")[0] or pattern(f"{p}/", "--no-index")[1].endswith("/")
    ]
    folders = [each for each in parents if shut and len(each) >= len(shut[-1])]
    if os.path.isabs(source) or os.path.basename(source) != ".gitignore":
        return Inclusion(
            os.path.join(git_folder(root), "info/exclude"), "", file, name, tuple(folders)
        )
    base = source.removesuffix(".gitignore")
    inside = tuple(each.removeprefix(base) for each in folders if each.startswith(base))
    return Inclusion(str(Path(root, source)), root, file, name.removeprefix(base), inside)
