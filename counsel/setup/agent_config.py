"""What an agent's settings files say: hooks, permissions, variables and the sandbox."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.setup.documents import data_in, lines_in, listed, table, texts
from counsel.setup.hook_rules import conditions_for, dead_in_matcher, is_dead_condition, mended

_OURS = regex(r"counsel[/\\]hook\.py")
INTERPRETERS = ("bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby", "uv", "npx")
_RULE = regex(r"(\w+)\((.*)\)")


class ConfiguredHook(NamedTuple):
    file: str
    event: str
    matcher: str
    command: str
    condition: str = ""  # its `if`
    # Where each stands, or 0. Another hook, or a permission rule, may have the same words.
    matcher_line: int = 0
    command_line: int = 0
    condition_line: int = 0

    @property
    def dead_part(self) -> str:
        """The words of its matcher or its `if` that no call can match."""
        if "Tool" not in self.event:
            return ""
        is_dead = is_dead_condition(self.condition) and not self._is_codexs
        return "|".join(dead_in_matcher(self.matcher)) or (self.condition if is_dead else "")

    @property
    def cannot_fire(self) -> bool:
        return bool(self.dead_part)

    @property
    def can_be_mended(self) -> bool:
        is_sayable = bool(mended(self.matcher, self.condition))
        return self.cannot_fire and is_sayable and not self._is_codexs

    @property
    def scripts(self) -> list[str]:
        """The files that it runs, as against those that it reads or writes."""
        started = (
            step.words[:1] if step.program not in INTERPRETERS else _operands(step)[:1]
            for step in steps(self.command)
        )
        return [re.sub("[\"']", "", word) for words in started for word in words]

    @property
    def meant_for(self) -> str:
        return next(iter(commands_in(conditions_for(self.dead_part))), "")

    @property
    def _is_codexs(self) -> bool:
        """Codex ignores `if`."""
        return self.file.endswith("hooks.json")


@dataclass
class AgentConfig:
    hooks: list[ConfiguredHook] = field(default_factory=list)
    permissions: dict[str, list[str]] = field(default_factory=dict)  # allow, ask and deny
    env: set[str] = field(default_factory=set)  # Only the names, since values can be secrets.
    servers: set[str] = field(default_factory=set)
    sandbox: dict[str, Any] = field(default_factory=dict)  # Codex's


def _operands(step: Step) -> list[str]:
    return [word for word in step.words[1:] if word[0] != "-" and word not in ("run", "tsx")]


def config_in(files: Iterable[tuple[str, str]]) -> AgentConfig:
    """From each file's name and text. The first to set something wins."""
    config = AgentConfig()
    for name, text in files:
        data = data_in(name, text)
        config.env |= {*table(data.get("env"))}
        config.env |= {*table(table(data.get("shell_environment_policy")).get("set"))}
        config.servers |= {*table(data.get("mcpServers")), *table(data.get("mcp_servers"))}
        config.sandbox = table(data.get("sandbox_workspace_write")) | config.sandbox
        for kind in ("allow", "ask", "deny"):
            if rules := texts(table(data.get("permissions")).get(kind)):
                config.permissions.setdefault(kind, []).extend(rules)
        config.hooks += _hooks_in(name, data, lines_in(name, text))
    return config


def _hooks_in(name: str, data: dict[str, Any], lines: dict[str, Any]) -> Iterator[ConfiguredHook]:
    places = [parts for _, *parts in _handlers(lines)]
    for place, (event, matcher, command, condition) in enumerate(_handlers(data)):
        numbers = [int(n) if n.isdecimal() else 0 for n in places[place]] if places else []
        if not _OURS.search(command):
            yield ConfiguredHook(name, event, matcher, command, condition, *numbers)


def _handlers(data: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    for event, groups in table(data.get("hooks")).items():
        for group in map(table, listed(groups)):
            for handler in map(table, listed(group.get("hooks"))):
                command = str(handler.get("command") or handler.get("type"))
                yield event, str(group.get("matcher", "")), command, str(handler.get("if", ""))


def commands_in(rules: Iterable[str]) -> list[str]:
    """The start of the command in each `Bash(...)` permission rule."""
    inner = (found[2] for rule in rules if (found := _RULE.fullmatch(rule)) and found[1] == "Bash")
    return [" ".join(re.sub(r":?\*", " ", command).split()) for command in inner]
