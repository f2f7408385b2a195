"""Hooks that cannot fire or cannot start, and settings that stand where no client looks."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from counsel.agents.loading import loading_of
from counsel.agents.registry import agent_name
from counsel.core.documents import plain_json
from counsel.core.matching.shell import steps
from counsel.setup import git
from counsel.setup.agent_config import ConfiguredHook
from counsel.setup.fault import Fault, Kind, line_of
from counsel.setup.places import raw_text
from counsel.setup.project import Setup, SetupFile

_INTERPRETERS = ("bash", "sh", "zsh", "python", "python3", "node", "bun", "ruby")


def faults(setup: Setup) -> Iterator[Fault]:
    yield from dead_matchers(setup)
    for file, hook in own_hooks(setup):
        if why := _fault(setup, file, hook):
            yield Fault("broken hook", hook.file, hook.command, line=hook.command_line, why=why)
    for file in setup.of_kind("settings", "subagent"):
        if not (file.logged or file.is_plugins):
            yield from _unreadable(file) or _mistakes(setup, file)
    yield from _unread_files(setup)


def own_hooks(setup: Setup) -> Iterator[tuple[SetupFile, ConfiguredHook]]:
    """A plugin's are not the user's to mend."""
    for file in setup.of_kind("settings"):
        yield from ((file, hook) for hook in file.config.hooks if not file.is_plugins)


def dead_matchers(setup: Setup) -> Iterator[Fault]:
    for _, hook in own_hooks(setup):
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


def _fault(setup: Setup, file: SetupFile, hook: ConfiguredHook) -> str:
    if hook.event not in hook.form.events:  # Clients add events, so only a near miss is a mistake.
        known = {event.lower(): event for event in hook.form.events}
        close = get_close_matches(re.sub(r"[_-]", "", hook.event).lower(), known, 1, 0.93)
        if close:
            return f"No event is called `{hook.event}`. It is `{known[close[0]]}`."
    names = hook.matcher.split("|")
    meant = [tool for tool in hook.form.tools for name in names if name == tool.lower()]
    if "Tool" in hook.event and len(meant) == len(names):
        return f"A matcher is case-sensitive, and the tool is called `{meant[0]}`."
    if "Tool" in hook.event and re.fullmatch(r"\*\*?[./][\w.*/{},]+", hook.matcher):
        return f"A matcher sees only the tool's name, so `{hook.matcher}` matches nothing."
    return "" if file.logged else _shell_fault(hook) or _script_fault(setup, file, hook)


def _shell_fault(hook: ConfiguredHook) -> str:
    """What only a shell would understand, in a hook that has none."""
    if hook.has_shell:
        return ""
    program, *arguments = shlex.split(hook.command)
    script = "".join(arguments[:1]) if program in _INTERPRETERS else program
    if program.split(" ")[0] in _INTERPRETERS and " " in program and not shutil.which(program):
        return f"With `args` there is no shell, so all of `{program}` is taken for a program."
    if script.startswith(("~/", f"${hook.form.project_variable}/")):
        return f"With `args` there is no shell, so `{script.partition('/')[0]}` is not expanded."
    return ""


def _script_fault(setup: Setup, file: SetupFile, hook: ConfiguredHook) -> str:
    """Only its first step, and only if nothing provides for its failure."""
    if not (found := steps(hook.command)) or "||" in hook.command:
        return ""
    words = [re.sub("[\"']", "", word) for word in found[0].words]
    is_direct = words[0] not in _INTERPRETERS
    script = "".join(words[:1] if is_direct else words[1:2])
    name = re.sub(rf"^\$\{{?{hook.form.project_variable}\}}?/", "", script).removeprefix("./")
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


def _unreadable(file: SetupFile) -> list[Fault]:
    if not file.name.endswith((".json", ".jsonc")):
        return []
    text = raw_text(Path(file.path))  # Redaction can spoil JSON that is sound.
    has_comments = any(load.has_comments for _, load in file.taken())
    try:
        json.loads((plain_json(text) if has_comments else text).rstrip() or "{}")
    except (ValueError, RecursionError) as error:
        why = (
            f"It is not valid JSON, so none of it is in force: {getattr(error, 'msg', 'too deep')}."
        )
        return [Fault("misplaced", file.name, "", line=getattr(error, "lineno", 1), why=why)]
    return []


def _mistakes(setup: Setup, file: SetupFile) -> Iterator[Fault]:
    for agent, load in file.taken():
        for words, why in loading_of(agent).mistakes(load, file.text):
            if words:
                line = line_of(file.text, f'"{words}"')
                yield Fault("misplaced", file.name, words, line=line, why=why)
            elif not _is_named(setup, file.name):
                yield Fault("misplaced", file.name, "", why=why)


def _unread_files(setup: Setup) -> Iterator[Fault]:
    hidden = sorted(name for name in setup.tracked if name.startswith("."))
    for agent in setup.agents:
        loading = loading_of(agent)
        for name in hidden:
            if (place := loading.place_for(name)) and not _is_named(setup, name):
                why = (
                    f"{agent_name(agent)} does not read this file. Its contents belong in {place}."
                )
                yield Fault("misplaced", name, "", why=why)


def _is_named(setup: Setup, name: str) -> bool:
    """Another file may tell the agent to read it."""
    return any(name in file.text for file in setup.files)
