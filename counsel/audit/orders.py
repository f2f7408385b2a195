"""What became of each order: whether it was kept, broken, or never came up."""

from collections import Counter
from collections.abc import Iterator

from counsel.advice.enforcement import enforcement_of
from counsel.advice.proofs.setup import title_of
from counsel.audit.inspection import Inspection, offer
from counsel.audit.marks import Mark
from counsel.audit.uses import Moment, Tests, Use, name_of
from counsel.core import clock
from counsel.core.suggestions import LEAST_SESSIONS
from counsel.core.text import count
from counsel.detect.broken_rules import BROKEN_RULE
from counsel.setup.phrasing import is_command
from counsel.setup.project import SetupFile
from counsel.setup.rules import Duty, Rule
from counsel.store import record

_KEPT_FOR_EACH_SKIP = 3


def marks(seen: Inspection) -> Iterator[Mark]:
    told = set()
    for file, rule in seen.rules:
        if seen.was_changed(file, rule.text):
            continue
        mark = seen.mark("not checkable", file.name, rule.line, rule.text)
        mark.text, mark.last_line, mark.removed = rule.text, rule.last_line, rule.until
        tested = _tested(seen, file, rule)
        _count(seen, mark, rule, tested)
        if rule.duty and not mark.is_covered:
            _count_duty(seen, mark, rule, rule.duty)
        if file.readers:
            _blame(seen, mark, [(use, t) for use, t in tested if use.started >= rule.since])
        gist = (file.name, rule.probe, rule.duty)
        if not _is_worth_a_mark(file, rule, mark) or gist in told:
            continue
        if rule.is_example and mark.status != "harmful":  # Its order is in the words above it.
            mark.line = (rule.duty and rule.lead_line) or rule.comment_line or rule.line
        if rule.probe and (rule.is_example or file.kind == "memory"):  # These repeat themselves.
            told.add(gist)
        if mark.status == "broken" and not rule.until:
            _advise(seen, mark, file, rule, tested)
        yield mark


def _is_worth_a_mark(file: SetupFile, rule: Rule, mark: Mark) -> bool:
    if mark.status == "harmful":
        return not rule.until
    if file.kind in ("command", "skill"):  # Their orders hold only while they run.
        return False
    is_nested = bool(rule.only_under)
    if rule.until or file.kind == "memory" or not (file.readers or is_nested):
        return rule.can_be_broken and mark.status in ("broken", "followed")
    # A command that is only listed is of interest where the logs say something of it.
    is_listed = bool(rule.probe) and mark.status in ("followed", "not loaded")
    is_counted = bool(rule.duty) and mark.status in ("followed", "broken")
    return rule.is_order or rule.can_be_broken or is_listed or is_counted


def _tested(seen: Inspection, file: SetupFile, rule: Rule) -> list[tuple[Use, Tests]]:
    """The sessions that had this line before them, or would have had, and in which it came up."""
    name = name_of(rule)
    return [
        (use, use.rules[name])
        for use in seen.uses
        if name in use.rules and rule.is_read_by([use.agent])
        if file.kind not in ("command", "skill") or seen.has_loaded(use, file)
        if not rule.until or use.ended < rule.until
    ]


def _count(seen: Inspection, mark: Mark, rule: Rule, tested: list[tuple[Use, Tests]]) -> None:
    if seen.readers and not seen.readers & rule.readers:
        mark.status, mark.is_covered = "not loaded", True
        mark.summary = "No agent in use loads its file."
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
    mark.evidence = seen.quotes(broken or ([] if probe.paths or probe.added else kept))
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


def _count_duty(seen: Inspection, mark: Mark, rule: Rule, duty: Duty) -> None:
    name = name_of(rule)
    since = [
        use.duties[name]
        for use in seen.uses
        if name in use.duties and use.started >= rule.since and rule.is_read_by([use.agent])
    ]
    kept = seen.within(moment for tests in since for moment in tests.kept)
    broken = seen.within(moment for tests in since for moment in tests.broken)
    if not kept and not broken:
        return
    mark.status = "broken" if broken else "followed"
    mark.sessions = sum(bool(seen.within(tests.broken)) for tests in since)
    mark.can_count_broken = bool(duty.edits or duty.branches)
    if duty.edits:
        owing = count(len(kept) + len(broken), "session")
        mark.summary = f"Done in {len(kept)} of {owing} with such an edit."
    elif broken:
        mark.summary = f"Broken {count(len(broken), 'time')} in {count(mark.sessions, 'session')}."
    else:
        mark.summary = f"Followed {count(len(kept), 'time')}."
    if duty.edits and duty.edits.is_loose and broken:
        # Any one of those edits may not be what the rule means, so it takes a pattern.
        is_seldom = len(kept) >= _KEPT_FOR_EACH_SKIP * len(broken)
        if is_seldom or len(broken) < LEAST_SESSIONS:
            # Small changes were left out already, so a skip that remains is hard to excuse.
            mark.status = "followed" if is_seldom and not duty.edits.is_large else "not checkable"
            mark.summary += " The logs cannot tell whether the rest called for it."
            broken, mark.sessions = [], 0
    mark.followed, mark.broken = len(kept), len(broken)
    mark.evidence = seen.quotes(broken or kept)


def _could_have_come_up(seen: Inspection, rule: Rule) -> bool:
    """Only the absence of a real program, in sessions that had the rule, means anything."""
    probe = rule.probe
    if (
        probe is None
        or rule.duty
        or probe.unasked
        or probe.before
        or rule.text.count("`") > 2 + 2 * len(probe.banned)
    ):
        return False
    had_it = any(use.started >= rule.since and rule.is_read_by([use.agent]) for use in seen.uses)
    return had_it and is_command(probe.forbids or probe.prescribes)


def _blame(seen: Inspection, mark: Mark, tested: list[tuple[Use, Tests]]) -> None:
    """Doing as it says goes wrong in one way, in a good part of the sessions that try."""
    ways = Counter(
        how for _, tests in tested for how, at in tests.failed.items() if seen.within(at)
    )
    for how, sessions in ways.most_common(1):
        if sessions >= max(LEAST_SESSIONS, len(tested) / 4):
            failed = seen.within(at for _, tests in tested for at in tests.failed.get(how, ()))
            times = f"{count(len(failed), 'time')} in {count(sessions, 'session')}"
            mark.status, mark.failures, mark.sessions = "harmful", len(failed), sessions
            is_empty = how.endswith("ran no test")
            mark.summary = (
                f"Followed {how} {times}." if is_empty else f"Following it failed {times}."
            )
            mark.evidence, mark.todo = seen.quotes(failed), "Say what works instead."
            for item in seen.suggestions:
                if 2 * len({event for event, _ in failed} & {*item.probe.events}) > len(failed):
                    mark.suggestion = item.id


def _advise(
    seen: Inspection, mark: Mark, file: SetupFile, rule: Rule, tested: list[tuple[Use, Tests]]
) -> None:
    lead = f"{BROKEN_RULE}:{rule.key}"
    mark.suggestion = next((s.id for s in seen.suggestions if lead in s.probe.leads), None)
    if sum(tests.stopped for _, tests in tested) >= mark.broken:
        mark.todo = "Every attempt was stopped, so no guard is needed."
        return
    moments: list[Moment] = seen.within(m for _, tests in tested for m in tests.broken)
    calls = record.events_by_id(seen.db, (event for event, _ in moments[-200:])).values()
    if remedy := enforcement_of(rule, list(calls)):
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
