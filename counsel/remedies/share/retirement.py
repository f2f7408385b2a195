"""Once a shared fix has come back through git, the team's copy takes over from the person's own.

It stays the same fix in the ledger, so its measurement carries on.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.guards import CATCHES, record_catch
from counsel.core.locks import locked
from counsel.core.projects import git_folder, is_here
from counsel.core.settings import load_settings
from counsel.core.suggestions import TAKEN, Suggestion
from counsel.remedies import applied
from counsel.remedies.agent_hooks import teams_reading
from counsel.remedies.facts import Facts
from counsel.remedies.files import edits
from counsel.remedies.files.amendments import Amendment
from counsel.remedies.files.changes import Block, OwnFile
from counsel.remedies.files.edits import AnyChange, Draft
from counsel.remedies.files.lines import plain
from counsel.remedies.files.rematch import Rematch
from counsel.remedies.files.scripts import ScriptEntry
from counsel.remedies.live.copies import CLAIMS, NOTES
from counsel.remedies.live.jobs import SECONDS
from counsel.remedies.share.repository import Repository
from counsel.remedies.target import is_bare, is_tracked
from counsel.setup.places import instruction_files
from counsel.store import ledger
from counsel.store.connection import Store
from counsel.store.ledger import Attempt

_SHARE = "share"
_IN_USE = 14 * clock.DAY


def note_shared(
    db: Store, item: Suggestion, step: int, changes: Sequence[AnyChange], branch: str
) -> None:
    attempt = ledger.begin_attempt(db, item.id, _SHARE, "WRITE", step)
    ledger.start_attempt(db, attempt, msgspec.json.encode(changes), team=True)
    ledger.end_attempt(db, attempt, "shared", branch)


def moved(change: AnyChange, root: str) -> AnyChange:
    """The same change, in another checkout."""
    return replace(change, path=root + change.path.removeprefix(change.root), root=root)


def is_personal(write: Attempt) -> bool:
    """A correction was made in the team's own file, and so has no second copy."""
    changes = applied.changes_of([write])
    return not (write.team or any(isinstance(each, Amendment | Rematch) for each in changes))


def follow_shared_fixes(facts: Facts) -> None:
    """Retire each personal copy that is no longer needed, and count what the scripts caught."""
    db, project = facts.db, facts.setup.project
    for item in (each for each in ledger.suggestions(db) if project and each.project == project):
        shares = [each for each in ledger.attempts(db, item.id) if each.verb == _SHARE]
        for share in reversed(shares) if item.status in TAKEN else ():
            with suppress(
                CounselError, OSError, ValueError
            ):  # Then both copies stay, and only one acts.
                _retire(facts, item, share)
        for change in applied.changes_of([*shares, *applied.writes(db, item.id)], project):
            if isinstance(change, ScriptEntry):
                _count_catches(facts, item, change.fix["id"])


def _retire(facts: Facts, item: Suggestion, share: Attempt) -> None:
    db, attempts = facts.db, ledger.attempts(facts.db, item.id)
    own = [write for write in applied.writes(db, item.id) if write.step == share.step]
    personal, team = (
        applied.changes_of(own, item.project),
        applied.changes_of([share], item.project),
    )
    is_changed_since = any(
        a.id > share.id and a.step in item.rivals(share.step) and a.result in ("done", "undone")
        for a in attempts
    )
    if is_changed_since or not all(map(is_personal, own)):
        return
    lately = [s for s in facts.sessions.values() if s.ended >= clock.now() - _IN_USE]
    # A checkout that is on an older branch still needs the personal copy.
    roots = list(dict.fromkeys([item.project, *(session.root for session in lately)]))
    roots = [root for root in roots if is_here(root) and not is_bare(root)]
    unread = {
        a for c in team for a, its in teams_reading(c).items() if not its.is_read_in_subfolders
    }
    if own and any(s.agent in unread and s.cwd != s.root for s in lately):
        return
    if not (roots and all(_is_in_force(item, team, root, share.detail) for root in roots)):
        return
    others = applied.changes_of([write for write in applied.writes(db) if write not in own])
    going = [c for c in applied.unshared(personal, others) if not c.root or is_here(c.root)]
    # A command's file may have become the team's.
    going = [c for c in going if not (isinstance(c, OwnFile) and is_tracked(c.root, c.path))]
    if going and not load_settings().execution:
        return
    with locked(db.folder, "actions", wait=False) as is_free:
        if not is_free:
            return
        edits.write(edits.edits_for(db.folder, take_back=going), db.folder)
    for root in roots:
        shutil.rmtree(Path(git_folder(root), NOTES, CLAIMS), ignore_errors=True)
    with db.writing():
        write = (
            own[-1].id if own else ledger.begin_attempt(db, item.id, "apply", "WRITE", share.step)
        )
        for earlier in own[:-1]:
            ledger.end_attempt(db, earlier.id, "replaced")
        changes = msgspec.json.encode([moved(change, roots[0]) for change in team])
        ledger.make_the_teams(db, write, changes)
        ledger.end_attempt(db, write, "done", None if own else "It came through git.")
        kind = item.remedies[share.step].kind
        ledger.note(db, item, f"the team's {kind} took over{', and yours was retired' * bool(own)}")


def _is_in_force(item: Suggestion, team: Sequence[AnyChange], root: str, branch: str) -> bool:
    """Whether the agents that had the friction get the team's copy in that checkout."""
    changes = [moved(change, root) for change in team]
    draft, real = Draft(), os.path.realpath(root)
    if any(change.made(text := draft.of(change).before) != text for change in changes):
        return False
    if not _is_merged(changes, Repository(root), branch) or not all(
        is_tracked(real, os.path.realpath(change.path)) for change in changes
    ):
        return False
    if any(applied.obstacle_to(change, root, item.agents) for change in changes):
        return False
    rules = {os.path.realpath(change.path) for change in changes if isinstance(change, Block)}
    files = instruction_files(root, item.agents).items() if rules else ()
    readers = {each for file, some in files if os.path.realpath(file) in rules for each in some}
    return not rules or readers >= {*item.agents}


def _is_merged(changes: Sequence[AnyChange], git: Repository, branch: str) -> bool:
    """A look at the branch, under whatever name, is no merge. The person goes back to the trunk."""
    local = git.trunk.removeprefix("origin/")
    if not (trunk := next(filter(git.commit_at, filter(None, (local, git.trunk))), "")):
        return git.branch not in ("", branch)
    real = os.path.realpath(git.root)
    for change in changes:
        name = Path(os.path.realpath(change.path)).relative_to(real).as_posix()
        text = plain(git.ask("cat-file", "blob", f"{trunk}:{name}")) + "\n"
        if not text.strip() or (change.made(text) or "").strip() != text.strip():
            return False
    return True


def _count_catches(facts: Facts, item: Suggestion, shared_id: str) -> None:
    """From the script's own notes. Where those are gone, a log still shows each stopped call."""
    folder, known = facts.db.folder, applied.catches(facts.db.folder, item.id)
    new = sorted(set(_noted(facts, shared_id)) - set(known))
    unseen = sorted([*known, *new])
    calls = facts.calls_with((), said=f" {shared_id})")
    for at in sorted(call.at for call in calls if call.outcome == "blocked"):
        near = (t for t in unseen if -clock.MINUTE <= t - at <= SECONDS * 1000 + clock.MINUTE)
        if (same := next(near, None)) is None:
            new.append(at)
        else:
            unseen.remove(same)
    for at in new:
        record_catch(str(folder), str(item.id), at)


def _noted(facts: Facts, shared_id: str) -> Iterator[int]:
    roots = {facts.setup.project, *(session.root for session in facts.sessions.values())}
    for notes in {Path(git_folder(root), NOTES) for root in roots if is_here(root)}:
        if (notes / CATCHES).is_file():
            yield from applied.catches(notes, int(shared_id))
