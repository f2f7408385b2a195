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

_ORDER = re.compile(
    r"\b(?:always|never|must|should|don't|do not|avoid|prefer|use|run|only)\b", re.I
)


# Claude Code has instruction files of its own. Other agents share AGENTS.md.
Readers = Literal["claude-code", "others"]
CLAUDE: Readers = "claude-code"
OTHERS: Readers = "others"


@dataclass(frozen=True, slots=True)
class RuleProbe:
    """How to count a rule. Each field is the start of a command, or empty."""

    forbids: str = ""
    prescribes: str = ""
    before_commit: str = ""


@dataclass
class Rule:
    file: str
    line: int  # where it starts, from 1
    last_line: int
    text: str
    probe: RuleProbe | None = None
    since: int = 0  # it was in force by this time
    is_example: bool = False  # a command in a code block
    negated: bool = False  # it is listed under a heading such as "Don't"
    readers: set[Readers] = field(default_factory=set)

    def is_read_by(self, agents: Iterable[str]) -> bool:
        return any((CLAUDE if agent == CLAUDE else OTHERS) in self.readers for agent in agents)

    @property
    def meaning(self) -> str:
        return f"Never {self.text}" if self.negated else self.text

    @property
    def is_order(self) -> bool:
        return bool(_ORDER.search(self.meaning))

    @property
    def breach(self) -> Matcher | None:
        """The calls that go against it, where that can be told."""
        if self.probe and self.probe.before_commit:
            return Matcher(commands=["git commit"], needs=self.probe.before_commit)
        if self.probe and self.probe.forbids:
            return Matcher(commands=[self.probe.forbids], unless=self.probe.prescribes)
        return None

    @cached_property
    def key(self) -> str:
        return f"{key_of(' '.join(self.text.lower().split())) & 0xFFFFFFFFFF:010x}"


def respelled(text: str, wrong: str, right: str, is_example: bool) -> str:
    """A rule with the working form wherever it gives the failing one as a command."""
    start = r"^(\s*(?:\$ )?)" if is_example and "`" not in text else "(`)"
    return re.sub(rf"{start}{re.escape(wrong)}(?=[\s`]|$)", lambda found: found[1] + right, text)


def cited(rule: Rule, name: str) -> str:
    """`name` is that of its file."""
    logged = "" if os.path.exists(rule.file) else " (as last seen in a log)"
    return f'{name} line {rule.line}{logged}: "{one_line(rule.meaning.replace("**", ""), 170)}"'
