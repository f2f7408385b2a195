"""The guard or hook that holds the agent to a rule."""

from collections.abc import Sequence

from counsel.core.events import Event
from counsel.core.text import one_line
from counsel.remedies.kinds.guard import Guard
from counsel.remedies.kinds.hook import Hook
from counsel.remedies.remedy import Remedy
from counsel.setup.rules import COMMIT, PULL_REQUEST, PUSH, Rule


def enforcement_of(rule: Rule, breaches: Sequence[Event] = (), message: str = "") -> Remedy | None:
    """None for a rule that a hook cannot judge, such as one that the person can waive."""
    if (probe := rule.probe) is None or rule.only_under:
        return None
    if probe.needs and probe.before in (COMMIT, PUSH, PULL_REQUEST):
        return Hook("before_commit" if probe.before == COMMIT else "before_push", probe.needs)
    text = message or f"This project's instructions say: {one_line(rule.meaning, 300)}"
    guards = [Guard(text, command, probe.prescribes) for command in probe.banned]
    guards += [Guard(text, path=path) for path in probe.paths]

    def catches(guard: Guard) -> int:
        part = guard.path.strip("*/")
        return sum(part in call.path if part else guard.matcher.matches(call) for call in breaches)

    return max(guards, key=catches, default=None)
