"""Putting checkouts together by what settles the matter: worktrees, remotes and layouts."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from counsel.capture.projects.evidence import start_of
from counsel.core.events import Clue, Session
from counsel.core.exclusion import Exclusion
from counsel.core.path_spellings import comparable, real_path
from counsel.core.projects import (
    is_here,
    live_root,
    project_name,
    project_of,
    remote_of,
    root_of,
    worktrees_of,
)
from counsel.core.worktrees import layout_of

Facts = dict[str, set[str]]  # a session's clues, by kind


@dataclass(eq=False)
class Group:
    """The folders and remotes that are known to be one repository."""

    names: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    live: set[str] = field(default_factory=set)  # main checkouts on this machine
    remotes: set[str] = field(default_factory=set)
    sessions: list[Session] = field(default_factory=list)


class Groups:
    def __init__(self, sessions: list[Session], clues: Iterable[Clue], also: Iterable[str]) -> None:
        """`also` are repositories on this machine in which no session may have run."""
        self._by_name: dict[str, Group] = {}
        self._opened: dict[str, Group] = {}
        self._facts: dict[str, Facts] = defaultdict(lambda: defaultdict(set))
        self._moves: set[frozenset[str]] = set()
        for clue in clues:
            self._facts[clue.session][clue.kind].add(clue.value)
            if clue.kind == "moved":
                self._moves.add(frozenset(clue.value.split()))
        sessions = [session for session in sessions if start_of(session)]
        self.roots = _roots(sessions, self._facts)
        for folder in also:
            self._folder(folder)
        for root in sorted(set(self.roots.values())):
            self._folder(root)
        # The latest use of a path says what it is now.
        for session in reversed(sessions):
            self._place(session)
        for move in self._moves:
            self.join(self._remote(min(move)), self._remote(max(move)))
        for session in sessions:
            self._link(session)
        for root in sorted(set(self.roots.values())):
            self._by_layout(root)

    def all(self) -> list[Group]:
        return list(dict.fromkeys(self._by_name.values()))

    def join(self, one: Group, other: Group) -> None:
        one, other = self.now(one), self.now(other)
        if one is other:
            return
        if len(one.names) < len(other.names):
            one, other = other, one
        one.names |= other.names
        one.folders |= other.folders
        one.live |= other.live
        one.remotes |= other.remotes
        one.sessions += other.sessions
        self._by_name.update(dict.fromkeys(other.names, one))

    def now(self, group: Group) -> Group:
        return self._by_name[next(iter(group.names))]

    def _join_unless_distinct(self, one: Group, other: Group) -> None:
        one, other = self.now(one), self.now(other)
        if not (one.live and other.live) and not (one.remotes and other.remotes):
            self.join(one, other)

    def _named(self, name: str) -> Group:
        return self._by_name.setdefault(name, Group({name}))

    def _remote(self, remote: str) -> Group:
        group = self._named(f"remote {remote}")
        group.remotes.add(remote)
        return group

    def _folder(self, folder: str) -> Group:
        if folder in self._opened:
            return self.now(self._opened[folder])
        is_live = live_root(folder) == folder
        real = real_path(folder) if is_live else folder
        group = self._opened[folder] = self._named(f"folder {comparable(real)}")
        group.folders.add(folder)
        if is_live and (main := project_of(folder)) != folder:
            self.join(group, self._folder(main))
        elif is_live:
            group.live.add(folder)
            if remote := remote_of(folder):
                self.join(group, self._remote(remote))
            for tree in worktrees_of(folder):
                if not is_here(tree):
                    self._join_unless_distinct(group, self._folder(tree))
        return self.now(group)

    def _place(self, session: Session) -> None:
        """A session goes with its folder, unless its remote shows that the path was used twice."""
        group = self._folder(self.roots[session.id])
        for remote in sorted(self._facts[session.id]["origin"] - group.remotes):
            group, other = self.now(group), self._remote(remote)
            if group.live and other.live and group is not other:
                group = other
            elif not group.remotes or any(self._is_renamed(remote, r) for r in group.remotes):
                self.join(group, other)
            elif not group.live and not self._facts[session.id]["origin"] & group.remotes:
                group = other
        self.now(group).sessions.append(session)

    def _is_renamed(self, one: str, other: str) -> bool:
        """For two remotes of one folder: a new owner, or a new spelling."""
        return frozenset([one, other]) in self._moves or plain_name(one) == plain_name(other)

    def _link(self, session: Session) -> None:
        facts, root = self._facts[session.id], self.roots[session.id]
        for folder in sorted(facts["main"] | facts["worktree"]):
            self._join_unless_distinct(self._folder(root), self._folder(root_of(folder)))
        for remote in sorted(facts["pulls"]):
            self._join_unless_distinct(self._folder(root), self._remote(remote))
        for folder in sorted(facts["traced"]):
            if not (self._folder(root).live and self._folder(folder).live):
                self.join(self._folder(root), self._folder(folder))

    def _by_layout(self, root: str) -> None:
        if live_root(root) == root or not (layout := layout_of(root)):
            return
        if layout.family:
            self._join_unless_distinct(self._folder(root), self._folder(layout.family))
        main = layout.main and root_of(layout.main)
        is_known = f"folder {comparable(main)}" in self._by_name or project_of(root) != root
        if main and is_known and main != os.path.expanduser("~"):
            self._join_unless_distinct(self._folder(root), self._folder(main))


def plain_name(path: str) -> str:
    return re.sub(r"[\W_]", "", project_name(path).casefold())


def folder_for(group: Group, roots: dict[str, str], exclusion: Exclusion) -> str:
    """A live main checkout if there is one. Among equals, the one that is the project already."""
    used = Counter(session.project for session in group.sessions)
    ran = {roots[session.id] for session in group.sessions}
    layouts = {folder: layout_of(folder) for folder in group.folders or ran}
    mains = {folder for folder, layout in layouts.items() if not layout}
    present = {folder for folder in layouts if live_root(folder) == folder}
    choices = group.live or present or (mains & {*ran, *used}) or mains or set(layouts)
    return min(choices, key=lambda f: (exclusion.covers(f), -used[f], len(f), f))


def _roots(sessions: list[Session], facts: dict[str, Facts]) -> dict[str, str]:
    """The root of each session's checkout."""
    starts = {session.id: start_of(session) for session in sessions}
    seen = {start: root_of(start) for start in set(starts.values())}
    proven = ("origin", "pulls")
    checkouts: dict[str, str] = {}  # folders that are known to have been in a repository
    for name, start in starts.items():
        own = facts[name]
        for folder in (*own["root"], *own["main"], *own["worktree"]):
            checkouts[comparable(folder)] = folder
        if not own["root"] and any(own[kind] for kind in proven):
            checkouts.setdefault(comparable(seen[start]), seen[start])
    checkouts.pop(comparable(os.path.expanduser("~")), None)
    roots = {}
    for name, start in starts.items():
        own, root = facts[name], seen[start]
        if is_here(start):
            roots[name] = root
        elif own["root"]:
            roots[name] = max(own["root"], key=len)
        elif own["origin"] and live_root(root) == root and remote_of(root) not in own["origin"]:
            roots[name] = start  # another repository, once cloned inside this one
        else:
            roots[name] = _enclosing(start, root, checkouts)
    return roots


def _enclosing(start: str, guess: str, checkouts: dict[str, str]) -> str:
    """The known checkout around a folder that is gone, unless its path says better."""
    layout = layout_of(start)
    floor = len(comparable(layout.main or layout.family or layout.root[:-1])) if layout else 0
    floor = max(floor, len(comparable(live_root(start))))
    folder = comparable(start)
    while len(folder) > floor:
        if folder in checkouts:
            return checkouts[folder]
        folder = folder.rpartition("/")[0]
    return guess
