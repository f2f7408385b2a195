"""Hooks that cannot fire or cannot start, and settings that stand where no client looks."""

import json
import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from counsel.core.matching.shell import steps
from counsel.core.patterns import regex
from counsel.setup import git
from counsel.setup.agent_config import ConfiguredHook
from counsel.setup.documents import data_in, front_matter, listed, table, texts
from counsel.setup.fault import Fault, Kind, line_of
from counsel.setup.places import raw_text
from counsel.setup.project import Setup, SetupFile

_EVENTS = (  # noqa: SIM905
    "PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SessionStart SessionEnd Stop "
    "StopFailure SubagentStart SubagentStop PreCompact PostCompact Notification PermissionRequest"
).split()
_TOOLS = ("Bash", "Edit", "Write", "Read", "Grep", "Glob", "WebFetch", "WebSearch", "Task", "Agent")
_INTERPRETERS = ("bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby")
_PROJECT = regex(r"^\$\{?CLAUDE_PROJECT_DIR\}?/")
# A file that no client reads, and where its contents belong.
_UNREAD = {
    r"\.claude/hooks(?:/hooks)?\.json": "the `hooks` key of .claude/settings.json",
    r"\.claude/\.?mcp\.json": ".mcp.json, at the project's root",
    r"\.claude/skills/(?!README)[^/]+\.md": ".claude/skills/NAME/SKILL.md",
    r"\.claude/(?:command|agent|skill|rule)/.+\.md": "a folder whose name ends in s",
}


def faults(setup: Setup) -> Iterator[Fault]:
    yield from dead_matchers(setup)
    for hook in setup.config.hooks:
        file = setup.file(hook.file)
        if file and (why := _flaw(setup, file, hook)):
            yield Fault("broken hook", hook.file, hook.command, line=hook.command_line, why=why)
    for file in setup.of_kind("settings"):
        if not file.logged and re.search(r"settings(?:\.local)?\.json$|^\.mcp\.json$", file.name):
            yield from _settings(file)
    yield from _unread_files(setup)


def dead_matchers(setup: Setup) -> Iterator[Fault]:
    for hook in setup.config.hooks:
        if dead := hook.dead_part:
            is_condition = dead == hook.condition and dead not in hook.matcher
            why = (
                "An `if` takes one rule" if is_condition else "A matcher sees only the tool's name"
            )
            line = hook.condition_line if is_condition else hook.matcher_line
            # One that would stay dead, or run on every call, is for its owner to repair.
            kind: Kind = "dead hook" if hook.can_be_mended else "broken hook"
            why += f", so `{dead}` matches nothing."
            yield Fault(kind, hook.file, dead, hook.meant_for, 0, line, why)


def _flaw(setup: Setup, file: SetupFile, hook: ConfiguredHook) -> str:
    if hook.event not in _EVENTS:  # Clients add events, so only a near miss is a mistake.
        known = {event.lower(): event for event in _EVENTS}
        close = get_close_matches(re.sub(r"[_-]", "", hook.event).lower(), known, 1, 0.93)
        if close:
            return f"No event is called `{hook.event}`. It is `{known[close[0]]}`."
    meant = [tool for tool in _TOOLS for name in hook.matcher.split("|") if name == tool.lower()]
    if "Tool" in hook.event and len(meant) == len(hook.matcher.split("|")):
        return f"A matcher is case-sensitive, and the tool is called `{meant[0]}`."
    if "Tool" in hook.event and re.fullmatch(r"\*\*?[./][\w.*/{},]+", hook.matcher):
        return f"A matcher sees only the tool's name, so `{hook.matcher}` matches nothing."
    return "" if file.logged else _script_flaw(setup, file, hook.command)


def _script_flaw(setup: Setup, file: SetupFile, command: str) -> str:
    """Only its first step, and only if nothing provides for its failure."""
    if not (found := steps(command)) or "||" in command:
        return ""
    words = [re.sub("[\"']", "", word) for word in found[0].words]
    is_direct = words[0] not in _INTERPRETERS
    script = "".join(words[:1] if is_direct else words[1:2])
    name = _PROJECT.sub("", script).removeprefix("./")
    if "/" not in script or not re.fullmatch(r"~?[\w./ -]+", name):
        return ""
    is_inside = not name.startswith(("~", "/"))
    if is_inside != file.is_the_projects:  # It may be there in another project, or for another.
        return ""
    path = Path(setup.project, os.path.expanduser(name))
    if not os.path.exists(path):
        is_built = is_inside and git.ignored(setup.project, [name])
        return "" if is_built else f"It runs `{name}`, which does not exist."
    is_stuck = is_direct and not os.access(path, os.X_OK)
    return f"It runs `{name}`, which is not executable." if is_stuck else ""


def _settings(file: SetupFile) -> Iterator[Fault]:
    def misplaced(key: str, why: str) -> Fault:
        return Fault("misplaced", file.name, key, line=line_of(file.text, f'"{key}"'), why=why)

    try:  # Redaction can spoil JSON that is sound.
        data = table(json.loads(raw_text(Path(file.path)).strip() or "{}"))
    except (ValueError, RecursionError) as error:
        why = (
            f"It is not valid JSON, so none of it is in force: {getattr(error, 'msg', 'too deep')}."
        )
        yield Fault("misplaced", file.name, "", line=getattr(error, "lineno", 1), why=why)
        return
    if file.name == ".mcp.json":
        return
    belongs = dict.fromkeys(_EVENTS, "under `hooks`") | {"mcpServers": "in .mcp.json"}
    belongs |= dict.fromkeys(("allow", "ask", "deny"), "under `permissions`")
    for key in (key for key in belongs if data.get(key)):
        yield misplaced(key, f"`{key}` does nothing here. It belongs {belongs[key]}.")
    for event, groups in table(data.get("hooks")).items():
        if any("command" in table(g) and "hooks" not in table(g) for g in listed(groups)):
            yield misplaced(
                event, f"A command for `{event}` has to be in a `hooks` list of its own."
            )
    permissions = table(data_in(file.name, file.text).get("permissions"))
    for rules in map(texts, permissions.values()):
        for rule in rules:
            meant = rule.replace("Write(", "Edit(", 1)
            if rule.startswith("Write(") and meant not in rules:
                yield misplaced(rule, f"`{rule}` does nothing. `{meant}` covers Write too.")


def _unread_files(setup: Setup) -> Iterator[Fault]:
    for name in sorted(name for name in setup.tracked if name.startswith(".claude/")):
        for pattern, place in _UNREAD.items():
            if re.fullmatch(pattern, name) and not any(name in file.text for file in setup.files):
                why = f"Claude Code does not read this file. Its contents belong in {place}."
                yield Fault("misplaced", name, "", why=why)
    for file in setup.of_kind("subagent"):
        is_nameless = file.title != "README" and "name" not in front_matter(file.text)
        if is_nameless and not any(file.name in other.text for other in setup.files):
            why = "Claude Code skips a subagent that has no `name` in its front matter."
            yield Fault("misplaced", file.name, "", why=why)
