"""A slash command."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Self

from msgspec import structs

from counsel.agents.slash_commands import STEERING
from counsel.core.projects import project_name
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
        if CLAUDE in target.agents:
            # A skill is started in the same way, and may reach worktrees that a command would not.
            files = (f"commands/{slug(self.name)}.md", f"skills/{slug(self.name)}/SKILL.md")
            usable = (file for file in files if target.reaches_new_worktrees(f".claude/{file}"))
            file = next(usable, files[0])
            yield from self._where_the_work_is(target, f".claude/{file}", Command._for_claude)
        if set(target.agents) - {CLAUDE}:
            folder = f".agents/skills/{slug(self.name)}"
            yield from self._where_the_work_is(target, folder, Command._as_a_skill)

    def _where_the_work_is(
        self, target: Target, name: str, files: Callable[[Self, Target, str], Iterator[AnyChange]]
    ) -> Iterator[AnyChange]:
        """Only the person's own folder reaches a checkout that is yet to be made."""
        if target.misses_much(name):
            marked = structs.replace(
                self, description=f"{self.description} ({project_name(target.project)})"
            )
            own = list(files(marked, replace(target, project=""), name))
            if not any(
                os.path.lexists(each.path) for each in own if each.path not in target.written
            ):
                return iter(own)
        return files(self, target, name)

    def _for_claude(self, target: Target, name: str) -> Iterator[AnyChange]:
        hint = f"argument-hint: {quoted(self.arguments)}\n" if self.arguments else ""
        return target.claude_file(name.removeprefix(".claude/"), self._text("", hint, self.steps))

    def _as_a_skill(self, target: Target, folder: str) -> Iterator[AnyChange]:
        # Codex fills nothing in, and hides a skill from its model only by this second file.
        steps = self.steps.replace("$ARGUMENTS", f"(what the user wrote after ${slug(self.name)})")
        text = self._text(f"name: {slug(self.name)}\n", "", steps)
        yield from target.checkout_file(f"{folder}/SKILL.md", text)
        policy = "policy:\n  allow_implicit_invocation: false\n"
        yield from target.checkout_file(f"{folder}/agents/openai.yaml", policy)

    def _text(self, name: str, hint: str, steps: str) -> str:
        head = f"{name}description: {quoted(self.description)}\n{hint}"
        return (
            f"---\n{head}disable-model-invocation: true\n---\n\n{as_instruction(steps.strip())}\n"
        )


def quoted(text: str) -> str:
    """One value of front matter."""
    return json.dumps(as_instruction(" ".join(text.split())), ensure_ascii=False)
