"""Listings and descriptions that the repository has left behind."""

import posixpath
import re
from collections.abc import Iterator

from counsel.core.matching.commands import action_of, is_source
from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.setup.fault import Fault
from counsel.setup.outline import Passage, passages
from counsel.setup.phrasing import SPAN
from counsel.setup.project import Setup, SetupFile

_BRANCH = regex(r"([│|\s]*)[├└][─-]+ ?([\w.@/-]+)")
Folders = dict[str, set[str]]  # each one's subfolders
_LEAST_LISTED = 4
_MOSTLY = 0.7  # A listing that has so much of a folder was meant to have all of it.
_GIT_HOOK = regex(r"pre-(?:commit|push) hooks?\b[^.]{0,20}?\b(?:auto-)?runs?\b", re.I)


def faults(setup: Setup) -> Iterator[Fault]:
    folders = _source_folders(setup)
    for file in setup.of_kind("instructions"):
        if file.name in setup.tracked:
            yield from _listings(folders, file)
    guides = [guide for guide in setup.guides if "CONTRIBUTING" in guide.name]
    for file in (*setup.of_kind("instructions"), *guides):
        if file.name in setup.tracked:
            yield from _git_hooks(setup, file)


def _source_folders(setup: Setup) -> Folders:
    folders: dict[str, set[str]] = {}
    for name in filter(is_source, setup.tracked):
        parts = name.split("/")[:-1]
        for depth in range(1, len(parts)):
            if not re.match(r"[._]|tests?$", parts[depth]):
                folders.setdefault("/".join(parts[:depth]), set()).add(parts[depth])
    return folders


def _listings(folders: Folders, file: SetupFile) -> Iterator[Fault]:
    tables: dict[str, list[tuple[int, str]]] = {}
    for passage in passages(file.text):
        if passage.kind == "code" and "..." not in passage.text and "…" not in passage.text:
            yield from _omissions(folders, file, list(_tree(passage)), passage.line)
        elif passage.kind in ("row", "item") and (
            name := re.match(r"[|* ]*`([^`]+)`", passage.text)
        ):
            tables.setdefault(passage.heading, []).append((passage.line, name[1].strip("/")))
    for listed in tables.values():
        yield from _omissions(folders, file, listed, listed[0][0])


def _tree(block: Passage) -> Iterator[tuple[int, str]]:
    """The paths that a drawing of a tree shows, each with its line."""
    top, *rows = block.text.split("\n")
    above = [(-1, top.split()[0].strip("/") if top.strip() else "")]
    for number, row in enumerate(rows, block.line + 1):
        if found := _BRANCH.match(row):
            above = [each for each in above if each[0] < len(found[1])]
            above.append((len(found[1]), found[2].strip("/")))
            yield number, "/".join(name for _, name in above)


def _omissions(
    folders: Folders, file: SetupFile, listed: list[tuple[int, str]], line: int
) -> Iterator[Fault]:
    """Only folders of source are missed, since nobody lists every file."""
    if len(listed) < _LEAST_LISTED:
        return
    missing = []
    above = {path[:n] for _, path in listed for n, letter in enumerate(path) if letter == "/"}
    for parent in sorted(above & folders.keys()):
        children = folders[parent]
        shown = {
            p[len(parent) + 1 :].partition("/")[0] for _, p in listed if p.startswith(f"{parent}/")
        }
        if len(shown & children) >= max(_LEAST_LISTED, _MOSTLY * len(children)):
            missing += [posixpath.join(parent, name) for name in sorted(children - shown)]
    if missing:
        names = ", ".join(f"`{name}`" for name in missing[:8])
        why = f"The listing that starts here leaves out {names}."
        yield Fault("outdated", file.name, missing[0], line=line, why=why, last_line=listed[-1][0])


def _git_hooks(setup: Setup, file: SetupFile) -> Iterator[Fault]:
    """A line that says what a git hook runs, and leaves out its tests."""
    for passage in passages(file.text):
        if passage.kind == "code" or not (found := _GIT_HOOK.search(passage.text)):
            continue
        if re.search(r"test|suite|checks|etc\b", passage.text, re.I):
            continue
        title = found[0].split()[0].lower()
        for hook in (hook for hook in setup.of_kind("hook") if hook.title == title):
            for step in (" ".join(step.words) for step in steps(hook.text)):
                if action_of(step) == "test" and step not in SPAN.findall(passage.text):
                    why = f"{hook.name} also runs `{step}`."
                    yield Fault("outdated", file.name, step, line=passage.line, why=why)
                    break
