"""A session's story, and its recap, with no model."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from counsel.core import clock
from counsel.core.events import Event, Session
from counsel.core.matching.commands import ACTIONS, CHECKS
from counsel.core.projects import project_name
from counsel.core.text import count, one_line
from counsel.detect.claims import is_commit
from counsel.detect.registry import detect
from counsel.detect.signals import Signal
from counsel.sessions.phases import phases_of
from counsel.sessions.story import Counts, File, Friction, Story, Use, file_names
from counsel.sessions.trail import file_trail, touched_by
from counsel.usage.skills import skill_of

# These mean something only when they recur across sessions.
_NOT_FRICTION = ("request", "approval")
_FRICTION = {
    "failure": "A command failed",
    "missing": "A program was not found",
    "missing_tool": "A tool was not available",
    "sandbox": "The sandbox stopped a command",
    "tool_failure": "A tool failed",
    "flaky": "A check failed, then passed unchanged",
    "hang": "A command hung",
    "port_clash": "A port was already in use",
    "lint": "A linter sent the work back",
    "tab_edits": "An edit missed its text",
    "retry": "A failing call was repeated unchanged",
    "thrash": "Fix after fix failed the same check",
    "false_done": "Success was claimed while a check was failing",
    "unverified": "Code was changed and not checked",
    "bypassed_hook": "A git hook was bypassed",
    "skipped_test": "A test was switched off",
    "refusal": "You refused a call",
    "destruction": "A destructive command ran",
    "secret": "A secret was exposed",
    "flood": "A passing check flooded the context",
    "guessed_path": "A file was looked for in the wrong place",
}
_CHECK_NAMES = {"test": "tests", "check": "checks", "build": "the build"}
_WORKTREE = re.compile(r".*/\.claude/worktrees/[^/]+")


def story_of(session: Session, events: Sequence[Event], is_agent: bool) -> Story:
    """`events` are interleaved. A person's own commands are not an agent's friction."""
    worktree = _WORKTREE.match(session.cwd)
    touched = touched_by(events, [worktree[0] if worktree else "", session.project, session.cwd])
    files, links = file_trail(events, touched)
    found = [s for s in detect(events) if s.detector not in _NOT_FRICTION] if is_agent else []
    return Story(
        _counts(events, files),
        phases_of(events, touched),
        files,
        links,
        _uses(events, skill_of),
        _uses(events, lambda e: "".join(e.text.split()[:1]) if e.kind == "slash" else ""),
        _uses(events, lambda e: e.tool if e.tool.startswith("mcp__") else ""),
        _uses(events, lambda e: e.tool if e.kind == "call" else ""),
        [_friction(signal) for signal in sorted(found, key=lambda signal: signal.event.at)],
    )


def recap_of(events: Sequence[Event], story: Story) -> str:
    if not events:
        return "No conversation is on record. Any cost is from helpers, such as approval reviews."
    return " ".join(_sentences(events, story)) or "Nothing was done."


def _sentences(events: Sequence[Event], story: Story) -> Iterator[str]:
    counts = story.counts
    changed = file_names([file.path for file in story.files if file.writes])
    done = [
        f"read {count(counts.files_read, 'file')}" * bool(counts.files_read),
        f"changed {count(counts.files_changed, 'file')} "
        f"({', '.join(changed[:3])}{', …' * (len(changed) > 3)})" * bool(changed),
        f"ran {count(counts.commands, 'command')}" * bool(counts.commands),
        f"made {count(counts.commits, 'commit')}" * bool(counts.commits),
    ]
    if any(done):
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
    stops = [
        f"interrupted {count(counts.interrupts, 'time')}" * bool(counts.interrupts),
        f"{count(counts.rejections, 'call')} refused" * bool(counts.rejections),
    ]
    if any(stops):
        yield _sentence(stops)


def _sentence(parts: list[str], ending: str = "") -> str:
    *first, last = filter(None, parts)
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


def _friction(signal: Signal) -> Friction:
    event = signal.event
    what = _FRICTION.get(signal.detector) or signal.detector.replace("_", " ").capitalize()
    subject = event.command or project_name(event.path) or event.tool or event.text
    detail = " → ".join(filter(None, [one_line(subject, 70), one_line(event.error, 90)]))
    wasted = sum(lost.kind == "call" for lost in signal.wasted)
    return Friction(signal.detector, f"{what}: {detail}", event.id, clock.iso(event.at), wasted)
