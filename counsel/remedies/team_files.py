"""Which of a team's instruction files take a rule, so that each of their agents reads it."""

import os
from collections.abc import Sequence
from pathlib import Path

from counsel.agents.fixes import COMMON, PLAIN, Fixes, every_fixes, fixes_of
from counsel.agents.registry import agent_name
from counsel.core.errors import CounselError
from counsel.core.projects import is_within
from counsel.setup import git
from counsel.setup.generated import source_of, why_generated
from counsel.setup.places import instruction_files, why_unread

_MARKS = 100  # bytes around a rule
_HINT = "Leave out --team, which works all the same."


def team_files(project: str, in_use: Sequence[str], size: int) -> list[Path]:
    """As few as will do. Agents with no choice go first, and then those that prefer AGENTS.md."""
    root = Path(project)
    agents = {agent: fixes_of(agent) for agent in in_use} | _shown_by_files(root)
    names = {agent: fixes.team_files(root) for agent, fixes in agents.items()}
    loaded = {os.path.realpath(f): by for f, by in instruction_files(project, in_use).items()}
    chosen: list[Path] = []
    ranks = {agent: (len(own) > 1, own[0] != COMMON, len(own)) for agent, own in names.items()}
    for agent in sorted(agents, key=ranks.__getitem__):
        files = [root / name for name in names[agent]]
        there = [file for file in files if file.exists() or file in chosen]
        read = there if agents[agent].reads_every_file else there[:1]
        own = [f for f in chosen if f in read or agent in loaded.get(os.path.realpath(f), ())]
        file = next(iter(own or read or files))
        _check_that_it_hides_nothing(agent, file, [*filter(Path.exists, there)], agents[agent])
        if why := agent in in_use and why_unread(project, agent, file, size + _MARKS):
            raise CounselError(why, _HINT)
        chosen += [file] * (file not in chosen)
    return list(dict.fromkeys(_followed(project, file) for file in chosen))


def _shown_by_files(root: Path) -> dict[str, Fixes]:
    """A file of the team's shows that someone's agent reads it. Most read the common one."""
    firsts = ((agent, fixes, fixes.team_files(root)[0]) for agent, fixes in every_fixes().items())
    shown = {a: f for a, f, name in firsts if name != COMMON and _is_the_teams(root, root / name)}
    return shown | ({"": PLAIN} if _is_the_teams(root, root / COMMON) else {})


def _check_that_it_hides_nothing(agent: str, file: Path, there: list[Path], fixes: Fixes) -> None:
    if there and not (file.exists() or fixes.reads_every_file):
        raise CounselError(
            f"A new {file.name} would hide {there[0].name} from {agent_name(agent)}.",
            f"Leave out --team, or first make {file.name} a link to {there[0].name}.",
        )


def _is_the_teams(root: Path, file: Path) -> bool:
    """And not private, or written by a program from a source that is out of sight."""
    if not (file.exists() and is_within(os.path.realpath(file), os.path.realpath(root))):
        return False
    lasts = not why_generated(str(root), str(file)) or source_of(str(root), str(file), "")
    return bool(lasts) and not git.ignored(str(root), [file.relative_to(root).as_posix()])


def _followed(root: str, file: Path) -> Path:
    """Where the team's link leads, if this checkout has it only as text."""
    target = git.link_held_as_text(root, str(file))
    return Path(target) if target.endswith(".md") and is_within(target, root) else file
