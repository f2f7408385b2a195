"""What the judge may see of one project, and a note of all that it has been shown."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from counsel.core.events import Event
from counsel.detect.leads import Lead
from counsel.remedies.facts import Facts
from counsel.setup.project import SetupFile
from counsel.setup.rules import CLAUDE
from counsel.store import record


@dataclass
class View:
    facts: Facts
    visible: Collection[str]  # sessions
    # Only what it was shown can be cited or edited.
    leads: dict[str, Lead] = field(default_factory=dict)
    events: dict[str, int] = field(default_factory=dict)
    shown_files: set[str] = field(default_factory=set)
    _threads: dict[str, list[Event]] = field(default_factory=dict)

    @cached_property
    def sessions(self) -> list[str]:
        return [session for session in self.facts.sessions if session in self.visible]

    @cached_property
    def files(self) -> list[SetupFile]:
        return list(filter(self._may_see, self.facts.setup.files))

    def _may_see(self, file: SetupFile) -> bool:
        if file.logged:
            return file.seen_in in self.visible
        agents = {self.facts.sessions[session].agent for session in self.sessions}
        # Another agent's own settings and personal instructions are not this vendor's to read.
        is_shared = file.is_the_projects and file.kind == "instructions"
        return CLAUDE in file.readers or is_shared or bool(agents - {CLAUDE})

    def cite(self, event: Event) -> str:
        self.events[f"e{event.id}"] = event.id
        return f"e{event.id}"

    def thread_of(self, event: Event) -> list[Event]:
        """All that the same actor did and was told."""
        if event.session not in self._threads:
            if len(self._threads) > 50:
                self._threads.clear()
            self._threads[event.session] = record.events_of(self.facts.db, event.session)
        return [each for each in self._threads[event.session] if each.actor == event.actor]

    def short(self, text: str, session: str) -> str:
        """With paths from the root of the session's checkout."""
        root = self.facts.sessions[session].root
        return (
            re.sub(rf"{re.escape(root)}(/)?", lambda f: "" if f[1] else "<root>", text)
            if root[1:]
            else text
        )
