"""Where a remedy is to go, and the places that several kinds share."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from counsel.agents.claude.profile import claude_home
from counsel.agents.registry import CLIENTS
from counsel.core.errors import CounselError
from counsel.core.guards import guard_file
from counsel.core.paths import shown
from counsel.core.patterns import regex
from counsel.core.projects import git_folder, is_here, project_of, remote_of, worktrees_of
from counsel.remedies.agent_hooks import hook_file, hooks_change, team_hooks
from counsel.remedies.files.changes import OwnFile
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.personal import kept_out_of_git
from counsel.remedies.files.scripts import script_with
from counsel.remedies.live.approval import RUNNING_KINDS, approvals
from counsel.remedies.live.copies import shared_id
from counsel.setup import git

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
        """Where a file has to be for Codex or Cursor, which read only the checkout they run in."""
        if self.team or not self.project:  # git takes it to the others.
            return [self.project]
        return [root for clone in (self.project, *self.clones) for root in _checkouts_of(clone)]

    @cached_property
    def homes(self) -> list[str]:
        """Where it has to be for Claude Code, in which a worktree shares its main checkout's."""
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

    def claude_file(self, name: str, text: str) -> Iterator[AnyChange]:
        folder = name.partition("/")[0]
        apart = (root for root in self.checkouts if Path(root, ".claude", folder).is_dir())
        for root in dict.fromkeys([*self.homes, *apart]):
            yield from self._own(root, Path(root, ".claude") if root else claude_home(), name, text)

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

    def checkout_file(self, name: str, text: str) -> Iterator[AnyChange]:
        for root in self.checkouts:
            yield from self._own(root, Path(root or Path.home()), name, text)

    def _own(self, root: str, folder: Path, name: str, text: str) -> Iterator[AnyChange]:
        return self.personal(OwnFile(str(folder / name), root, self.shareable(text)))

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
        agents = [
            name for name, client in CLIENTS.items() if client.runs_remedies and name in self.agents
        ]
        if not agents:
            return
        if self.team:
            fix = _each_text({"kind": kind, "about": about} | data, self.shareable)
            yield from script_with(self.project, fix | {"id": shared_id(fix)})
            yield from team_hooks(self.project, purpose)
            return
        where = {"id": str(self.number), "project": self.project}
        if remote := self.project and remote_of(self.project):
            where["remote"] = remote
        if kind in RUNNING_KINDS:
            data["approved"] = approvals([self.project, *self.clones])
        text = json.dumps(where | data, indent=2, ensure_ascii=False) + "\n"
        yield OwnFile(guard_file(str(self.folder), self.number, kind), "", text)
        for agent in agents:
            project = self.project if agent == "claude-code" and self._has_one_home else None
            yield from self.personal(hooks_change(agent, project, purpose, self.folder))

    @property
    def _has_one_home(self) -> bool:
        """If not, the hook goes in the user's own settings, and picks the project for itself."""
        local = str(hook_file("claude-code", self.project))
        return self.homes == [self.project] and not is_tracked(self.project, local)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def stays_in_its_checkout(name: str, tracked: list[str]) -> bool:
    """In a worktree, Claude Code reads a folder of the main checkout's only if it has none."""
    top, _, rest = name.partition("/")
    if top != ".claude":
        return top in (".agents", ".codex", ".cursor")
    return any(file.startswith(f"{top}/{rest.partition('/')[0]}/") for file in tracked)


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
