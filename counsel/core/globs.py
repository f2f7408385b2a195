"""Globs as the clients read them: with `**` and `{a,b}`, with hidden files, and through links."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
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
    for spelling in spellings(glob):
        parts = spelling.split("/")
        plain = next((n for n, part in enumerate(parts) if {*"*?["} & {*part}), len(parts))
        start = os.path.join(folder, *parts[:plain])
        if plain < len(parts):
            yield from map(Path, _walk(start, parts[plain:]))
        elif os.path.isfile(start):
            yield Path(start)


def _walk(start: str, parts: list[str]) -> Iterator[str]:
    waiting, seen = [(start, _past_stars(parts, {0}))], set[str]()
    while waiting and len(seen) < _MOST_FOLDERS:
        folder, reached = waiting.pop(0)
        try:
            names = sorted(os.listdir(folder))
        except (OSError, ValueError):
            continue
        if (real := os.path.realpath(folder)) in seen and "**" in parts:  # A link can lead back.
            continue
        seen.add(real)
        for name in names:
            path, inside = os.path.join(folder, name), _entering(parts, reached, name)
            if len(parts) in inside and os.path.isfile(path):
                yield path
            elif inside - {len(parts)} and name not in _NEVER_ENTERED and os.path.isdir(path):
                waiting.append((path, inside))


def _entering(parts: list[str], reached: set[int], name: str) -> set[int]:
    """How many of a glob's parts can be used up after one more name."""
    fitting = (n for n in reached if n < len(parts) and fnmatchcase(name, parts[n]))
    return _past_stars(parts, {n + (parts[n] != "**") for n in fitting})


def _past_stars(parts: list[str], reached: set[int]) -> set[int]:
    for place, part in enumerate(parts):
        if part == "**" and place in reached:
            reached.add(place + 1)
    return reached
