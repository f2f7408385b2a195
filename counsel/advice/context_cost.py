"""The words of a fix that an agent is given with every request, and whether they still serve."""

from counsel.advice.mentions import code_spans
from counsel.advice.recurrences import starts_of
from counsel.core import clock
from counsel.core.suggestions import Suggestion
from counsel.detect.leads import Tally
from counsel.remedies import applied
from counsel.remedies.facts import Facts
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.kinds.edit import Edit
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.subagent import Subagent
from counsel.remedies.registry import remedy_from
from counsel.setup.token_counts import tokens_in
from counsel.store import signals
from counsel.store.scores import Idle
from counsel.store.signals import Scope

# A quiet time says something only if it was long, and busy.
_QUIET_DAYS = {"rule": 60, "command": 30}
_SESSIONS_A_DAY, _DAYS_WORKED = 2 / 3, 1 / 3


def always_loads(name: str, facts: Facts) -> bool:
    file = facts.setup.file(name)
    return file is not None and file.kind == "instructions" and not file.scope


def tokens_of(item: Suggestion, facts: Facts) -> int:
    """Of all its remedies that are written. One that takes words away gives less than none."""
    tokens = 0
    for write in applied.writes(facts.db, item.id):
        match remedy_from(item.remedies[min(write.step, len(item.remedies) - 1)].fields):
            case Rule() as rule:
                tokens += tokens_in(rule.text)
            case Subagent() as subagent:
                tokens += tokens_in(subagent.summary())
            case Edit() as edit:
                loaded = (each for each in edit.edits if always_loads(each.file, facts))
                tokens += sum(tokens_in(each.new) - tokens_in(each.old) for each in loaded)
            case Move():
                cuts = (c for c in applied.changes_of([write]) if isinstance(c, Amendment))
                tokens += sum(tokens_in(c.corrected) - tokens_in(c.original) for c in cuts)
    return tokens


def idleness(item: Suggestion, friction: Tally, facts: Facts) -> Idle | None:
    """Only a personal fix for one project: its sessions do not show what it does elsewhere."""
    writes, now = applied.writes(facts.db, item.id), clock.now()
    least = _QUIET_DAYS.get(item.remedy.kind)
    is_shared = item.is_everywhere or any(write.team for write in writes)
    if is_shared or not (least and item.applied and writes):
        return None
    since = writes[-1].at
    if now - since < least * clock.DAY:
        return None
    if item.remedy.kind == "command":
        if starts_of(item, facts):
            return None
    elif (last := _last_occasion(item, friction, facts)) is None:
        return None
    else:
        since = max(since, last)
    starts = signals.session_starts(facts.db, Scope(item.project, item.agents, since, now))
    idle = Idle((now - since) // clock.DAY, len(starts := [at for at in starts if at > since]))
    days = len(set(map(clock.day, starts)))
    is_busy = idle.sessions >= least * _SESSIONS_A_DAY and days >= least * _DAYS_WORKED
    return idle if idle.days >= least and is_busy else None


def _last_occasion(item: Suggestion, friction: Tally, facts: Facts) -> int | None:
    """When a rule was last kept or broken. None if keeping it would leave no trace.

    That its friction has stopped is no sign, since the rule may be why. A ban or a preference
    works by what does not happen, so the rule has to name a command that is run to keep it.
    """
    probe = item.probe
    if probe.per != "command":
        return None
    runs = [run for span in code_spans(item.remedy.text) for run in facts.runs_of(span.text)]
    if not any(run.outcome == "ok" and run.id not in friction.events for run in runs):
        return None
    scope = Scope(item.project, item.agents, facts.scope.since, clock.now())
    chances = signals.chances(facts.db, scope, probe.per, probe.about) if probe.about else []
    times = [at for _, at in chances] + [run.at for run in runs]
    return max(times + [each.at for each in friction.occurrences])
