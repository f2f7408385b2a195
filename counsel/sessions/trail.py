"""The file trail: how each file was treated, and which were worked on together."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from counsel.core.events import Event, Session
from counsel.core.matching.commands import CHECKS
from counsel.core.matching.touches import Touch, touches
from counsel.core.paths import TEMPORARY
from counsel.core.patterns import regex
from counsel.sessions.story import File, Link

LABELS = (
    "deep-read",
    "reread",
    "modified",
    "verified",
    "modified-without-reading",
    "rechecked-after-failure",
)
Touched = Mapping[int, list[Touch]]  # by event id
_DEEP_CHARACTERS, _DEEP_PARTS = 8_000, 3
_RECHECK_CALLS = 6
_NEIGHBOURS = 3
_MOST_LINKS = 200
_WORKTREE = regex(r".*/\.claude/worktrees/[^/]+")


@dataclass
class _History:
    file: File
    labels: set[str] = field(default_factory=set)
    parts: set[tuple[int, int]] = field(default_factory=set)
    characters: int = 0
    # The lines that each actor has read since the file last changed.
    known: dict[str, set[tuple[int, int]]] = field(default_factory=lambda: defaultdict(set))
    changed_at: int = -1

    def read(self, event: Event, lines: tuple[int, int], size: int) -> None:
        first, last = lines
        known = self.known[event.actor]
        if last and any(start <= first and last <= end for start, end in known):
            self.labels.add("reread")
        elif lines not in self.parts:
            self.characters += size
        known.add(lines)
        self.parts.add(lines)
        self.file.reads += 1
        if self.characters >= _DEEP_CHARACTERS or len(self.parts) >= _DEEP_PARTS:
            self.labels.add("deep-read")

    def change(self, touch: Touch, place: int) -> None:
        if touch.verb == "edit" and not (self.file.reads or self.file.writes):
            self.labels.add("modified-without-reading")
        self.labels.add("modified")
        self.file.writes += 1
        self.changed_at = place
        self.known.clear()


def roots_of(session: Session) -> list[str]:
    """The folders that its files are named from."""
    worktree = _WORKTREE.match(session.cwd)
    return [worktree[0] if worktree else "", session.project, session.cwd]


def touched_by(events: Sequence[Event], roots: Sequence[str]) -> Touched:
    """Each call's files, named from the first of `roots` that holds them."""
    prefixes = [root.replace("\\", "/").rstrip("/") + "/" for root in roots if root]

    def short(touch: Touch) -> Touch:
        root = next((prefix for prefix in prefixes if touch.path.startswith(prefix)), "")
        return touch._replace(path=touch.path.removeprefix(root))

    def own(event: Event) -> list[Touch]:
        return [touch for touch in map(short, touches(event)) if not _is_clean_up(touch)]

    return {event.id: found for event in events if (found := own(event))}


def _is_clean_up(touch: Touch) -> bool:
    return touch.verb == "delete" and touch.path.startswith(TEMPORARY)


def file_trail(events: Sequence[Event], touched: Touched) -> tuple[list[File], list[Link]]:
    """Files that were changed come first, then those touched most."""
    files = _labelled(events, touched)
    files.sort(key=lambda file: (not file.writes, -file.writes - file.reads, file.first_event))
    by_path = {file.path: file for file in files}
    links = [
        Link(one, other, times)
        for (one, other), times in _neighbours(events, touched).most_common()
        if times > 1 or (by_path[one].writes and by_path[other].writes)
    ]
    for link in links:
        for path, other in ((link.one, link.other), (link.other, link.one)):
            if len(by_path[path].worked_with) < _NEIGHBOURS:
                by_path[path].worked_with.append(other)
    return files, links[:_MOST_LINKS]


def _labelled(events: Sequence[Event], touched: Touched) -> list[File]:
    histories: dict[str, _History] = {}
    calls_since_failure: dict[str, int] = {}
    last_checks: dict[str, tuple[int, bool]] = {}
    for place, event in enumerate(events):
        found = touched.get(event.id, ())
        for touch in found:
            if is_new := touch.path not in histories:
                histories[touch.path] = _History(File(touch.path, event.id, event.id))
            history = histories[touch.path]
            history.file.last_event = event.id
            if touch.verb != "read":
                history.change(touch, place)
                continue
            history.read(event, touch.lines, event.size // len(found))
            if not is_new and calls_since_failure.get(event.actor, _RECHECK_CALLS) < _RECHECK_CALLS:
                history.labels.add("rechecked-after-failure")
        is_check = event.action in CHECKS and event.outcome in ("ok", "failed")
        if is_check and not event.has("empty"):
            last_checks[event.action] = (place, event.outcome == "ok")
        # A search that finds nothing also exits with 1.
        if event.outcome == "failed" and event.action in (*CHECKS, "write", "command"):
            calls_since_failure[event.actor] = 0
        elif is_check or event.is_turn:
            calls_since_failure.pop(event.actor, None)
        elif event.kind == "call" and event.actor in calls_since_failure:
            calls_since_failure[event.actor] += 1
    for history in histories.values():
        later = [passed for at, passed in last_checks.values() if at >= history.changed_at]
        if history.file.writes and later and all(later):
            history.labels.add("verified")
        history.file.labels = [label for label in LABELS if label in history.labels]
    return [history.file for history in histories.values()]


def _neighbours(events: Sequence[Event], touched: Touched) -> Counter[tuple[str, str]]:
    """How often work moved to one file while another was among the last few, within a turn."""
    pairs: Counter[tuple[str, str]] = Counter()
    recent: dict[str, list[str]] = defaultdict(list)
    for event in events:
        if event.is_turn:
            recent.clear()
        for path, _, _ in touched.get(event.id, ()):
            last = recent[event.actor]
            if last[-1:] != [path]:
                others = [other for other in last if other != path][-_NEIGHBOURS:]
                pairs.update((min(path, other), max(path, other)) for other in others)
                recent[event.actor] = [*others, path]
    return pairs
