"""A subagent."""

from collections.abc import Iterator

from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction, slug
from counsel.remedies.kinds.command import quoted
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup.rules import CLAUDE


class Subagent(Remedy, frozen=True, tag="subagent"):
    """A second pair of eyes. `description` says when the agent should call on it."""

    label = "Add a subagent"

    name: str
    description: str
    text: str

    def described(self) -> str:
        return f"{self.summary()}\n{self.text}"

    def summary(self) -> str:
        return f"{slug(self.name)}: {self.description}"

    def prose(self) -> str:
        return f"{self.description}\n{self.text}"

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if CLAUDE not in tally.agents:
            yield "only Claude Code has subagent files"
        if slug(self.name) in {"", *(file.title for file in facts.setup.of_kind("subagent"))}:
            yield f"there is already a subagent called {self.name}"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        head = f"name: {slug(self.name)}\ndescription: {quoted(self.description)}\n"
        text = f"---\n{head}---\n\n{as_instruction(self.text)}\n"
        if CLAUDE in target.agents:
            yield from target.claude_file(f"agents/{slug(self.name)}.md", text)
