"""The lines that are behind friction which the counselor has found."""

import re
from collections.abc import Iterator

from counsel.audit.inspection import Inspection
from counsel.audit.marks import Mark, Standing
from counsel.audit.uses import name_of
from counsel.core.events import Event
from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.matching.shell import steps, unquoted
from counsel.core.matching.spellings import command_matches, runs
from counsel.core.suggestions import LEAST_SESSIONS, Suggestion
from counsel.core.text import count
from counsel.setup.project import SetupFile
from counsel.setup.rules import SetupRule
from counsel.store import record


def marks(seen: Inspection) -> Iterator[Mark]:
    standing = [(file, rule) for file, rule in seen.rules if file.readers and not rule.until]
    for item in seen.suggestions:
        found = record.events_by_id(seen.db, item.probe.events).values()
        calls = [call for call in found if seen.within([(call.id, call.at)])]
        for file, rule in standing:
            if file.kind == "instructions" and rule.key == item.cause_rule and calls:
                told = rule.probe.prescribes if rule.probe else ""
                own = [call for call in calls if command_matches(call.command, told)] or calls
                yield _mark(seen, "harmful", file, rule, item, own, "Following it failed")
            elif mark := _astray(seen, file, rule, item, calls) or _late(
                seen, file, rule, item, calls
            ):
                yield mark


def _astray(
    seen: Inspection, file: SetupFile, rule: SetupRule, item: Suggestion, calls: list[Event]
) -> Mark | None:
    """A bare `cd` leaves the shell in the folder from which later paths were not found."""
    if "astray:cd" not in item.probe.leads or not (
        rule.is_example and re.match(r"cd \S", rule.text)
    ):
        return None
    found = steps(rule.text)
    if sum(step.program == "cd" for step in found) > 1:
        return None
    folder = unquoted(found[0].words[-1]).rstrip("/").rpartition("/")[2]
    told = {
        use.session
        for use in seen.uses
        if use.started >= rule.since and rule.is_read_by([use.agent])
        if file.kind == "instructions" or seen.has_loaded(use, file)
    }
    own = [call for call in calls if call.session in told and call.cwd.endswith(f"/{folder}")]
    rest = " && ".join(" ".join(step.words) for step in found[1:])
    own = [call for call in own if not rest or runs(_last_move(seen, call), rest)]
    if len({call.session for call in own}) < LEAST_SESSIONS:
        return None
    said = f"It leaves the shell in `{folder}`, from where a path was not found"
    return _mark(seen, "harmful", file, rule, item, own, said)


def _last_move(seen: Inspection, call: Event) -> str:
    """The command that last changed the folder before a call."""
    events = record.events_of(seen.db, call.session)
    earlier = (e.command for e in reversed(events) if e.id < call.id and e.actor == call.actor)
    return next((c for c in earlier if any(step.program == "cd" for step in steps(c))), "")


def _late(
    seen: Inspection, file: SetupFile, rule: SetupRule, item: Suggestion, calls: list[Event]
) -> Mark | None:
    """A step that prepares a checkout, which the agent took only after something had failed."""
    told = rule.probe.prescribes if rule.probe else ""
    first = next((key[5:] for key in item.probe.leads if key.startswith("step:")), "")
    is_same = command_matches(first, told) and command_matches(told, first)
    # A formatter or a build that is listed is there to be used when it is needed.
    if file.kind != "instructions" or not is_same or action_of(told) in CHECKS:
        return None
    tested = ((use, use.rules.get(name_of(rule))) for use in seen.uses if use.started >= rule.since)
    taken = {use.session: tests.kept[0][1] for use, tests in tested if tests and tests.kept}
    own = [call for call in calls if call.at < taken.get(call.session, 0)]
    if len({call.session for call in own}) < LEAST_SESSIONS:
        return None
    return _mark(
        seen, "broken", file, rule, item, own, "A command failed before the agent had run it,"
    )


def _mark(
    seen: Inspection,
    status: Standing,
    file: SetupFile,
    rule: SetupRule,
    item: Suggestion,
    calls: list[Event],
    said: str,
) -> Mark:
    mark = seen.mark(status, file.name, rule.line, rule.text)
    mark.sessions, mark.suggestion = len({call.session for call in calls}), item.id
    if status == "harmful":
        mark.failures = len(calls)
    else:
        mark.broken, mark.can_count_broken = len(calls), True
    mark.summary = f"{said} {count(len(calls), 'time')} in {count(mark.sessions, 'session')}."
    mark.evidence = seen.quotes((call.id, call.at) for call in calls)
    return mark
