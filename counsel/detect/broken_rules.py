"""How a session's calls bear on a rule."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import dropwhile

from counsel.core.events import Event
from counsel.core.matching.additions import adds_code, commit_says
from counsel.core.matching.commands import is_checked_by, is_source
from counsel.core.matching.matcher import Matcher, changes_source, from_root, is_under
from counsel.core.matching.shell import steps, unquoted
from counsel.core.matching.spellings import command_matches, matching_steps, runs
from counsel.detect.leads import Family, History, Lead
from counsel.detect.signals import Signal, Transcript
from counsel.setup.rules import COMMIT, RuleProbe, SetupRule

BROKEN_RULE = "broken_rule"
Tested = Iterator[tuple[Event, bool]]
_ONLY_LOOKS = ("--help", "--version", "-v", "-h", "--dry-run")


def tested_by(rule: SetupRule, events: Sequence[Event], root: str) -> Tested:
    """Each call to which the rule applied, and whether the agent kept it.

    A call that a hook stopped still went against the rule. One that the person asked for did not.
    """
    if (probe := rule.probe) is None:
        return
    if rule.only_under:
        events = list(dropwhile(lambda e: not _loads(rule, e, root), events))
    if probe.before:
        yield from _in_order(probe, events, root, rule.equivalents)
        if probe.parts == 1:
            return
    for place, call in enumerate(events):
        if call.kind != "call" or call.outcome == "cancelled":
            continue
        test = _of_command if call.command else _of_edit
        if (kept := test(probe, call, root, partial(_first, events, place))) is not None:
            yield call, kept


def _first(events: Sequence[Event], count: int) -> Sequence[Event]:
    return events[:count]


def _loads(rule: SetupRule, event: Event, root: str) -> bool:
    return bool(event.path) and any(is_under(event.path, root, glob) for glob in rule.only_under)


def _of_command(
    probe: RuleProbe, call: Event, root: str, earlier: Callable[[], Sequence[Event]]
) -> bool | None:
    if probe.message and call.outcome == "ok" and command_matches(call.command, COMMIT):
        is_here = not _is_elsewhere(call, root)
        return not any(commit_says(call, text) for text in probe.message) if is_here else None
    for command in probe.banned:
        if _does(call, command, probe.prescribes) and not _is_elsewhere(call, root):
            return None if _was_named(command, earlier()) else False
    has_run = call.outcome not in ("rejected", "denied", "blocked")
    return True if has_run and command_matches(call.command, probe.prescribes) else None


def _does(call: Event, command: str, unless: str = "") -> bool:
    found = matching_steps(call.command, command)
    if all(any(word in _ONLY_LOOKS for word in step.words[1:3]) for step in found):
        return False
    if command == "grep" and all(step.is_filter for step in found):  # That is no search of files.
        return False
    return Matcher(commands=[command], unless=unless).matches(call)


def _of_edit(
    probe: RuleProbe, call: Event, root: str, earlier: Callable[[], Sequence[Event]]
) -> bool | None:
    if call.action != "write" or call.outcome == "failed":
        return None
    if not (name := from_root(call.path, root)):
        return None
    if any(is_under(call.path, root, glob) for glob in probe.paths):
        return None if _was_named(name.rpartition("/")[2], earlier()) else False
    # A file that is written whole shows its old lines as new.
    if probe.added and is_source(name) and (call.tool != "Write" or call.has("created")):
        return not any(adds_code(call, name, code) for code in probe.added)
    return True if probe.paths else None


def _in_order(
    probe: RuleProbe, events: Sequence[Event], root: str, same: dict[str, list[str]]
) -> Tested:
    needed = [" ".join(step.words) for step in steps(probe.needs) if step.program != "cd"]
    forms = {need: [need, *same.get(need, ())] for need in needed}
    owed: set[str] = set()
    changed = False
    for event in events:
        if event.kind not in ("call", "shell") or event.outcome not in ("ok", "failed", ""):
            continue
        if event.outcome == "ok" and not event.command and changes_source(event, root):
            owed |= {need for need in needed if is_checked_by(event.path, need)}
            changed = changed or bool(owed)
        # A run that failed or was left in the background was still run.
        owed = {need for need in owed if not any(runs(event.command, f) for f in forms[need])}
        is_due = changed and event.kind == "call" and event.outcome == "ok"
        if (
            is_due
            and any(_does(event, m) for m in probe.moments)
            and not _is_elsewhere(event, root)
        ):
            yield event, not owed
            owed, changed = set(), False


def _is_elsewhere(call: Event, root: str) -> bool:
    """A project's rules do not hold in a scratch folder or in another repository."""
    folders = [call.cwd] if call.cwd else []
    for step in steps(call.command):
        if step.program == "cd" or step.words[:2] == ["git", "-C"]:
            folders += map(unquoted, step.words[1:2] if step.program == "cd" else step.words[2:3])
    name = root.rpartition("/")[2]  # A worktree beside it usually starts with the same name.
    return any(f.startswith(("/", "~", "$", "../")) and name not in f for f in folders)


def _was_named(text: str, earlier: Sequence[Event]) -> bool:
    """Whether the person's last words name it, and so may have called for it."""
    said = next((e.text.lower() for e in reversed(earlier) if e.is_turn), "")
    mark = next((word for word in text.split() if word.startswith("--")), text).lower()
    return bool(re.search(rf"(?<![\w-]){re.escape(mark)}(?![\w-])", said))


def signals(transcript: Transcript) -> Iterator[Signal]:
    # A session reads its instructions when it starts.
    for rule in (rule for rule in transcript.rules if rule.since <= transcript.session.started):
        for call, kept in tested_by(rule, transcript.events, transcript.session.root):
            if not kept and call.outcome != "blocked":
                yield Signal(BROKEN_RULE, rule.key, call, [call])


def leads(history: History) -> Iterator[Lead]:
    for lead in history.by_subject(BROKEN_RULE):
        own = (
            r for r in history.setup.rules if r.key == lead.subject and r.is_read_by(lead.agents)
        )
        if (rule := next(own, None)) and not history.setup.hook_that_keeps(rule):
            yield Lead(BROKEN_RULE, rule.key, lead.occurrences, rule)


FAMILY = Family(leads, {BROKEN_RULE: "calls that go against a rule in force"}, signals)
