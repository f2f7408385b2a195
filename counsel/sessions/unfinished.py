"""The tests, checks and builds that failed and were not seen to pass again."""

from collections.abc import Iterable
from functools import lru_cache

from counsel.core.checks import runs_on
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, stem, step_action
from counsel.core.matching.shell import Step, steps
from counsel.core.text import one_line
from counsel.detect.forms import culprit
from counsel.detect.recoveries import is_verdict


def left_failing(calls: Iterable[Event]) -> list[tuple[Event, str]]:
    """Each with the step that failed. `calls` are one project's, the oldest first."""
    failing: list[tuple[Event, Step]] = []
    for call in calls:
        if call.action not in CHECKS or call.has("background") or call.has("empty"):
            continue
        if call.outcome == "ok" and not failing:
            continue
        checks = _checks_in(call.command)
        if call.outcome == "ok":
            failing = [f for f in failing if not any(_covers(step, f[1]) for step in checks)]
        elif checks and is_verdict(call):
            blamed = culprit(call.command, call.error)
            step = blamed if blamed in checks and len(checks) == 1 else _likeliest(call, checks)
            failing = [*(f for f in failing if not _covers(step, f[1])), (call, step)]
    return [(call, one_line(" ".join(step.words), 100)) for call, step in failing]


@lru_cache(maxsize=4096)
def _checks_in(command: str) -> list[Step]:
    return [step for step in steps(command) if step_action(step) in CHECKS]


def _likeliest(call: Event, checks: list[Step]) -> Step:
    """Of several in one command, the last that its output names."""
    named = [step for step in checks if stem(step).split()[-1] in call.output]
    return (named or checks)[-1]


@lru_cache(maxsize=4096)
def _covers(later: Step, failed: Step) -> bool:
    """Tests are run in many ways, so any run of the same ones counts. A linter is only itself."""
    if step_action(later) != step_action(failed):
        return stem(later).endswith(("verify", "validate", " ci"))
    if step_action(later) == "check" and _job(later) != _job(failed):
        return stem(later).endswith(("verify", "validate", " ci", " check"))
    return runs_on(later, failed)


def _job(step: Step) -> str:
    name = stem(step).split()[-1]
    return next((job for job in ("lint", "fmt", "type") if job in stem(step)), name)
