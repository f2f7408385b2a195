"""What an agent's settings files say: hooks, permissions, variables and the sandbox."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from counsel.agents.loading import HookForm, known_agents, loading_of
from counsel.core.documents import at, data_in, lines_in, listed, table, texts
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.setup.hook_rules import conditions_for, dead_in_matcher, is_dead_condition, mended

_OURS = regex(r"counsel[/\\]hook\.py|^counsel hook run ")
INTERPRETERS = ("bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby", "uv", "npx")
_ANY_FORM = HookForm(has_conditions=True, has_arguments=True, is_flat=True)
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
    form: HookForm = _ANY_FORM
    has_shell: bool = True  # With `args`, nothing in it is split or expanded.

    @property
    def dead_part(self) -> str:
        """The words of its matcher or its `if` that no call can match."""
        if "Tool" not in self.event:
            return ""
        is_dead = is_dead_condition(self.condition) and self.form.has_conditions
        return "|".join(dead_in_matcher(self.matcher)) or (self.condition if is_dead else "")

    @property
    def cannot_fire(self) -> bool:
        return bool(self.dead_part)

    @property
    def can_be_mended(self) -> bool:
        is_sayable = bool(mended(self.matcher, self.condition))
        return self.cannot_fire and is_sayable and self.form.has_conditions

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


@dataclass
class AgentConfig:
    hooks: list[ConfiguredHook] = field(default_factory=list)
    permissions: dict[str, list[str]] = field(default_factory=dict)  # allow, ask and deny
    env: set[str] = field(default_factory=set)  # Only the names, since values can be secrets.
    servers: set[str] = field(default_factory=set)
    sandbox: dict[str, Any] = field(default_factory=dict)


def _operands(step: Step) -> list[str]:
    return [word for word in step.words[1:] if word[0] != "-" and word not in ("run", "tsx")]


def merged(configs: Iterable[AgentConfig]) -> AgentConfig:
    """The first to set something wins."""
    whole = AgentConfig()
    for config in configs:
        whole.hooks += config.hooks
        whole.env |= config.env
        whole.servers |= config.servers
        whole.sandbox = config.sandbox | whole.sandbox
        for kind, rules in config.permissions.items():
            whole.permissions.setdefault(kind, []).extend(rules)
    return whole


def config_of(name: str, text: str, form: HookForm | None, has_comments: bool) -> AgentConfig:
    """`form` is None if no hook in it runs."""
    ending = ".jsonc" if has_comments else name
    data, config = data_in(ending, text), AgentConfig()
    for what, keys in {pair for agent in known_agents() for pair in loading_of(agent).keys.items()}:
        found = at(data, keys)
        if what == "env":
            config.env |= {*table(found)}
        elif what == "servers":
            servers = table(found).items()
            config.servers |= {
                name for name, it in servers if isinstance(it, dict) and it.get("enabled", True)
            }
        elif what == "sandbox":
            config.sandbox |= table(found)
        elif rules := texts(found):
            config.permissions[what] = rules
    config.permissions = dict(sorted(config.permissions.items()))
    if form:
        config.hooks += _hooks_in(name, form, data, lines_in(ending, text))
    return config


def _hooks_in(
    name: str, form: HookForm, data: dict[str, Any], lines: dict[str, Any]
) -> Iterator[ConfiguredHook]:
    places = [_words(*each) for _, *each in _handlers(form, lines)]
    for place, (event, group, handler) in enumerate(_handlers(form, data)):
        matcher, command, condition = _words(group, handler)
        first, second, third = (
            int(n) if n.isdecimal() else 0 for n in (places[place] if places else ("", "", ""))
        )
        has_arguments = form.has_arguments and isinstance(handler.get("args"), list)
        if has_arguments:
            command = shlex.join([command, *map(str, handler["args"])])
        elif form.is_flat and handler.get("cwd", ".") != ".":
            command = f"cd {shlex.quote(str(handler['cwd']))} && {command}"
        if not _OURS.search(command):
            said = (name, event, matcher, command, condition)
            yield ConfiguredHook(*said, first, second, third, form, not has_arguments)


def _handlers(
    form: HookForm, data: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    for event, groups in table(data.get("hooks")).items():
        for group in (group for group in listed(groups) if isinstance(group, dict)):
            for handler in listed(group.get("hooks", [group] if form.is_flat else [])):
                yield event, group, table(handler)


def _words(group: dict[str, Any], handler: dict[str, Any]) -> tuple[str, str, str]:
    """Its matcher, command and condition."""
    command = handler.get("command") or handler.get("bash") or handler.get("type")
    return str(group.get("matcher", "")), str(command), str(handler.get("if", ""))


def commands_in(rules: Iterable[str]) -> list[str]:
    """The start of the command in each `Bash(...)` permission rule."""
    inner = (found[2] for rule in rules if (found := _RULE.fullmatch(rule)) and found[1] == "Bash")
    return [" ".join(re.sub(r":?\*", " ", command).split()) for command in inner]
