"""One file of a setup, and what each agent in use makes of it."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from counsel.agents.loading import Kind, Loaded
from counsel.capture.visibility import Visibility
from counsel.setup.agent_config import AgentConfig, config_of
from counsel.setup.places import Loads, readers_in, redacted_text


@dataclass
class SetupFile:
    path: str
    name: str  # from the project's root, or from ~
    kind: Kind
    loads: Loads  # empty for a document that no agent looks for
    visibility: Visibility
    logged: tuple[str, int] | None = None  # its text and time, when only a log still shows it
    seen_in: str = ""  # the session of that log

    @cached_property
    def text(self) -> str:
        """As much as may be seen, redacted."""
        whole = self.logged[0] if self.logged else redacted_text(Path(self.path))
        return self.visibility.text(self.name, whole)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def title(self) -> str:
        """What a command, skill or subagent is called."""
        path = Path(self.path)
        return path.parent.name if self.kind == "skill" else path.stem

    @property
    def is_the_projects(self) -> bool:
        return not (self.name.startswith("~") or os.path.isabs(self.name))

    @property
    def is_plugins(self) -> bool:
        return any(load.is_plugins for _, load in self.taken())

    @cached_property
    def readers(self) -> frozenset[str]:
        return readers_in(self.loads)

    def taken(self) -> Iterator[tuple[str, Loaded]]:
        """Each agent that does not pass it over, and how it takes it."""
        for agent, loads in self.loads.items():
            yield from ((agent, load) for load in loads if not load.is_skipped)

    def readers_at(self, line: int) -> set[str]:
        return {agent for agent, load in self.taken() if not load.cut or line < load.cut.line}

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """The paths for which it is loaded, unless some agent loads it at the start."""
        scopes = [load.scope for _, load in self.taken()]
        return tuple(dict.fromkeys(g for scope in scopes for g in scope)) if all(scopes) else ()

    def sent_by(self, agent: str, text: str | None = None) -> list[str]:
        """What goes into every request, once for each time that it does. `text` stands in."""
        loads = (load for reader, load in self.taken() if reader == agent and not load.scope)
        return [load.sent(self.text if text is None else text) for load in loads if load.is_text]

    def note_for(self, agents: Collection[str]) -> str:
        """What these agents do not get of it, in words for the judge."""
        notes = []
        for load in (load for agent, load in self.taken() if agent in agents):
            if load.scope:
                notes.append(f"it loads only once one of {', '.join(load.scope)} is touched")
            if load.cut:
                notes.append(f"{load.cut.why}, and so nothing from line {load.cut.line} on")
            if "<!--" in self.text and "<!--" not in load.trimmed(self.text):
                notes.append("its HTML comments are not sent")
        return "; ".join(dict.fromkeys(notes))

    @cached_property
    def config(self) -> AgentConfig:
        loads = [load for _, load in self.taken()]
        form = next((load.hooks for load in loads if load.hooks), None)
        return config_of(self.name, self.text, form, any(load.has_comments for load in loads))
