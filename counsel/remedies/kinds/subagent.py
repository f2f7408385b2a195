"""A subagent."""

from collections.abc import Iterator

from counsel.agents.fixes import Prompt, every_fixes, fixes_of
from counsel.agents.registry import agent_name
from counsel.core.wrapping import listed
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction, as_one_line, slug
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target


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

    def about_wording(self) -> tuple[str, str]:
        use = f"The subagent {slug(self.name)} follows them whenever the agent calls on it."
        return "The subagent's instructions", use

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        able = [agent for agent, fixes in every_fixes().items() if fixes.subagent(self._prompt)]
        if not {*able} & {*tally.agents}:
            yield f"subagent files are written only for {listed([*map(agent_name, able)])}"
        if slug(self.name) in {"", *(file.title for file in facts.setup.of_kind("subagent"))}:
            yield f"there is already a subagent called {self.name}"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        for agent in target.agents:
            if file := fixes_of(agent).subagent(self._prompt):
                yield from target.own_file(file)

    @property
    def _prompt(self) -> Prompt:
        return Prompt(slug(self.name), as_one_line(self.description), as_instruction(self.text))
