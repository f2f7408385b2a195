"""A rule in an instruction file, and how events bear on it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from counsel.core.events import key_of
from counsel.core.matching.matcher import Matcher
from counsel.core.text import one_line

# Claude Code has instruction files of its own. Other agents share AGENTS.md.
Readers = Literal["claude-code", "others"]
CLAUDE: Readers = "claude-code"
OTHERS: Readers = "others"
COMMIT, PUSH, PULL_REQUEST = "git commit", "git push", "gh pr create"


@dataclass(frozen=True, slots=True)
class RuleProbe:
    """How to count a rule. A command is given by its start."""

    forbids: str = ""
    prescribes: str = ""
    also_forbids: tuple[str, ...] = ()
    unasked: tuple[str, ...] = ()  # commands that only the person may call for
    before: str = ""  # the command that has to wait for `needs` or `needs_file`
    needs: str = ""  # steps joined by &&, each to be run after the last change to source
    needs_file: str = ""  # a glob, under which a file has to be written
    paths: tuple[str, ...] = ()  # globs that must not be edited
    added: tuple[str, ...] = ()  # code that must not be added to source files
    message: tuple[str, ...] = ()  # text that no commit message may hold

    @property
    def banned(self) -> list[str]:
        return [self.forbids, *self.also_forbids] if self.forbids else []

    @property
    def can_be_broken(self) -> bool:
        return any((self.forbids, self.unasked, self.before, self.paths, self.added, self.message))


@dataclass(frozen=True, slots=True)
class Edits:
    """The edits that an order is about. With no trait given, any edit to source."""

    folders: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # globs
    roles: tuple[str, ...] = ()  # words of a path, such as "controller"
    within: str = ""  # the folder that its whole list is about
    is_large: bool = False  # only a significant change counts

    @property
    def is_loose(self) -> bool:
        """Whether a path only suggests that an edit is one of them."""
        return bool(self.roles) or self.is_large


@dataclass(frozen=True, slots=True)
class Duty:
    """An order that only the audit counts, so that no suggestion or guard rests on it."""

    branches: tuple[str, ...] = ()  # that `acts` must not reach
    acts: tuple[str, ...] = ()
    edits: Edits | None = None
    runs: tuple[str, ...] = ()  # after `edits`; with none, a command that is only offered
    ways: tuple[tuple[str, ...], ...] = ()  # each of `runs`, with the tasks that take it in
    reads: str = ""  # before `edits`
    loaded_by: tuple[Readers, ...] = ()  # the agents that load `reads` by themselves


@dataclass
class Rule:
    file: str
    line: int  # where it starts, from 1
    last_line: int
    text: str
    probe: RuleProbe | None = None
    since: int = 0  # it was in force by this time
    is_example: bool = False  # a command in a code block or a table
    negated: bool = False  # it is listed under a heading such as "Don't"
    readers: set[Readers] = field(default_factory=set)
    is_order: bool = False  # as against a description
    heading: str = ""
    lead_in: str = ""  # the line that introduces its list
    only_under: tuple[str, ...] = ()  # its file loads once one of these paths is touched
    until: int = 0  # when it was taken out, if it was
    # For each step that it needs, other ways to run it, such as a task that takes it in.
    equivalents: dict[str, list[str]] = field(default_factory=dict)
    is_judged: bool = False  # the judge wrote its probe
    duty: Duty | None = None  # given by the audit
    is_alone: bool = False  # it is all that its code block holds
    lead_line: int = 0  # where the line that introduces its code block starts
    comment_line: int = 0  # where the comment above it starts, if that gives an order

    def is_read_by(self, agents: Iterable[str]) -> bool:
        return any(readers_of(agent) in self.readers for agent in agents)

    @property
    def meaning(self) -> str:
        return f"Never {self.text}" if self.negated else self.text

    @property
    def can_be_broken(self) -> bool:
        return bool(self.probe and self.probe.can_be_broken)

    @property
    def breach(self) -> Matcher | None:
        """The calls that go against it, where a guard or a check before a commit could tell."""
        if (probe := self.probe) is None:
            return None
        if probe.before == COMMIT and probe.needs:
            return Matcher(commands=[COMMIT], needs=probe.needs)
        if probe.forbids:
            return Matcher(commands=probe.banned, unless=probe.prescribes)
        return Matcher(path=probe.paths[0]) if probe.paths else None

    @cached_property
    def key(self) -> str:
        return f"{key_of(' '.join(self.text.lower().split())) & 0xFFFFFFFFFF:010x}"


def readers_of(agent: str) -> Readers:
    return CLAUDE if agent == CLAUDE else OTHERS


def respelled(text: str, wrong: str, right: str, is_example: bool) -> str:
    """A rule with the working form wherever it gives the failing one as a command."""
    start = r"^(\s*(?:\$ )?)" if is_example and "`" not in text else "(`)"
    return re.sub(rf"{start}{re.escape(wrong)}(?=[\s`]|$)", lambda found: found[1] + right, text)


def cited(rule: Rule, name: str) -> str:
    """`name` is that of its file."""
    logged = "" if os.path.exists(rule.file) else " (as last seen in a log)"
    return f'{name} line {rule.line}{logged}: "{one_line(rule.meaning.replace("**", ""), 170)}"'
