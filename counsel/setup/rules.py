"""A rule in an instruction file, and how events bear on it."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from counsel.core.events import key_of
from counsel.core.matching.matcher import Matcher
from counsel.core.text import one_line

COMMIT, PUSH, PULL_REQUEST = "git commit", "git push", "gh pr create"


@dataclass(frozen=True, slots=True)
class RuleProbe:
    """How to count a rule. A command is given by its start."""

    forbids: str = ""
    prescribes: str = ""
    also_forbids: tuple[str, ...] = ()
    before: str = ""  # the command that has to wait for `needs`
    also_before: tuple[str, ...] = ()
    needs: str = ""  # steps joined by &&, each to be run after the last change to source
    paths: tuple[str, ...] = ()  # globs that must not be edited
    added: tuple[str, ...] = ()  # code that must not be added to source files
    message: tuple[str, ...] = ()  # text that no commit message may hold

    @staticmethod
    def of_steps(needs: Sequence[str], moments: Sequence[str]) -> "RuleProbe":
        first = next((step for step in needs if not step.startswith("cd ")), "")
        if not moments:
            return RuleProbe(prescribes=first)
        rest = tuple(moments[1:])
        return RuleProbe("", first, before=moments[0], also_before=rest, needs=" && ".join(needs))

    def banning(self, commands: Sequence[str]) -> "RuleProbe":
        return replace(self, forbids="".join(commands[:1]), also_forbids=tuple(commands[1:]))

    @property
    def banned(self) -> list[str]:
        return [self.forbids, *self.also_forbids] if self.forbids else []

    @property
    def moments(self) -> list[str]:
        return [self.before, *self.also_before] if self.before else []

    @property
    def parts(self) -> int:
        """How many kinds of breach it counts."""
        return sum(map(bool, (self.forbids, self.before, self.paths, self.added, self.message)))

    @property
    def can_be_broken(self) -> bool:
        return bool(self.parts)


@dataclass
class SetupRule:
    file: str
    line: int  # where it starts, from 1
    last_line: int
    text: str
    probe: RuleProbe | None = None
    since: int = 0  # it was in force by this time
    is_example: bool = False  # a command in a code block or a table
    readers: set[str] = field(default_factory=set)  # the agents that load its line
    only_under: tuple[str, ...] = ()  # its file loads once one of these paths is touched
    until: int = 0  # when it was taken out, if it was
    # For each step that it needs, other ways to run it, such as a task that takes it in.
    equivalents: dict[str, list[str]] = field(default_factory=dict)
    is_judged: bool = False  # the judge wrote its probe

    def is_read_by(self, agents: Iterable[str]) -> bool:
        return not self.readers.isdisjoint(agents)

    @property
    def can_be_broken(self) -> bool:
        return bool(self.probe and self.probe.can_be_broken)

    @property
    def breach(self) -> Matcher | None:
        """The calls that go against any part of it, if one matcher can tell them all."""
        if (probe := self.probe) is None or probe.parts != 1:
            return None
        if probe.before:
            return Matcher(commands=probe.moments, needs=probe.needs)
        if probe.forbids:
            return Matcher(commands=probe.banned, unless=probe.prescribes)
        return Matcher(path=probe.paths[0], more_paths=probe.paths[1:]) if probe.paths else None

    @cached_property
    def key(self) -> str:
        return f"{key_of(' '.join(self.text.lower().split())) & 0xFFFFFFFFFF:010x}"


def respelled(text: str, wrong: str, right: str, is_example: bool) -> str:
    """A rule with the working form wherever it gives the failing one as a command."""
    start = r"^(\s*(?:\$ )?)" if is_example and "`" not in text else "(`)"
    return re.sub(rf"{start}{re.escape(wrong)}(?=[\s`]|$)", lambda found: found[1] + right, text)


def cited(rule: SetupRule, name: str) -> str:
    """`name` is that of its file."""
    logged = "" if os.path.exists(rule.file) else " (as last seen in a log)"
    return f'{name} line {rule.line}{logged}: "{one_line(rule.text.replace("**", ""), 170)}"'
