"""A slash command."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from counsel.agents.fixes import Fixes, Prompt, fixes_of
from counsel.agents.slash_commands import STEERING
from counsel.core.projects import project_name
from counsel.core.wrapping import clipped
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.instruction_text import as_instruction, as_one_line, slug
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target

_LONGEST, _LONGEST_DESCRIPTION = 6000, 80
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

    def about_wording(self) -> tuple[str, str]:
        use = f"The agent follows them when you type /{slug(self.name)}. $ARGUMENTS stands for "
        use += "what you type after it. Their first line becomes its description."
        return "The command's steps", use

    def reworded(self, text: str) -> Self:
        """The old description may no longer be true of the new steps."""
        first = text.strip().partition("\n")[0].lstrip("# ")
        return type(self)(self.name, clipped(first, _LONGEST_DESCRIPTION), text, self.arguments)

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        name = slug(self.name)
        taken = {file.title for file in facts.setup.of_kind("command", "skill")}
        started = (word.partition(":")[2] or word[1:] for word in facts.slash_commands)
        if not name or name in {*taken, *started} or f"/{name}" in _BUILT_IN:
            yield f"there is already a /{name}; edit it, or choose another name"
        if not 0 < len(self.steps.strip()) <= _LONGEST:
            yield f"its steps must have from 1 to {_LONGEST} characters"

    def changes(self, target: Target) -> Iterator[AnyChange]:
        for fixes in dict.fromkeys(map(fixes_of, target.agents)):
            yield from self._where_the_work_is(target, fixes)

    def _where_the_work_is(self, target: Target, fixes: Fixes) -> list[AnyChange]:
        """Only the person's own folder reaches a checkout that is yet to be made."""
        forms = list(fixes.command(self._prompt(target)))
        usable = (n for n, files in enumerate(forms) if target.reaches_new_worktrees(files[0].name))
        files = forms[form := next(usable, 0)]
        if target.misses_much(files[0].name):
            marked = self._prompt(target, f" ({project_name(target.project)})")
            home = replace(target, project="")
            own = [c for file in list(fixes.command(marked))[form] for c in home.own_file(file)]
            if not any(os.path.lexists(c.path) for c in own if c.path not in target.written):
                return own
        return [change for file in files for change in target.own_file(file)]

    def _prompt(self, target: Target, mark: str = "") -> Prompt:
        steps = target.shareable(as_instruction(self.steps.strip()))
        about, arguments = as_one_line(self.description + mark), as_one_line(self.arguments)
        return Prompt(slug(self.name), about, steps, arguments)
