"""The guard or hook that holds the agent to a rule: to all of it, or to none."""

from counsel.core.matching.spellings import runs
from counsel.core.text import one_line
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.remedy import Remedy
from counsel.setup.phrasing import SPAN, is_command, is_path
from counsel.setup.rules import COMMIT, PULL_REQUEST, PUSH, RuleProbe, SetupRule


def enforcement_of(rule: SetupRule, message: str = "") -> Remedy | None:
    probe = rule.probe
    if probe is None or rule.breach is None or rule.only_under or _leaves_out(probe, rule.text):
        return None
    if moments := set(probe.moments):
        if moments == {COMMIT}:
            return Hook("before_commit", probe.needs)
        if moments <= {PUSH, PULL_REQUEST}:
            return Hook("before_push", probe.needs)
        is_known = moments <= {COMMIT, PUSH, PULL_REQUEST}
        return Hook("before_commit_or_push", probe.needs) if is_known else None
    text = message or f"This project's instructions say: {one_line(rule.text, 300)}"
    if probe.paths:
        return Guard(text, path=probe.paths[0], also=probe.paths[1:])
    return Guard(text, probe.forbids, probe.prescribes, also=probe.also_forbids)


def _leaves_out(probe: RuleProbe, text: str) -> bool:
    """Whether the line names a command or a path that its probe does not."""
    commands = [*probe.banned, *probe.moments, probe.prescribes, *probe.needs.split(" && ")]

    def is_covered(code: str) -> bool:
        if any(code.strip("*/") in path for path in probe.paths):
            return True
        return all(any(runs(step, c) for c in commands if c) for step in code.split(" && "))

    named = (code for code in SPAN.findall(text) if is_command(code) or is_path(code))
    return not all(map(is_covered, named))
