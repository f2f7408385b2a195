"""The tests, checks and builds that failed and were not seen to pass again."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from counsel.core.checks import Reach, reach_of
from counsel.core.events import Event, Session
from counsel.core.matching.commands import CHECKS, is_known_program, stem, step_action
from counsel.core.matching.shell import Step, steps, unquoted
from counsel.core.path_spellings import comparable, joined
from counsel.core.text import one_line
from counsel.detect.recoveries import is_verdict

_ROOT = "/<checkout>"  # Every checkout of a project has the same tests.


class _Run(NamedTuple):
    step: Step
    reach: Reach


def left_failing(
    calls: Iterable[Event], sessions: Mapping[str, Session]
) -> list[tuple[Event, str]]:
    """Each with the step that failed. `calls` are one project's, the oldest first."""
    failing: list[tuple[Event, _Run]] = []
    for call in calls:
        if call.action not in CHECKS or call.has("background") or call.has("empty"):
            continue
        if call.outcome == "ok" and not failing:
            continue
        session = sessions[call.session]
        runs = _runs_in(call.command, call.cwd or session.cwd, session.root or session.cwd)
        if call.outcome == "ok":
            failing = [f for f in failing if not any(_covers(run, f[1]) for run in runs)]
        elif runs and is_verdict(call):
            run = _likeliest(call, runs)
            failing = [*(f for f in failing if not _covers(run, f[1])), (call, run)]
    return [(call, one_line(" ".join(run.step.words), 100)) for call, run in failing]


@lru_cache(maxsize=4096)
def _runs_in(command: str, folder: str, root: str) -> list[_Run]:
    runs, root = [], comparable(root)
    for step in steps(command):
        if step.program in ("cd", "pushd"):
            folder = joined(folder, unquoted(step.words[-1]) if step.words[1:] else "~")
        elif step_action(step) in CHECKS:
            reach = reach_of(step, comparable(folder))
            paths = frozenset(_in_checkout(path, root) for path in reach.paths)
            reach = reach._replace(folder=_in_checkout(reach.folder, root), paths=paths)
            runs.append(_Run(step, reach))
    return runs


def _in_checkout(path: str, root: str) -> str:
    return _ROOT + path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path


def _likeliest(call: Event, runs: list[_Run]) -> _Run:
    """Of several in one command, the last that its output names."""
    named = [run for run in runs if stem(run.step).split()[-1] in call.output]
    return (named or runs)[-1]


def _covers(later: _Run, failed: _Run) -> bool:
    return _is_same_check(later, failed) and later.reach.takes_in(failed.reach)


def _is_same_check(later: _Run, failed: _Run) -> bool:
    """Tests are run in many ways, but `test:unit` is not `test:e2e`. A linter is only itself."""
    action, names = step_action(later.step), (later.reach.name, failed.reach.name)
    if action != step_action(failed.step):
        return stem(later.step).endswith(("verify", "validate", " ci"))
    if names[0] == names[1] and action != "check":
        return True
    if action == "check":
        is_all = stem(later.step).endswith(("verify", "validate", " ci", " check"))
        is_all &= not is_known_program(names[0])  # `ruff check` is one linter.
        return is_all or _job(later) == _job(failed)
    return all(name in (action, f"{action}s") or is_known_program(name) for name in names)


def _job(run: _Run) -> str:
    said = stem(run.step)
    tool = f"{run.reach.name} format" if "format" in run.step.words else run.reach.name
    return next((job for job in ("lint", "fmt", "type") if job in said), tool)
