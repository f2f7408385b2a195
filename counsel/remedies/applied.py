"""What counsel has written, read from the audit and then checked against the disk."""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from counsel.core.errors import CounselError
from counsel.core.guards import CATCHES, GUARDS, load_guards
from counsel.core.projects import is_within, remote_of
from counsel.core.suggestions import Fix
from counsel.remedies.agent_hooks import hooking_in, hooking_of, teams_reading, untrusted_events
from counsel.remedies.files import edits, layers
from counsel.remedies.files.agent_settings import Hooks
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Exclusion, OwnFile
from counsel.remedies.files.edits import AnyChange
from counsel.remedies.files.scripts import ScriptHook
from counsel.remedies.live.approval import RUNNING_KINDS, refusal
from counsel.store import ledger
from counsel.store.connection import Store
from counsel.store.ledger import Attempt

BY_HAND = "by hand"  # the verb of an attempt that only records what the person says they did


def writes(db: Store, number: int | None = None) -> list[Attempt]:
    """Writes that stand. One that was killed half way may have left something to undo."""
    made = (a for a in ledger.attempts(db, number) if (a.verb, a.tier) == ("apply", "WRITE"))
    return [attempt for attempt in made if attempt.result in ("done", "started")]


def by_hand(db: Store, number: int) -> list[Attempt]:
    return [a for a in ledger.attempts(db, number) if (a.verb, a.result) == (BY_HAND, "done")]


def _unwritten(db: Store, number: int) -> list[Attempt]:
    """What was copied or run. An agent that was started may still be at work."""
    acts = (a for a in ledger.attempts(db, number) if a.verb == "apply" and a.tier != "WRITE")
    return [attempt for attempt in acts if attempt.result in ("done", "started")]


def _installs(db: Store, number: int) -> list[Attempt]:
    if not (runs := [attempt for attempt in _unwritten(db, number) if attempt.tier == "RUN"]):
        return []
    offers = ledger.existing(db, number).remedies
    steps = [step for step, offer in enumerate(offers) if offer.tier == "RUN"]
    return [attempt for attempt in runs if attempt.step in steps]


def handed_over(db: Store, number: int) -> list[Attempt]:
    """Tasks that went to the clipboard or to an agent, and of which nothing has been heard."""
    made = {a.step for a in (*writes(db, number), *by_hand(db, number), *_installs(db, number))}
    return [attempt for attempt in _unwritten(db, number) if attempt.step not in made]


def standing(db: Store, number: int) -> list[Attempt]:
    """All that has been done and not taken back, by whatever means."""
    return [*writes(db, number), *by_hand(db, number), *_unwritten(db, number)]


def changes_of(attempts: Sequence[Attempt], project: str = "") -> list[AnyChange]:
    """With `project`, what was written in a folder that is gone is looked for there instead."""
    decode = msgspec.json.Decoder(list[AnyChange]).decode
    every: list[AnyChange] = []
    for attempt in attempts:
        changes = decode(attempt.changes)
        home = home_of(changes)
        if home and not os.path.isdir(home) and os.path.isdir(project):
            changes = [_moved(change, home, project) for change in changes]
        every += (c for c in changes if c not in every or isinstance(c, Amendment))
    return every


def later_than(db: Store, attempts: Sequence[Attempt], project: str) -> layers.Writes:
    """What other writes may have put on top of these."""
    later = (a for a in writes(db) if a.id > attempts[0].id and a not in attempts)
    return {attempt.id: changes_of([attempt], project) for attempt in later}


def home_of(changes: Sequence[AnyChange]) -> str:
    """The project's own checkout, which is written to before any other."""
    return next((change.root for change in changes if change.root), "")


def _moved(change: AnyChange, old: str, new: str) -> AnyChange:
    if not is_within(change.path, old):
        return change
    path = new + change.path[len(old) :]
    if isinstance(change, Exclusion):
        return replace(change, path=path, checkout=new)
    return replace(change, path=path, root=new)


def unshared(going: Sequence[AnyChange], staying: Sequence[AnyChange]) -> list[AnyChange]:
    """What can be taken back, the last first. One hook, for instance, serves several fixes."""
    needed = {entry for c in staying if isinstance(c, Hooks) for entry in c.entries}
    own = (c.without(needed) if isinstance(c, Hooks) else c for c in reversed(going))
    return [change for change in own if change not in staying or isinstance(change, Amendment)]


def fix_of(db: Store, number: int) -> Fix:
    """The one state that every surface shows."""
    if not (every := ledger.attempts(db, number)):
        return Fix()
    marks, tasks = by_hand(db, number), handed_over(db, number)
    made = [*marks, *(attempt for attempt in _installs(db, number) if attempt.result == "done")]
    done = [attempt for attempt in every if attempt.result == "done"]
    # A fix that went missing may since have been made again by hand.
    if written := [w for w in writes(db, number) if all(m.step != w.step for m in marks)]:
        fix = _on_disk(db, number, written)
    elif made:
        fix = Fix("applied", max(attempt.at for attempt in made))
    elif done and done[-1].verb == "undo":
        fix, tasks = Fix("undone", done[-1].at), []
    else:
        fix = Fix("handed over", tasks[-1].at) if tasks else Fix()
    taken = [attempt.step for attempt in standing(db, number)]
    tried = {a.step for a in every if a.verb == "apply" and a.result in ("undone", "replaced")}
    if any(taken):  # A guard is no milder remedy than the guard that would give way to it.
        tried.update(*map(ledger.existing(db, number).rivals, taken))
    return dataclasses.replace(
        fix,
        by_hand=marks[-1].at if marks else 0,
        handed_over=tasks[-1].at if tasks else 0,
        skipped=tuple(s for s in range(max(taken, default=0)) if s not in {*taken, *tried}),
    )


def _on_disk(db: Store, number: int, written: list[Attempt]) -> Fix:
    item = ledger.existing(db, number)
    # What is written for every project outlives the one in which it was found.
    local = [step for step, offer in enumerate(item.remedies) if not offer.is_everywhere]
    is_local = not item.is_everywhere or any(attempt.step in local for attempt in written)
    project = item.project if is_local else ""
    changes = [c for c in changes_of(written, project) if not isinstance(c, Exclusion)]
    # A worktree may be deleted, so long as the project itself is still there.
    live = [change for change in changes if not change.root or os.path.isdir(change.root)]
    others = [change for change in live if not isinstance(change, Amendment)]
    is_there = bool(live) and all(_is_in_force(c, project, db.folder) for c in others)
    if is_there and others != live:
        is_there = not layers.missing(live, later_than(db, written, project))
    is_there = is_there and (not project or os.path.isdir(project))
    files = tuple(dict.fromkeys(c.path for c in (live if is_there else changes)))
    if not is_there:
        return Fix("missing", written[-1].at, files)
    obstacles = [obstacle_to(change, project, item.agents) for change in live]
    obstacles += _refusals(str(db.folder), number, project)
    return Fix("applied", written[-1].at, files, next(filter(None, obstacles), ""))


def _is_in_force(change: AnyChange, project: str, folder: Path) -> bool:
    try:
        text = edits.read(Path(change.path), change.root)
        if isinstance(change, Hooks):  # Its command differs whenever counsel has been moved.
            return change.is_in(text)
        if not isinstance(change, OwnFile):
            return change.made(text) == text
    except (CounselError, OSError):
        return False
    if Path(change.path).parent != folder / GUARDS:
        return text is not None  # A command is still there when its owner has improved it.
    entry = json.loads(change.content)
    is_found = not entry["project"] or os.path.isdir(entry["project"])
    return text == change.content and (is_found or entry.get("remote") == remote_of(project))


def _refusals(folder: str, number: int, project: str) -> list[str]:
    """What the hook itself would say, in place of running its command."""
    own = ((k, e) for k in RUNNING_KINDS for e in load_guards(folder, k) if e["id"] == str(number))
    return [refusal(folder, kind, entry, os.path.realpath(project)) for kind, entry in own]


def obstacle_to(change: AnyChange, project: str, agents: Sequence[str]) -> str:
    """Why an agent passes over a hook that is in its settings.

    The team's script is entered for every agent, and only those that had the friction matter.
    """
    try:
        if isinstance(change, Hooks):
            hooks = hooking_in(change.path, change.root)
            is_waiting = change.events.keys() & untrusted_events(hooks, Path(change.path))
            return hooks.trust_note if is_waiting else hooks.switched_off_note(project)
        if isinstance(change, ScriptHook):
            for hooks in map(hooking_of, sorted(teams_reading(change).keys() & agents)):
                if untrusted_events(hooks, Path(change.path), change.handlers_in):
                    return hooks.trust_note
                if note := hooks.distrust_of(change.root) or hooks.switched_off_note(project):
                    return note
    except CounselError as error:
        return error.message
    return ""


def catches(folder: Path, number: int) -> list[int]:
    """Each time at which the hook stepped in for a suggestion."""
    if not (log := folder / CATCHES).exists():
        return []
    with log.open(encoding="utf-8", errors="replace") as lines:
        times = (line.split()[-1] for line in lines if line.startswith(f"{number} "))
        return [int(time) for time in times if time.isdecimal()]
