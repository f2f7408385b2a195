"""How a session's calls bear on a duty. What the log leaves in doubt is counted neither way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import basename

from counsel.core.events import Event, Session
from counsel.core.matching.commands import CHECKS, action_of, is_checked_by, is_source
from counsel.core.matching.matcher import changes_source, from_root, is_under
from counsel.core.matching.spellings import command_matches, runs
from counsel.core.matching.touches import touches
from counsel.core.patterns import regex
from counsel.detect.broken_rules import Tested, is_elsewhere, loads, was_named
from counsel.setup.duties import duty_in
from counsel.setup.outline import passages
from counsel.setup.project import Setup
from counsel.setup.rules import COMMIT, PUSH, Duty, Edits, Rule, readers_of

_COMMITTED = regex(r"^\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,40}\] ", re.M)
_PUSHED = regex(r"\s*[+*!]? ?(?:[0-9a-f]+\.{2,3}[0-9a-f]+|\[[a-z ]+\]) +\S+ -> (\S+)")
_TEST = regex(r"(?<![a-z])(?:test|spec)s?(?![a-z])")
_FILES_IN_A_LARGE_CHANGE = 3


def duty_of(rule: Rule, markdown: str, setup: Setup) -> Duty | None:
    """With what the rest of the setup does towards it. `markdown` is the text of its file."""
    title = next((top.text for top in passages(markdown)[:1] if top.level == 1), "")
    if rule.can_be_broken or not (duty := duty_in(rule, title)):
        return None
    if not duty.edits:
        return duty
    ways = tuple((command, *setup.tasks_that_run(command)) for command in duty.runs)
    named = [basename(duty.reads)] if duty.reads else [form for way in ways for form in way]
    # A hook may do it for the agent, and the logs would not show that.
    hooks = [file.text for file in setup.of_kind("hook")] + [h.command for h in setup.config.hooks]
    if any(name in hook for name in named for hook in hooks):
        return None
    if not duty.reads:
        return replace(duty, ways=ways)
    loaded = (f for f in setup.of_kind("instructions") if f"/{f.name}".endswith(f"/{duty.reads}"))
    readers = tuple(sorted({reader for file in loaded for reader in file.readers}))
    return replace(duty, loaded_by=readers) if readers or setup.has_path(duty.reads) else None


def tested_by_duty(rule: Rule, events: Sequence[Event], session: Session) -> Tested:
    duty, root = rule.duty, session.root
    if duty is None:
        return
    if rule.only_under:
        start = next((n for n, e in enumerate(events) if loads(rule, e, root)), len(events))
    else:
        start = 0
    if duty.branches:
        yield from _on_branches(duty, events, start, root)
    elif duty.edits is None:
        calls = (e for e in events[start:] if e.kind == "call" and e.outcome == "ok")
        yield from ((e, True) for e in calls if command_matches(e.command, duty.runs[0]))
    elif places := _edits(duty, duty.edits, events, start, root):
        if not duty.reads:
            yield from _run_after(duty, events, places)
        elif readers_of(session.agent) in duty.loaded_by:
            yield events[places[0]], True
        else:
            yield from _read_before(duty.reads, events, places[0])


def _on_branches(duty: Duty, events: Sequence[Event], start: int, root: str) -> Tested:
    turn = None
    for place, call in enumerate(events):
        if call.is_turn:
            turn = call
        if place < start or call.kind != "call" or "git" not in call.command:
            continue
        reached = [name for act in duty.acts for name in _branches(call, act)]
        if not reached or is_elsewhere(call, root):
            continue
        if not (hit := [name for name in reached if name in duty.branches]):
            yield call, True
        # The steps of a slash command, such as a release, are the person's own wish.
        elif not (turn and (turn.kind == "slash" or was_named(hit[0], [turn]))):
            yield call, False


def _branches(call: Event, act: str) -> Iterator[str]:
    """Those that git said it committed to, or was pushing to."""
    if not command_matches(call.command, act) or command_matches(call.command, f"{act} --dry-run"):
        return
    if act == COMMIT:
        yield from _COMMITTED.findall(call.output)
        return
    # A fetch prints lines of the same form, under "From".
    is_push = not re.search(r"\b(?:fetch|pull)\b", call.command)
    for line in call.output.splitlines() if act == PUSH else ():
        if line.startswith(("To ", "From ")):
            is_push = line.startswith("To ")
        elif is_push and "tag]" not in line and (found := _PUSHED.match(line)):
            yield found[1]


def _edits(duty: Duty, edits: Edits, events: Sequence[Event], start: int, root: str) -> list[int]:
    """The places of the edits that call for it."""
    places, names = [], set()
    for place, call in enumerate(events[start:], start):
        if call.kind != "call" or call.outcome != "ok" or call.action != "write" or call.command:
            continue
        name = from_root(call.path, root)
        if not name or not _is_meant(edits, name):
            continue
        if is_source(name) or not edits.names:
            is_checked = edits.names or all(is_checked_by(name, run) for run in duty.runs)
            if not (changes_source(call, root) and is_checked):
                continue
        names.add(name)
        if not edits.is_large or len(names) >= _FILES_IN_A_LARGE_CHANGE:
            places.append(place)
    return places


def _is_meant(edits: Edits, name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    # The test of a controller is no controller.
    if edits.roles and "test" not in edits.roles and _TEST.search(words):
        return False
    tests = (
        [is_under(name, "", edits.within)] if edits.within else [],
        [is_under(name, "", folder) for folder in edits.folders],
        [is_under(name, "", glob) or is_under(basename(name), "", glob) for glob in edits.names],
        [bool(re.search(rf"(?<![a-z]){role}(?:s|y|ies)?(?![a-z])", words)) for role in edits.roles],
    )
    return all(any(test) for test in tests if test)


def _run_after(duty: Duty, events: Sequence[Event], places: list[int]) -> Tested:
    last = events[places[-1] :]
    ran = [e for e in last if e.command and e.outcome in ("ok", "failed", "")]
    done = [[e for e in ran if any(runs(e.command, form) for form in way)] for way in duty.ways]
    if all(done):
        yield done[-1][0], True
        return
    missing = [way[0] for way, calls in zip(duty.ways, done, strict=True) if not calls]
    tried = [e.command for e in events[places[0] :] if e.command]
    said = [e for e in last if e.kind in ("reply", "call", "interrupt") and not e.actor]
    # A session that was cut short, or is still at work, may yet have meant to.
    is_finished = bool(said) and said[-1].kind == "reply"
    if is_finished and any(not any(_is_like(c, need) for c in tried) for need in missing):
        yield last[0], False


def _is_like(command: str, needed: str) -> bool:
    """Another spelling, a part of the check, or a try that was refused."""
    word = next(word for word in reversed(needed.split()) if word[0].isalpha() or "/" in word)
    action = action_of(needed)
    return basename(word) in command or (action in CHECKS and action_of(command) == action)


def _read_before(name: str, events: Sequence[Event], place: int) -> Tested:
    is_in_doubt, short = False, basename(name)
    for event in events[:place]:
        if short in f"{event.path} {event.text}":
            is_read = any(
                t.verb == "read" and f"/{t.path}".endswith(f"/{name}") for t in touches(event)
            )
            # What one subagent has read, no other conversation knows.
            is_known = is_read and event.actor in ("", events[place].actor)
            if is_known or (event.is_turn and f"@{name}" in event.text):
                yield event, True
                return
            is_in_doubt = is_in_doubt or event.kind != "reply"
        # Work that is carried over from another session may have begun with reading it.
        is_carried_over = event.kind == "compaction" or (event.kind == "brief" and not event.actor)
        is_in_doubt = is_in_doubt or is_carried_over
    if not is_in_doubt:
        yield events[place], False
