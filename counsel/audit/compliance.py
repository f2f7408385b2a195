"""What became of each rule: whether it was kept, broken, or never came up."""

from collections import Counter
from collections.abc import Iterator

from counsel.advice.enforcement import enforcement_of
from counsel.advice.proofs.setup import title_of
from counsel.audit.inspection import Inspection, offer
from counsel.audit.marks import Mark
from counsel.audit.uses import RAN_NO_TEST, Tests, Use, name_of
from counsel.core import clock
from counsel.core.matching.commands import CHECKS, action_of
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.text import count
from counsel.detect.broken_rules import BROKEN_RULE
from counsel.setup.project import SetupFile
from counsel.setup.rules import SetupRule

_WHILE_THEY_RUN = ("command", "skill", "subagent")  # Their rules hold only then.


def marks(seen: Inspection) -> Iterator[Mark]:
    told = set()
    for file, rule in seen.rules:
        gist = (file.name, rule.probe)
        if gist in told or seen.was_changed(file, rule.text):
            continue
        if _is_worth_a_mark(file, rule, mark := counted(seen, file, rule)):
            if rule.probe and not rule.is_judged and (rule.is_example or file.kind == "memory"):
                told.add(gist)  # These repeat themselves.
            yield mark


def counted(seen: Inspection, file: SetupFile, rule: SetupRule) -> Mark:
    mark = seen.mark("not checkable", file.name, rule.line, rule.text)
    mark.text, mark.last_line, mark.removed = rule.text, rule.last_line, rule.until
    mark.is_judged = rule.is_judged
    tested = _tested(seen, file, rule)
    since = [tests for use, tests in tested if use.started >= rule.since]
    _count(seen, mark, rule, tested)
    if mark.status == "followed":
        _doubt(mark, since)
    if file.readers and not mark.is_covered:
        _blame(seen, mark, rule, since)
    if mark.status == "broken" and not rule.until:
        _advise(seen, mark, file, rule, tested)
    return mark


def _is_worth_a_mark(file: SetupFile, rule: SetupRule, mark: Mark) -> bool:
    if mark.status == "harmful":
        return not rule.until
    if file.kind in _WHILE_THEY_RUN:
        return rule.is_judged and mark.status in ("broken", "followed")
    if rule.until or file.kind == "memory" or not (file.loads or rule.only_under):
        return (rule.can_be_broken or rule.is_judged) and mark.status in ("broken", "followed")
    # A command that is only listed is of interest where the logs say something of it.
    return not rule.is_example or rule.can_be_broken or bool(mark.followed)


def _tested(seen: Inspection, file: SetupFile, rule: SetupRule) -> list[tuple[Use, Tests]]:
    """The sessions that had this line before them, or would have had, and in which it came up."""
    name = name_of(rule)
    return [
        (use, use.rules[name])
        for use in seen.uses
        if name in use.rules and rule.is_read_by([use.agent])
        if file.kind not in _WHILE_THEY_RUN or seen.has_loaded(use, file)
        if not rule.until or use.ended < rule.until
    ]


def _count(seen: Inspection, mark: Mark, rule: SetupRule, tested: list[tuple[Use, Tests]]) -> None:
    if not rule.is_read_by(seen.readers or seen.setup.agents):
        mark.status, mark.is_covered = "not loaded", True
        mark.summary = "No agent in use loads it."
        return
    if (probe := rule.probe) is None:
        return
    if hook := seen.setup.hook_that_keeps(rule):
        mark.summary = f"{hook} runs it, so the agent need not."
        return
    # A session reads its instructions when it starts.
    since = [tests for use, tests in tested if use.started >= rule.since]
    before = [tests for use, tests in tested if use.started < rule.since]
    kept = seen.within(moment for tests in since for moment in tests.kept)
    broken = seen.within(moment for tests in since for moment in tests.broken)
    mark.followed, mark.broken, mark.can_count_broken = len(kept), len(broken), rule.can_be_broken
    mark.broken_before_it_existed = sum(len(seen.within(tests.broken)) for tests in before)
    mark.sessions = sum(bool(seen.within(tests.broken)) for tests in since)
    mark.evidence = seen.quotes(broken or kept)
    parts = []
    if broken:
        mark.status = "broken"
        parts.append(f"broken {count(len(broken), 'time')} in {count(mark.sessions, 'session')}")
        if stopped := sum(tests.stopped for tests in since):
            parts.append(f"{min(stopped, len(broken))} of those calls did not get to run")
    elif kept:
        mark.status = "followed"
    elif not before and _could_have_come_up(seen, rule):
        mark.status = "never relevant"
    if kept and (probe.paths or probe.added):
        parts.append(f"kept in {count(len(kept), 'edit')}")
    elif kept:
        parts.append(f"followed {count(len(kept), 'time')}")
    if mark.broken_before_it_existed:
        calls = count(mark.broken_before_it_existed, "call")
        parts.append(f"{calls} against it before {clock.day(rule.since)}, its earliest known date")
    elif before and not since:
        parts.append(f"it came up only before {clock.day(rule.since)}, its earliest known date")
    said = "; ".join(parts)
    mark.summary = f"{said[:1].upper()}{said[1:]}." if said else ""


def _doubt(mark: Mark, tested: list[Tests]) -> None:
    """A line is followed only if following it worked."""
    for told in dict.fromkeys(command for tests in tested for command in tests.runs):
        runs = Counter(run for tests in tested for run in tests.runs.get(told, ()))
        if not runs["passed"] or 2 * runs["failed"] > runs.total():
            mark.status = "not checkable"
            mark.summary = f"`{told}` passed in {runs['passed']} of {count(runs.total(), 'run')}."


def _could_have_come_up(seen: Inspection, rule: SetupRule) -> bool:
    """Only of a ban. A step that never ran may have been skipped."""
    had_it = any(use.started >= rule.since and rule.is_read_by([use.agent]) for use in seen.uses)
    return had_it and bool(rule.probe and rule.probe.forbids and rule.probe.parts == 1)


def _blame(seen: Inspection, mark: Mark, rule: SetupRule, tested: list[Tests]) -> None:
    """Doing as it says goes wrong in one way, in a good part of the sessions that try."""
    told = rule.probe.prescribes if rule.probe else ""
    # A check that ever passes may only have met bad code.
    is_sound = action_of(told) in CHECKS and any("passed" in t.runs.get(told, ()) for t in tested)
    failed_in = (how for tests in tested for how, at in tests.failed.items() if seen.within(at))
    ways = Counter(how for how in failed_in if how.endswith(RAN_NO_TEST) or not is_sound)
    for how, sessions in ways.most_common(1):
        if sessions >= max(LEAST_SESSIONS, len(tested) / 4):
            failed = seen.within(at for tests in tested for at in tests.failed.get(how, ()))
            times = f"{count(len(failed), 'time')} in {count(sessions, 'session')}"
            mark.status, mark.failures, mark.sessions = "harmful", len(failed), sessions
            mark.summary = f"Following it {how if how.endswith(RAN_NO_TEST) else 'failed'} {times}."
            mark.evidence, mark.todo = seen.quotes(failed), "Say what works instead."
            for item in seen.suggestions:
                if 2 * len({event for event, _ in failed} & {*item.probe.events}) > len(failed):
                    mark.suggestion = item.id


def _advise(
    seen: Inspection, mark: Mark, file: SetupFile, rule: SetupRule, tested: list[tuple[Use, Tests]]
) -> None:
    lead = f"{BROKEN_RULE}:{rule.key}"
    mark.suggestion = next((s.id for s in seen.suggestions if lead in s.probe.leads), None)
    if sum(tests.stopped for _, tests in tested) >= mark.broken:
        mark.todo = "Every attempt was stopped, so no guard is needed."
        return
    if remedy := enforcement_of(rule):
        is_in_force = file.kind == "instructions" and bool(file.readers)
        offer(
            mark,
            title_of(rule, count(mark.sessions, "session")),
            remedy,
            lead if is_in_force else "",
        )
    mark.todo = "Enforce it, or drop it if you no longer mean it."
    if not file.readers and not rule.only_under:
        mark.todo = f"No agent loads {file.name}. Enforce the rule, or put it where they read it."
