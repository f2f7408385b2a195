"""What is wrong with a setup, as far as that shows without any log."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from counsel.core.text import content_words
from counsel.setup import git
from counsel.setup.project import Setup, SetupFile
from counsel.setup.rules import CLAUDE

# Claude Code itself warns from here on.
_HEAVY_CHARACTERS = 40_000
_MOST_PATHS_TRACED = 30
_PATH = re.compile(r"`(?:\./)?([\w.][\w.-]*(?:/[\w.-]+)+|[\w.-]+(?=/`))/?`")


class Fault(NamedTuple):
    kind: Literal["gone", "not loaded", "dead hook", "heavy"]
    file: str
    subject: str  # the path that is gone, or the hook's matcher
    now: str = ""  # what that path became, or the command that the hook is meant for
    since: int = 0


def faults_in(setup: Setup) -> Iterator[Fault]:
    yield from _gone_paths(setup)
    for hook in setup.config.hooks:
        if hook.cannot_fire:
            yield Fault("dead hook", hook.file, hook.matcher, hook.meant_for)
    instructions = setup.of_kind("instructions")
    loaded = content_words(" ".join(f.text for f in instructions if CLAUDE in f.readers))
    for file in instructions:
        if len(file.text) > _HEAVY_CHARACTERS:
            yield Fault("heavy", file.name, f"{len(file.text):,} characters")
        if file.name == "AGENTS.md" and CLAUDE not in file.readers and not file.logged:
            # A copy that is kept in step with CLAUDE.md hides nothing.
            words = content_words(file.text)
            if len(words - loaded) > len(words) / 2:
                yield Fault("not loaded", file.name, "")


def _gone_paths(setup: Setup) -> Iterator[Fault]:
    """Only what git once had, since a name can also be an example or a build's output."""
    named: dict[str, list[SetupFile]] = {}
    for file in setup.of_kind("instructions", "command", "skill", "subagent"):
        if file.is_the_projects and not file.logged:
            for path in dict.fromkeys(_PATH.findall(file.text)):
                named.setdefault(path, []).append(file)
    absent = [path for path in named if setup.tracked and not setup.has_path(path)]
    made_locally = git.ignored(setup.project, [*absent, *(f"{path}/" for path in absent)])
    absent = [path for path in absent if not {path, f"{path}/"} & made_locally]
    for path in absent[:_MOST_PATHS_TRACED]:
        if fate := git.fate_of(setup.project, path):
            now = fate[1] if setup.has_path(fate[1]) else ""
            yield from (Fault("gone", file.name, path, now, fate[0]) for file in named[path])
