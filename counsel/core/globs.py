"""Globs as the clients read them: with `**` and `{a,b}`, with hidden files, and through links."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from pathlib import Path

_MOST_SPELLINGS, _MOST_FOLDERS = 64, 2000
_NEVER_ENTERED = (".git", "node_modules")


def spellings(glob: str) -> list[str]:
    """One for each choice in its braces."""
    done, waiting = list[str](), [glob]
    while waiting and len(done) < _MOST_SPELLINGS:
        each = waiting.pop()
        if "{" in each and (found := re.search(r"\{([^{},]*,[^{}]*)\}", each[:1000])):
            choices = reversed(found[1].split(","))
            waiting += [each[: found.start()] + one + each[found.end() :] for one in choices]
        else:
            done.append(each)
    return done


def matches(glob: str, path: str) -> bool:
    for spelling in spellings(glob):
        parts = spelling.split("/")
        reached = _past_stars(parts, {0})
        for name in path.replace(os.sep, "/").split("/"):
            reached = _entering(parts, reached, name)
        if len(parts) in reached:
            return True
    return False


def files_in(folder: Path, glob: str) -> Iterator[Path]:
    """In the order of their names, and a folder's own files before those below it."""
    for start, parts in _starts(glob):
        if parts:
            yield from map(Path, _walk(os.path.join(folder, start), parts))
        elif os.path.isfile(path := os.path.join(folder, start)):
            yield Path(path)


@lru_cache(maxsize=256)
def _starts(glob: str) -> list[tuple[str, list[str]]]:
    """For each spelling, the path that it plainly names, and its parts from the first star on."""
    found = []
    for parts in (spelling.split("/") for spelling in spellings(glob)):
        plain = next((n for n, part in enumerate(parts) if {*"*?["} & {*part}), len(parts))
        found.append((os.sep.join(parts[:plain]), parts[plain:]))
    return found


def _walk(start: str, parts: list[str]) -> Iterator[str]:
    waiting, seen = [(start, _past_stars(parts, {0}))], set[object]()
    for folder, reached in islice(waiting, _MOST_FOLDERS):
        try:
            stat = os.stat(folder)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (OSError, ValueError):
            continue
        key = (stat.st_dev, stat.st_ino or folder)
        if key in seen and "**" in parts:  # A link can lead back.
            continue
        seen.add(key)
        for entry in entries:
            if _is_folder(entry):
                inside = _entering(parts, reached, entry.name) - {len(parts)}
                if inside and entry.name not in _NEVER_ENTERED:
                    waiting.append((entry.path, inside))
            elif len(parts) - 1 in reached and fnmatchcase(entry.name, parts[-1]):
                yield from filter(os.path.isfile, [entry.path])


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()


def _entering(parts: list[str], reached: set[int], name: str) -> set[int]:
    """How many of a glob's parts can be used up after one more name."""
    fitting = (n for n in reached if n < len(parts) and fnmatchcase(name, parts[n]))
    return _past_stars(parts, {n + (parts[n] != "**") for n in fitting})


def _past_stars(parts: list[str], reached: set[int]) -> set[int]:
    for place, part in enumerate(parts):
        if part == "**" and place in reached:
            reached.add(place + 1)
    return reached
