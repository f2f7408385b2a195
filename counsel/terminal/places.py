"""Where a command did its work. One shell moves between projects, even within one line."""

import os
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from counsel.core.matching.shell import steps, unquoted
from counsel.core.projects import is_excluded, project_of

_MOVES = frozenset(["cd", "pushd", "popd", "z", "j"])


class Place(NamedTuple):
    cwd: str
    project: str
    visited: frozenset[str]

    def is_in(self, folders: Iterable[str]) -> bool:
        return is_excluded({*self.visited, *map(project_of, self.visited)}, folders)


def place_at(folder: str) -> Place:
    real = os.path.realpath(folder)
    return Place(real, project_of(real), frozenset([real]))


def place_of(command: str, cwd: str, last_cwd: str) -> Place | None:
    """None while that cannot be told: after `cd $somewhere`, until the command has ended."""
    here, worked, visited = cwd, [], {cwd, last_cwd or cwd}
    for step in steps(command):
        if step.program not in _MOVES:
            worked.append(os.path.realpath(here))
            continue
        named = [unquoted(word) for word in step.words[1:] if not word.startswith("-")] or [""]
        target = os.path.expanduser(named[0] if len(step.words) > 1 else "~")
        path = os.path.normpath(os.path.join(here, target))
        if step.program in ("cd", "pushd") and target and os.path.isdir(path):
            here = path
        elif not (here := last_cwd):
            return None
        visited.add(here)
    worked = worked or [os.path.realpath(cwd)]
    # Work in two projects belongs to neither: each one's agent would read the other's output.
    project = os.path.commonpath({project_of(folder) for folder in worked})
    return Place(worked[0], project, frozenset(map(os.path.realpath, visited)))


def branch_at(cwd: str) -> str:
    if not os.path.exists(os.path.join(project_of(cwd), ".git")):
        return ""
    command = ["git", "-C", cwd, "branch", "--show-current"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()
