"""A session's story, and its recap, with no model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from counsel.core.events import Event, Session
from counsel.core.matching.commands import ACTIONS, CHECKS, is_source
from counsel.core.text import count
from counsel.detect.signals import is_commit, is_edit
from counsel.sessions.friction import friction_in
from counsel.sessions.phases import phases_of
from counsel.sessions.project_names import file_names
from counsel.sessions.story import Counts, File, Story, Use
from counsel.sessions.trail import file_trail, roots_of, touched_by
from counsel.usage.skills import skill_of

_CHECK_NAMES = {"test": "tests", "check": "checks", "build": "the build"}


def story_of(session: Session, events: Sequence[Event], is_agent: bool) -> Story:
    """`events` are interleaved. A person's own commands are not an agent's friction."""
    touched = touched_by(events, roots_of(session))
    files, links = file_trail(events, touched)
    return Story(
        _counts(events, files),
        phases_of(events, touched),
        files,
        links,
        _uses(events, skill_of),
        _uses(events, lambda e: "".join(e.text.split()[:1]) if e.kind == "slash" else ""),
        _uses(events, lambda e: e.tool if e.tool.startswith("mcp__") else ""),
        _uses(events, lambda e: e.tool if e.kind == "call" else ""),
        friction_in(session, events) if is_agent else [],
    )


def recap_of(events: Sequence[Event], story: Story) -> str:
    if not events:
        return "No conversation is on record. Any cost is from helpers, such as approval reviews."
    return " ".join(_sentences(events, story)) or "Nothing was done."


def _sentences(events: Sequence[Event], story: Story) -> Iterator[str]:
    counts = story.counts
    changed = file_names([file.path for file in story.files if file.writes])
    if done := list(_work_done(counts, changed)):
        yield _sentence(done)
    elif calls := sum(tool.uses for tool in story.tools):
        yield f"Made {count(calls, 'tool call')}."
    elif any(event.kind == "reply" for event in events):
        yield "A conversation with no tool calls."
    last = {e.action: e for e in events if e.action in CHECKS and e.outcome in ("ok", "failed")}
    for outcome, verb in (("ok", "passed"), ("failed", "failed")):
        if names := [_CHECK_NAMES[a] for a in CHECKS if a in last and last[a].outcome == outcome]:
            yield _sentence(names, f" {verb} when last run")
    if changed and not last:
        yield "No check was run."
    elif last and _was_edited_after(events, list(last.values())):
        yield "Code was changed after that."
    stops = []
    if counts.interrupts:
        stops.append(f"interrupted {count(counts.interrupts, 'time')}")
    if counts.rejections:
        stops.append(f"{count(counts.rejections, 'call')} refused")
    if stops:
        yield _sentence(stops)


def _was_edited_after(events: Sequence[Event], checks: list[Event]) -> bool:
    later = takewhile(lambda event: all(event is not check for check in checks), reversed(events))
    return any(is_edit(event) and is_source(event.path) for event in later)


def _work_done(counts: Counts, changed: list[str]) -> Iterator[str]:
    if counts.files_read:
        yield f"read {count(counts.files_read, 'file')}"
    if changed:
        names = [*changed[:3], "…"] if len(changed) > 3 else changed
        yield f"changed {count(counts.files_changed, 'file')} ({', '.join(names)})"
    if counts.commands:
        yield f"ran {count(counts.commands, 'command')}"
    if counts.commits:
        yield f"made {count(counts.commits, 'commit')}"


def _sentence(parts: list[str], ending: str = "") -> str:
    *first, last = parts
    text = f"{', '.join(first)} and {last}" if first else last
    return f"{text[0].upper()}{text[1:]}{ending}."


def _counts(events: Sequence[Event], files: list[File]) -> Counts:
    kinds = Counter(event.kind for event in events)
    calls = [event for event in events if event.kind in ("call", "shell")]
    checks = Counter(call.outcome for call in calls if call.action in CHECKS)
    actions = Counter(call.action for call in calls)
    return Counts(
        events=len(events),
        turns=sum(event.is_turn for event in events),
        commands=sum(bool(call.command) for call in calls),
        files_read=sum(bool(file.reads) for file in files),
        files_changed=sum(bool(file.writes) for file in files),
        checks_passed=checks["ok"],
        checks_failed=checks["failed"],
        commits=sum(call.outcome == "ok" and is_commit(call) for call in calls),
        interrupts=kinds["interrupt"],
        rejections=sum(call.outcome == "rejected" for call in calls),
        compactions=kinds["compaction"],
        subagents=len({event.actor for event in events} - {""}),
        actions={action: times for action, times in actions.most_common() if action in ACTIONS},
    )


def _uses(events: Sequence[Event], name_of: Callable[[Event], str]) -> list[Use]:
    uses: dict[str, Use] = {}
    for event in events:
        if name := name_of(event):
            use = uses.get(name) or uses.setdefault(name, Use(name, 0, 0, event.id))
            use.uses += 1
            use.failures += event.outcome == "failed"
    return sorted(uses.values(), key=lambda use: -use.uses)
