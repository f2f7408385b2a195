"""A slash command."""

import json
from collections.abc import Iterator

from counsel.agents.slash_commands import STEERING
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction, slug
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.setup.rules import CLAUDE

_LONGEST = 6000
_BUILT_IN = STEERING | {"/review", "/init", "/plan", "/simplify", "/loop", "/counsel"}


class Command(Remedy, frozen=True, tag="command"):
    """A chore, as a slash command that only the person can start. `steps` is its whole Markdown
    body, in which $ARGUMENTS stands for what they type after it, and `arguments` is a
    hint of a word or two for that, such as [PR number]."""

    label = "Add a command"
    wording = "steps"

    name: str
    description: str
    steps: str
    arguments: str = ""

    def described(self) -> str:
        return f"{self.summary()}\n{self.steps}"

    def summary(self) -> str:
        return f"{f'/{slug(self.name)} {self.arguments}'.strip()}: {self.description}"

    def standing(self) -> str:
        return ""

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        name = slug(self.name)
        taken = {file.title for file in facts.setup.of_kind("command", "skill")}
        started = (word.partition(":")[2] or word[1:] for word in facts.slash_commands)
        if not name or name in {*taken, *started} or f"/{name}" in _BUILT_IN:
            yield f"there is already a /{name}; edit it, or choose another name"
        if not 0 < len(self.steps.strip()) <= _LONGEST:
            yield f"its steps must have from 1 to {_LONGEST} characters"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        name, steps = slug(self.name), as_instruction(self.steps.strip())
        about = f"description: {quoted(self.description)}\n"
        if CLAUDE in target.agents:
            hint = f"argument-hint: {quoted(self.arguments)}\n" if self.arguments else ""
            text = f"---\n{about}{hint}disable-model-invocation: true\n---\n\n{steps}\n"
            # A skill is started in the same way, and may reach worktrees that a command would not.
            files = (f"commands/{name}.md", f"skills/{name}/SKILL.md")
            usable = (file for file in files if target.reaches_new_worktrees(f".claude/{file}"))
            yield from target.claude_file(next(usable, files[0]), text)
        if set(target.agents) - {CLAUDE}:
            # Codex fills nothing in, and hides a skill from its model only by this second file.
            steps = steps.replace("$ARGUMENTS", f"(what the user wrote after ${name})")
            folder = f".agents/skills/{name}"
            head = f"name: {name}\n{about}disable-model-invocation: true\n"
            yield from target.checkout_file(f"{folder}/SKILL.md", f"---\n{head}---\n\n{steps}\n")
            policy = "policy:\n  allow_implicit_invocation: false\n"
            yield from target.checkout_file(f"{folder}/agents/openai.yaml", policy)


def quoted(text: str) -> str:
    """One value of front matter."""
    return json.dumps(as_instruction(" ".join(text.split())), ensure_ascii=False)
