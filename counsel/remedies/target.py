"""Where a remedy is to go, and the places that several kinds share."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from counsel.core.errors import CounselError
from counsel.core.guards import guard_file
from counsel.core.paths import claude_home
from counsel.core.projects import remote_of
from counsel.remedies.agent_hooks import hooks_change
from counsel.remedies.files.changes import OwnFile
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.personal import kept_out_of_git

HOOKED = ("claude-code", "codex")


@dataclass(frozen=True)
class Target:
    number: int  # the suggestion's
    project: str  # "" for every project
    agents: list[str]
    team: bool  # in files that are committed, instead of personal ones
    folder: Path  # counsel's own
    # Claude Code shares a checkout's settings with its worktrees, but not with another clone.
    has_one_home: bool = True

    @property
    def claude_folder(self) -> Path:
        return Path(self.project, ".claude") if self.project else claude_home()

    def personal(self, change: AnyChange) -> Iterator[AnyChange]:
        """A change, after what keeps its file out of the team's commits."""
        if not self.team:
            yield from kept_out_of_git(change.root, change.path)
        yield change

    def own_file(self, path: Path, text: str) -> Iterator[AnyChange]:
        return self.personal(OwnFile(str(path), self.project, self.shareable(text)))

    def shareable(self, text: str) -> str:
        """For the team, paths are from the project's root, and none is in this person's home."""
        if not self.team:
            return text
        if self.project:
            text = text.replace(f"{self.project}/", "./").replace(self.project, ".")
        home = re.escape(os.path.expanduser("~"))
        if found := re.search(rf"(?:{home}|/(?:home|Users)/[\w.-]+)/[^\s`'\"]*", text):
            raise CounselError(
                f"It names {found[0]}, which your team does not have.",
                f"Leave out --team, or reword it with: counsel-ledger edit {self.number}",
            )
        return text

    def through_our_hook(self, kind: str, purpose: str, **data: object) -> Iterator[AnyChange]:
        """A file in counsel's folder that says what to do, and the hooks that read it."""
        if self.team:
            raise CounselError(
                "This works through counsel's hook on your machine, so it cannot be shared.",
                "Leave out --team.",
            )
        agents = [agent for agent in HOOKED if agent in self.agents]
        if not agents:
            return
        where = {"id": str(self.number), "project": self.project}
        if remote := self.project and remote_of(self.project):
            where["remote"] = remote
        text = json.dumps(where | data, indent=2, ensure_ascii=False) + "\n"
        yield OwnFile(guard_file(str(self.folder), self.number, kind), "", text)
        for agent in agents:
            is_local = agent == "claude-code" and self.has_one_home
            project = self.project if is_local else None
            yield from self.personal(hooks_change(agent, project, purpose, self.folder))
