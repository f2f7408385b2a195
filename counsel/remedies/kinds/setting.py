"""Settings of the agent's own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from counsel.agents.fixes import Fixes, every_fixes, fixes_of
from counsel.agents.registry import agent_name
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.core.matching.failures import is_refused_by_the_system
from counsel.core.matching.matcher import Matcher
from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.core.suggestions import Backtest
from counsel.core.text import count
from counsel.core.toml import parsed_toml
from counsel.core.wrapping import listed
from counsel.detect.command_forms import is_shortcut
from counsel.detect.consent import is_safe_to_allow
from counsel.detect.leads import Tally
from counsel.remedies import permission_rules, quotes
from counsel.remedies.agent_hooks import hooking_in
from counsel.remedies.facts import Facts
from counsel.remedies.files.agent_settings import Permission, Variable, parsed
from counsel.remedies.files.codex_config import ConfigValue
from counsel.remedies.files.edits import AnyChange, read
from counsel.remedies.files.rematch import Rematch
from counsel.remedies.remedy import Remedy
from counsel.remedies.target import Target
from counsel.store import record

STAY_AT_THE_ROOT = "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1"
# A folder that holds only what a tool can fetch or build again.
CACHE = regex(
    r"~/(?:(?:\.cache|Library/Caches)/\w[\w.-]*|go/pkg(?:/mod)?|\.cargo/(?:registry|git)|\.npm"
    r"|\.gradle/caches|\.m2/repository|\.nuget/packages|\.bun/install|Library/pnpm/store)(?![\w.-])"
)
# These choose what code runs, or where data goes.
_POWERFUL = regex(
    r"PATH|PRELOAD|^LD_|^DYLD_|OPT|FLAGS|PROXY|URL|HOST|REGISTRY|INDEX|ENV$|SHELL|EDITOR|PAGER|CMD"
    r"|COMMAND|WRAPPER|STARTUP|CONFIG|HOME|CERT|TLS|SSL|KEY|TOKEN|^(?:ANTHROPIC|CLAUDE|CODEX|GIT)_"
    r"|^(?:CC|CXX|BASH.*|ZDOTDIR|BROWSER)$",
    re.IGNORECASE,
)
_PERMISSIONS = ("allow", "ask", "deny_read")
_SANDBOX = {"writable": "writable_roots", "network": "network_access"}
_SANDBOX_TABLE = "sandbox_workspace_write"
_SENTENCES = {
    "env": "Set {} in Claude Code's settings.",
    "allow": "Allow {} without asking.",
    "ask": "Ask before {}.",
    "deny_read": "Deny reading {}.",
    "writable": "Add {} to `writable_roots` under `[sandbox_workspace_write]` for Codex.",
    "network": "Set `network_access = true` under `[sandbox_workspace_write]` for Codex. It lets "
    "commands in this project bind local ports, and also reach the internet.",
    "hook_matchers": "In {}, give each hook whose matcher is a permission rule the tool's name as "
    "its `matcher`, and one rule as its `if`.",
}


class Option(Struct, frozen=True):
    """`env`: NAME=value, as a command that worked had it. `allow`, `ask`: a command's start.
    `deny_read`: a file. `writable` (a cache folder) and `network`: Codex's sandbox.
    `hook_matchers`: a settings file whose dead hook matchers are to be mended."""

    name: Literal["env", "allow", "ask", "deny_read", "writable", "network", "hook_matchers"]
    value: str = ""


class Setting(Remedy, frozen=True, tag="setting"):
    """Change the agent's settings."""

    label = "Change a setting"
    wording = ""

    options: tuple[Option, ...]

    def described(self) -> str:
        """Options of one kind share a sentence."""
        names = dict.fromkeys(option.name for option in self.options)
        values = ([f"`{o.value}`" for o in self.options if o.name == name] for name in names)
        return " ".join(_SENTENCES[n].format(listed(v)) for n, v in zip(names, values, strict=True))

    def objections(self, facts: Facts, tally: Tally) -> Iterator[str]:
        if not self.options:
            yield "it sets nothing"
        events = list(record.events_by_id(facts.db, tally.events).values())
        for option in self.options:
            if (agent := _agent_with(option.name)) not in tally.agents:
                yield f"{option.name} is a setting of {agent}, which did not have this friction"
            elif fault := _fault(option, facts, events):
                yield f"{option.name} {option.value}: {fault}"

    def backtest(self, facts: Facts, tally: Tally) -> Backtest | None:
        first = self.options[0]
        if first.name not in ("allow", "ask"):
            return super().backtest(facts, tally)
        calls = _covered(first, facts)
        if first.name == "allow":
            spared = sum(call.has("approved") for call in calls)
            refused = [call for call in calls if call.outcome in ("rejected", "stopped")]
            summary = f"would have spared {count(spared, 'approval')}"
            summary += f" and let through {count(len(refused), 'call')} that you refused"
            return Backtest(summary, spared, len(refused), quotes.latest(refused))
        ran = [call for call in calls if call.outcome == "ok"]
        summary = f"would have asked about {count(len(calls), 'call')}, {len(ran):,} of which ran"
        return Backtest(summary, len(calls), len(ran), quotes.latest(ran))

    def changes(self, target: Target) -> Iterator[AnyChange]:
        for name, value in ((o.name, target.shareable(o.value)) for o in self.options):
            fixes = fixes_of(_agent_with(name))
            if name in _SANDBOX:
                yield from _in_sandbox(target, fixes, _SANDBOX[name], value * (name == "writable"))
            elif name == "hook_matchers":
                yield from _rematches(target, value)
            else:
                yield from _in_settings(target, fixes, name, value)


def _agent_with(option: str) -> str:
    return next(agent for agent, fixes in every_fixes().items() if option in fixes.options)


def _in_settings(target: Target, fixes: Fixes, name: str, value: str) -> Iterator[AnyChange]:
    for root in target.homes:
        path = str(fixes.settings_file(root, is_teams=target.team))
        if name == "env":
            yield from target.personal(Variable(path, root, *value.split("=", 1)))
            continue
        for rule in permission_rules.rules_for(name, value):
            yield from target.personal(Permission(path, root, name.split("_")[0], rule))


def _in_sandbox(target: Target, fixes: Fixes, key: str, item: str) -> Iterator[AnyChange]:
    own = fixes.settings_file("", is_teams=False)
    for root in target.checkouts:
        file, items = fixes.settings_file(root, is_teams=target.team), [item]
        # A project's list replaces the user's, so a personal one has to repeat it.
        if item and root and not target.team:
            items = [*_writable_in(own), item]
        for each in items:
            yield from target.personal(ConfigValue(str(file), root, _SANDBOX_TABLE, key, each))


def _writable_in(file: Path) -> list[str]:
    table = parsed_toml(str(file), read(file, "")).get(_SANDBOX_TABLE)
    roots = table.get("writable_roots") if isinstance(table, dict) else None
    return [each for each in roots if isinstance(each, str)] if isinstance(roots, list) else []


def _rematches(target: Target, name: str) -> Iterator[AnyChange]:
    path = Path(target.project, os.path.expanduser(name))
    root = "" if name.startswith("~") else target.project
    for agent, fixes in every_fixes().items():
        is_its = fixes.hooks is hooking_in(str(path), root)
        if is_its and "hook_matchers" not in fixes.options:
            message = f"{agent_name(agent)} ignores `if`, so the hook would run on every call."
            raise CounselError(message)
    yield from Rematch.all_in(str(path), root, parsed(str(path), read(path, root)))


def _covered(option: Option, facts: Facts) -> list[Event]:
    rules = permission_rules.rules_for(option.name, option.value)
    calls = facts.calls(Matcher(commands=[option.value.split()[0]]))
    covers = permission_rules.allows if option.name == "allow" else permission_rules.holds_back
    return [call for call in calls if covers(rules, call.command)]


def _fault(option: Option, facts: Facts, events: list[Event]) -> str:
    name, value, config = option.name, option.value, facts.setup.config
    if name == "env":
        return _variable_fault(value, facts)
    if name in _PERMISSIONS:
        return _permission_fault(option, facts, events)
    if name == "hook_matchers":
        is_dead = any(hook.can_be_mended and hook.file == value for hook in config.hooks)
        return "" if is_dead else "no hook there has a matcher that can be mended"
    if name == "network":
        if config.sandbox.get("network_access") is True:
            return "it is already on"
        return "" if any(map(needs_network, events)) else "the sandbox stopped no connection"
    if value in config.sandbox.get("writable_roots", ()):
        return "it is already writable"
    return "" if any(value in caches_in(e) for e in events) else "no such cache was refused"


def needs_network(call: Event) -> bool:
    refused = r"(?:bind|listen|connect|dial)\b.*not permitted|could not resolve|no such host"
    return bool(re.search(refused, f"{call.error}\n{call.output}".lower()))


def caches_in(call: Event) -> set[str]:
    """The cache folders that the sandbox would not let a call write to."""
    lines = filter(is_refused_by_the_system, f"{call.error}\n{call.output}".splitlines())
    home = rf"{re.escape(os.path.expanduser('~'))}|/(?:Users|home)/[\w.-]+"
    return {cache for line in lines for cache in CACHE.findall(re.sub(home, "~", line))}


def _variable_fault(assignment: str, facts: Facts) -> str:
    name = assignment.partition("=")[0]
    if name in facts.setup.config.env:
        return "it is already set"
    if assignment == STAY_AT_THE_ROOT:
        return ""
    is_plain = re.fullmatch(r"[A-Za-z_]\w*=[\w./:,-]+", assignment)
    if not is_plain or _POWERFUL.search(name) or is_shortcut(assignment):
        return "that variable is not safe to set for every command"
    calls = (call for call in facts.calls(Matcher(names=assignment)) if call.outcome == "ok")
    worked = {c.session for c in calls for s in steps(c.command) if assignment in s.lead + s.words}
    return "" if len(worked) > 1 else "it was not seen to work in two sessions"


def _permission_fault(option: Option, facts: Facts, events: list[Event]) -> str:
    if not permission_rules.PLAIN.fullmatch(option.value) or not option.value.strip():
        return "it cannot be written as a permission rule"
    rules = permission_rules.rules_for(option.name, option.value)
    if set(rules) <= set(facts.setup.config.permissions.get(option.name.split("_")[0], ())):
        return "it is already set"
    if option.name == "deny_read":
        is_read = any(event.leaks and event.path.endswith(option.value) for event in events)
        return "" if is_read else "no secret was read from that file"
    calls = _covered(option, facts)
    if option.name == "ask":
        return "" if calls else "no such command was run"
    approved = {call.session for call in calls if call.has("approved")}
    if not is_safe_to_allow(option.value) or len(approved) < 2:
        return "only a check that the person keeps approving may be allowed"
    return "the person has refused it" if any(c.outcome == "rejected" for c in calls) else ""
