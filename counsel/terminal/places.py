"""Where a command did its work. One shell moves between projects, even within one line."""

import os
from typing import NamedTuple

from counsel.core.git import git_output
from counsel.core.matching.routes import Stop, route
from counsel.core.patterns import regex
from counsel.core.projects import live_root, project_of

_UNDER_A_VARIABLE = regex(r"""["']?\$\{?(\w+)\}?["']?/""")


class WorkPlace(NamedTuple):
    cwd: str
    project: str  # "" when that cannot be told, and then no agent is shown the command
    visited: frozenset[str]


def place_at(folder: str) -> WorkPlace:
    real = os.path.realpath(folder)
    return WorkPlace(real, project_of(real), frozenset([real]))


def place_of(command: str, cwd: str, last_cwd: str) -> WorkPlace:
    """`last_cwd` is where the shell was afterwards, or "" while the command is running."""
    stops, entered = route(command, cwd, last_cwd)
    # A name that is no folder here was found through CDPATH, or the move failed.
    if strayed := {folder for folder in entered if not os.path.isdir(folder)} - {cwd}:
        stands_in = (last_cwd,) if len(entered) == 2 and last_cwd not in ("", cwd) else ()
        stops = [
            Stop(s.step, stands_in, s.paths, stands_in) if strayed & {*s.folders} else s
            for s in stops
        ]
    named = [path for stop in stops for path in (*stop.paths, *_under_variables(stop))]
    visited = frozenset(map(os.path.realpath, {*entered, last_cwd or cwd, *filter(None, named)}))
    if "" in named or not all(stop.folders for stop in stops):
        return WorkPlace(os.path.realpath(cwd), "", visited)
    worked = [os.path.realpath(folder) for stop in stops for folder in stop.folders]
    worked = worked or [os.path.realpath(cwd)]
    reached = [live_root(os.path.realpath(path)) for path in named]
    # Work in two projects belongs to neither: each one's agent would read the other's output.
    project = os.path.commonpath({project_of(folder) for folder in (*worked, *reached) if folder})
    return WorkPlace(worked[0], project, visited)


def _under_variables(stop: Stop) -> list[str]:
    """For each path that starts with a variable, where it led when the shell began, or ""."""
    names = (found[1] for word in stop.step.words[1:] if (found := _UNDER_A_VARIABLE.match(word)))
    return [
        os.environ[name] + path.partition(name)[2].lstrip("}") if name in os.environ else ""
        for name in names
        for path in stop.paths
        if f"${name}/" in path or f"${{{name}}}/" in path
    ]


def branch_at(cwd: str) -> str:
    if not os.path.exists(os.path.join(project_of(cwd), ".git")):
        return ""
    return git_output("-C", cwd, "branch", "--show-current", seconds=5).strip()
