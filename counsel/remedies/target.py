"""Where a remedy is to go, and the places that several kinds share."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from counsel.agents.fixes import File, every_fixes
from counsel.core.errors import CounselError
from counsel.core.guards import guard_file
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.projects import git_folder, is_here, project_of, remote_of, worktrees_of
from counsel.remedies.agent_hooks import agents_for, hook_file, hooking_of, hooks_change, team_hooks
from counsel.remedies.files.changes import OwnFile
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.personal import kept_out_of_git
from counsel.remedies.files.scripts import script_with
from counsel.remedies.live.approval import RUNNING_KINDS, approvals
from counsel.remedies.live.copies import shared_id
from counsel.setup import git
from counsel.setup.places import likely_agents

_LEAST_MISSED, _MOST_MISSED = 3, 0.2  # sessions, and their share

# Someone's address, or the error that a rule from an earlier version quotes.
_FROM_A_LOG = regex(
    r"(?<![\w.+-])(?!git@|noreply@)[\w.+-]+@(?!example\.)[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b"
    r"|(?<=, which fails here with )“.*”"
)


class TrackedFileError(CounselError):
    """The only file that would do is the team's."""


@dataclass(frozen=True)
class Target:
    number: int  # the suggestion's
    project: str  # "" for every project
    agents: list[str]
    team: bool  # in files that are committed, instead of personal ones
    folder: Path  # counsel's own
    clones: tuple[str, ...] = ()  # the project's other ones on this machine
    roots: tuple[str, ...] = ()  # the checkout of each of its sessions, which may be gone
    written: tuple[str, ...] = ()  # the files that this fix has so far

    @cached_property
    def checkouts(self) -> list[str]:
        """Where a file has to be for an agent that reads only the checkout that it runs in."""
        if self.team or not self.project:  # git takes it to the others.
            return [self.project]
        return [root for clone in (self.project, *self.clones) for root in _checkouts_of(clone)]

    @cached_property
    def homes(self) -> list[str]:
        """Where it has to be for one in which a worktree shares its main checkout's."""
        if self.team or not self.project:
            return [self.project]
        clones = (self.project, *self.clones)
        return [r for c in clones for r in (_checkouts_of(c) if is_bare(c) else [c])]

    def personal(self, change: AnyChange) -> Iterator[AnyChange]:
        """A change, after what keeps its file out of the team's commits."""
        if not self.team:
            if is_tracked(change.root, change.path):
                raise TrackedFileError(
                    f"git tracks {shown(change.path)}, so this cannot be personal."
                )
            yield from kept_out_of_git(change.root, change.path)
        yield change

    def own_file(self, file: File) -> Iterator[AnyChange]:
        roots = self.checkouts
        if folder := _inherited_folder(file.name):
            apart = (root for root in roots if Path(root, folder).is_dir())
            roots = list(dict.fromkeys([*self.homes, *apart]))
        for root in roots:
            if path := Path(root, file.name) if root else file.everywhere:
                yield from self.personal(OwnFile(str(path), root, self.shareable(file.text)))

    def reaches_new_worktrees(self, name: str) -> bool:
        is_personal = self.project and not self.team
        return not (is_personal and stays_in_its_checkout(name, git.tracked_files(self.project)))

    def misses_much(self, name: str) -> bool:
        """Whether much of the work is in checkouts that come and go, and would lack this file."""
        if self.team or not self.project:
            return False
        clones, reaches = (self.project, *self.clones), self.reaches_new_worktrees(name)
        others = [root for root in self.roots if root not in clones]
        missed = [root for root in others if not (reaches and project_of(root) in clones)]
        return len(missed) >= max(_LEAST_MISSED, len(self.roots) * _MOST_MISSED)

    def shareable(self, text: str) -> str:
        """For the team, paths are from the project's root, and none is in this person's home."""
        if not self.team:
            return text
        text, home = str(self.from_the_root(text)), re.escape(os.path.expanduser("~"))
        anyones = r"/(?:home|Users)/[\w.-]+|[A-Za-z]:[\\/]+Users[\\/]+[\w.-]+"
        # A tool's folder is at the same place for everyone.
        own = r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[\\/](?!go/|Library/)\w)|\./\.\.(?=/)"
        if found := re.search(rf"(?<![\w.-])(?:{home}|{anyones}|{own})(?![\w-])[^\s`'\"]*", text):
            why = f"It names {found[0]}, which your team does not have."
        elif found := _FROM_A_LOG.search(text):
            why = f"It has {found[0]}, which is from your logs."
        if found:
            hint = f"Keep it personal, or reword it with: counsel ledger edit {self.number}"
            raise CounselError(why, hint)
        return text

    def from_the_root(self, value: Any) -> Any:
        """With a dot for the root of any checkout, in a text or in each text of a JSON value."""
        roots = sorted({self.project, *self.clones, *self.roots} - {""}, key=len, reverse=True)
        named = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, roots))})(?![\w-]|\.\w)"
        return _each_text(value, partial(re.sub, named, "."))

    def through_our_hook(
        self, kind: str, purpose: str, about: str = "", **data: object
    ) -> Iterator[AnyChange]:
        """A file in counsel's folder that says what to do, and the hooks that read it.

        For the team it is an entry in their script, where `about` tells a reader what it does.
        """
        agents = [agent for agent in agents_for(purpose) if agent in self.agents]
        if not agents:
            return
        if self.team:
            fix = _each_text({"kind": kind, "about": about} | data, self.shareable)
            yield from script_with(self.project, fix | {"id": shared_id(fix)})
            yield from team_hooks(self.project, purpose, [*agents, *likely_agents(self.project)])
            return
        where = {"id": str(self.number), "project": self.project}
        if remote := self.project and remote_of(self.project):
            where["remote"] = remote
        if kind in RUNNING_KINDS:
            data |= approvals([self.project, *self.clones])
        text = json.dumps(where | data, indent=2, ensure_ascii=False) + "\n"
        yield OwnFile(guard_file(str(self.folder), self.number, kind), "", text)
        for agent in agents:
            project = self.project if self._has_one_home(agent) else None
            yield from self.personal(hooks_change(agent, project, purpose, self.folder))

    def _has_one_home(self, agent: str) -> bool:
        """If not, the hook goes in the user's own settings, and picks the project for itself."""
        is_one = hooking_of(agent).is_personal_in_projects and self.homes == [self.project]
        return is_one and not is_tracked(self.project, str(hook_file(agent, self.project)))


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _inherited_folder(name: str) -> str:
    """A worktree gets it from the main checkout, but only if it has none of its own."""
    top, folder, *_ = f"{name}/".split("/")
    return f"{top}/{folder}" if any(top == f.inherited for f in every_fixes().values()) else ""


def stays_in_its_checkout(name: str, tracked: list[str]) -> bool:
    if folder := _inherited_folder(name):
        return any(file.startswith(f"{folder}/") for file in tracked)
    return any(name.partition("/")[0] in fixes.folders for fixes in every_fixes().values())


def is_tracked(root: str, path: str) -> bool:
    if not (root and os.path.lexists(path)):
        return False
    return Path(path).relative_to(root).as_posix() in git.tracked_files(root)


def is_bare(clone: str) -> bool:
    folder = git_folder(clone)
    return os.path.isfile(os.path.join(folder, "HEAD")) and (
        folder == clone or folder.endswith(".bare")
    )


def _checkouts_of(clone: str) -> list[str]:
    worktrees = list(filter(is_here, worktrees_of(clone)))
    return worktrees if is_bare(clone) else [clone, *worktrees]
