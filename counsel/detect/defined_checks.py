"""The checks that a project's CI, hooks and tasks define, each followed down to its program."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from counsel.core.checks import reach_of
from counsel.core.documents import data_in, listed, table, texts
from counsel.core.matching.commands import CHECKS, step_action
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex
from counsel.setup.project import Setup

_RUNNERS = ("npm", "pnpm", "yarn", "bun", "npx", "bunx", "uvx", "make", "just", "task", "mise")
_WORD = regex(r"\w[\w:.*-]*")
_DEEPEST = 6


class DefinedCheck(NamedTuple):
    name: str  # of the program or subcommand that does the work, as `eslint` or `clippy`
    action: str
    step: Step
    start: str  # the command that the project starts it with
    file: str


def name_of(step: Step) -> str:
    """What a step is known by, however it is launched: `lint` for `npm run lint`."""
    if step_action(step) in CHECKS:
        return reach_of(step, "").name
    operands = [word for word in step.words[1:] if word != "run" and word[0] != "-"]
    return operands[0][:60] if operands and step.program in _RUNNERS else step.program[:60]


def _behind(setup: Setup, name: str, seen: set[str]) -> Iterator[Step]:
    """The steps that the task of this name comes down to. None if there is no such task."""
    for task in setup.tasks:
        if task.command not in seen and fnmatchcase(task.command.rpartition(" ")[2], name):
            seen.add(task.command)
            for need in task.needs:
                yield from _behind(setup, need, seen)
            for step in steps(task.body):
                inner = [*_behind(setup, name_of(step), seen)] if step.program in _RUNNERS else []
                yield from inner or [step]


def reached_by(setup: Setup, names: Iterable[str]) -> set[str]:
    """These, and every word of the tasks that they lead to. Any of those words may be run."""
    tasks = {task.command.rpartition(" ")[2]: task for task in setup.tasks}
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += [each for each in tasks if "*" in name and fnmatchcase(each, name)]
            if task := tasks.get(name):
                waiting += [*task.needs, *_WORD.findall(task.body)]
    return found


def _checks(setup: Setup, commands: Iterable[str], file: str) -> Iterator[DefinedCheck]:
    for step in (step for command in commands for step in steps(command)):
        if (action := step_action(step)) in ("test", "check") and "install" not in step.words:
            inner = [*_behind(setup, name_of(step), set())] if step.program in _RUNNERS else []
            known = [each for each in inner if step_action(each) in ("test", "check")]
            # A task that is named as a check runs one, even if its program is unknown here.
            for each in known or [s for s in inner if step_action(s) == "command"][-1:] or [step]:
                kind = step_action(each) if known else action
                yield DefinedCheck(name_of(each), kind, each, " ".join(step.words)[:80], file)


def run_by_ci(setup: Setup) -> Iterator[DefinedCheck]:
    for file, commands in setup.ci.items():
        # An action is taken for the program that it is named after.
        used = (c.partition("@")[0].rpartition("/")[2] for c in commands if c.startswith("uses "))
        yield from _checks(setup, (name.removesuffix("-action") for name in used), file)
        yield from _checks(setup, (c for c in commands if not c.startswith("uses ")), file)


def run_by_git_hooks(setup: Setup) -> Iterator[DefinedCheck]:
    for file in setup.of_kind("hook"):
        if file.title in ("pre-commit", "pre-push"):
            yield from _checks(setup, [file.text], file.name)
        elif file.name in ("lefthook.yml", ".pre-commit-config.yaml"):
            yield from _checks(setup, _commands_in(data_in(file.name, file.text)), file.name)


def _commands_in(data: object, depth: int = 0) -> Iterator[str]:
    for part in map(table, listed(data) if depth < _DEEPEST else ()):
        yield from texts(part.get("run") or part.get("entry") or part.get("id"))
        for inner in part.values():
            yield from _commands_in(inner, depth + 1)


def run_by_agent_hooks(setup: Setup) -> Iterator[DefinedCheck]:
    live = [hook for hook in setup.config.hooks if not hook.cannot_fire]
    scripts = {script.rpartition("/")[2] for hook in live for script in hook.scripts}
    bodies = (f.text for f in setup.of_kind("hook") if f.name.rpartition("/")[2] in scripts)
    return _checks(setup, [*(hook.command for hook in live), *bodies], "")


def offered_as_tasks(setup: Setup) -> Iterator[DefinedCheck]:
    """Linters and formatters only, since many a test task is not meant for every change."""
    for task in setup.tasks:
        yield from (c for c in _checks(setup, [task.command], task.file) if c.action == "check")
