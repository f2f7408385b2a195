"""The probe that the judge writes for a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from counsel.core.matching.matcher import is_under
from counsel.core.matching.spellings import command_matches
from counsel.core.patterns import regex
from counsel.core.redaction import redact
from counsel.setup.phrasing import is_command
from counsel.setup.rules import RuleProbe

_MOST_TERMS = 20
_PLAIN = regex(r"(?! )[\w ./:@*!#()=,+-]{2,100}")
# No rule forbids these, so a probe that catches one is too wide.
_EVERYDAY = ("git status", "git diff", "git log", "gh pr view 1", "ls", "cd src")


class LineProbe(msgspec.Struct):
    """What code is to count, for every part of a rule that holds without conditions. Give each
    command by its start. `run` is what the line says to use, with && between steps, and `before`
    has the commands that must wait for it. `never_edit` has globs."""

    run: str = ""
    before: list[str] = []
    never_run: list[str] = []
    never_edit: list[str] = []
    never_in_code: list[str] = []
    never_in_commit_message: list[str] = []

    @property
    def steps(self) -> list[str]:
        return [step.strip() for step in self.run.split("&&")] if self.run else []

    def for_counting(self) -> RuleProbe:
        probe = RuleProbe.of_steps(self.steps, self.before).banning(self.never_run)
        added, message = tuple(self.never_in_code), tuple(self.never_in_commit_message)
        return replace(probe, paths=tuple(self.never_edit), added=added, message=message)

    def objections(self, text: str) -> Iterator[str]:
        """`text` is the whole of its file. A guard may come of it, so it has to rest on that."""
        commands, text = [*self.steps, *self.before, *self.never_run], text.lower()
        others = [*self.never_edit, *self.never_in_code, *self.never_in_commit_message]
        terms = commands + others
        if not 0 < len(terms) <= _MOST_TERMS:
            yield f"a probe names from 1 to {_MOST_TERMS} things"
            return
        if not all(_PLAIN.fullmatch(term) and redact(term) == term for term in terms):
            yield "a probe's terms are plain, of 2 to 100 characters, with no quote, pipe or secret"
            return
        if self.before and not self.run:
            yield "`before` needs `run`"
        for command in commands:
            is_named = all(word in text for word in command.lower().split())
            # A rule may describe an act of git's in words.
            if not is_command(command, is_run=True):
                yield f"`{command}` is not the start of a command"
            elif not is_named and not re.match(r"(?:git|gh) \w", command):
                yield f"the file does not name `{command}`"
        for term in others:
            if not all(part.strip("/") in text for part in term.lower().split("*")):
                yield f"the file does not name `{term}`"
        wide = [c for c in self.never_run if any(command_matches(e, c) for e in _EVERYDAY)]
        wide += [glob for glob in self.never_edit if is_under("any/other.file", "", glob)]
        yield from (f"`{term}` would match everyday work" for term in wide)
