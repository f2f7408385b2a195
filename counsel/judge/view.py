"""What one judge may see of one project."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from counsel.agents.claude.denials import Denials
from counsel.core.events import Event
from counsel.core.git import tracked_though_ignored
from counsel.core.patterns import regex
from counsel.core.settings import load_settings
from counsel.llm.judge import JudgeError
from counsel.remedies.facts import Facts
from counsel.setup.places import redacted_text
from counsel.setup.project import SetupFile
from counsel.store import record
from counsel.store.judge_copy import Copy

# The values of their variables can be secrets. Those of the setup are shown without them.
_SETTINGS = regex(
    r"(?:^|/)(?:\.?mcp\.json|(?:\.claude|\.gemini|\.github/copilot)/settings[^/]*"
    r"|\.codex/config\.toml|opencode\.jsonc?)$"
)


@dataclass
class View:
    facts: Facts
    visible: Collection[str]  # sessions
    reads_files: bool  # it may open tracked files and the commit log, and not only the setup
    language: str = ""
    judge: str = ""  # the agent whose client it is, if any
    _threads: dict[str, list[Event]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._limits = self._limits_now()

    def _limits_now(self) -> object:
        settings = load_settings()
        return settings.exclude, settings.judge_files, Denials(self.project).globs

    def require_unchanged(self) -> None:
        """What it has in hand may by now be excluded, denied or pruned."""
        if self._limits_now() != self._limits or not record.has_all(self.facts.db, self.sessions):
            raise JudgeError(
                "The judge was stopped, because what it may see has changed.",
                "What had passed is kept. Run the command again.",
            )

    @property
    def project(self) -> str:
        return self.facts.setup.project

    @cached_property
    def sessions(self) -> list[str]:
        return [session for session in self.facts.sessions if session in self.visible]

    @cached_property
    def agents(self) -> list[str]:
        return sorted({self.facts.sessions[session].agent for session in self.sessions})

    @cached_property
    def copy(self) -> Copy:
        facts = self.facts
        sessions = [facts.sessions[session] for session in self.sessions]
        return Copy(facts.db, sessions, facts.scope.since, facts.scope.until)

    def events(self, ids: Iterable[int]) -> dict[int, Event]:
        """Those that it may see. Any other is treated as one that does not exist."""
        found = record.events_by_id(self.facts.db, (each for each in ids if 0 < each < 2**63))
        scope, own = self.facts.scope, set(self.sessions)
        return {
            number: event
            for number, event in found.items()
            if event.session in own and scope.since <= event.at <= scope.until
        }

    @cached_property
    def files(self) -> list[SetupFile]:
        return list(filter(self._may_see, self.facts.setup.files))

    @cached_property
    def markable(self) -> list[SetupFile]:
        return [*self.files, *(g for g in self.facts.setup.guides if self.may_read(g.name))]

    def _may_see(self, file: SetupFile) -> bool:
        if file.logged:
            return file.seen_in in self.visible
        # Another agent's own settings and personal instructions are not this vendor's to read.
        is_shared = file.kind == "instructions" and file.name in self.facts.setup.tracked
        return is_shared or not file.readers.isdisjoint(self.agents)

    def file(self, name: str) -> SetupFile | None:
        return next((file for file in self.files if name in (file.name, file.path)), None)

    @cached_property
    def tracked(self) -> list[str]:
        """The names of the tracked files that may be seen."""
        setup = self.facts.setup
        private = tracked_though_ignored(setup.project) if setup.tracked else set()
        names = (name for name in sorted(setup.tracked - private) if not _SETTINGS.search(name))
        paths = {os.path.join(setup.project, name): name for name in names}
        return [paths[path] for path in setup.visibility.files(paths)]

    def may_read(self, name: str) -> bool:
        return self.file(name) is not None or (self.reads_files and name in self.tracked)

    def tracked_text(self, name: str) -> str:
        """`name` is one of `tracked`. Empty for a file that is no text."""
        path = Path(self.project, name)
        text = redacted_text(path) if path.is_file() else ""
        return "" if "\0" in text else self.facts.setup.visibility.text(name, text)

    def thread_of(self, event: Event) -> list[Event]:
        """All that the same actor did and was told."""
        if event.session not in self._threads:
            if len(self._threads) > 50:
                self._threads.clear()
            self._threads[event.session] = record.events_of(self.facts.db, event.session)
        return [each for each in self._threads[event.session] if each.actor == event.actor]

    def short(self, text: str, session: str) -> str:
        """With paths from the root of the session's checkout."""
        if not (root := self.facts.sessions[session].root)[1:]:
            return text
        return re.sub(rf"{re.escape(root)}(/)?", lambda found: "" if found[1] else "<root>", text)
