"""Giving every session its project and root, whenever there is new evidence."""

from collections.abc import Sequence
from functools import cache

from counsel.capture.excluded.reach import remember_worktrees
from counsel.capture.projects.evidence import in_calls, on_disk, start_of
from counsel.capture.projects.groups import Group, Groups, folder_for
from counsel.core.events import Clue, Session
from counsel.core.exclusion import Exclusion, checkout_key
from counsel.core.projects import is_here, project_of
from counsel.core.redaction import redact
from counsel.core.worktrees import layout_of
from counsel.store import clues, withheld
from counsel.store.connection import Store
from counsel.store.record import current_revision
from counsel.store.stamps import Stamp


def assign_projects(
    db: Store, exclusion: Exclusion, also: Sequence[str] = (), *, afresh: bool = False
) -> None:
    """`also` are repositories to consider, though no recorded session ran in them."""
    with db.writing():
        since = clues.ASSIGNED.reached(db) or 0
        if _gather(db, clues.grown(db, since), since) or afresh or not since:
            clues.move(db, _places(db, exclusion, also))
        clues.ASSIGNED.keep(db, current_revision(db))


def _gather(db: Store, sessions: list[Session], since: int) -> bool:
    """Store the clues in what is new. Returns whether they could change a project."""
    seen = cache(lambda folder: list(on_disk(folder)))
    matters = False
    for session in sessions:
        if not (start := start_of(session)):
            continue
        matters |= bool(clues.add(db, [Clue(session.id, *clue) for clue in seen(start)]))
        shown = in_calls(start, clues.git_calls(db, session.id, since))
        has_news = bool(clues.add(db, [Clue(session.id, *clue) for clue in shown]))
        matters |= has_news and not is_here(start)
    remember_worktrees(db, {project_of(folder) for folder in {*map(start_of, sessions)}})
    return matters


def _places(db: Store, exclusion: Exclusion, also: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The project and root of each session for which either is wrong."""
    groups = Groups(clues.grown(db, -1), clues.strong(db), also)
    _trace(db, groups)
    places = {}
    for group in groups.all():
        if not group.sessions:
            continue
        project = redact(folder_for(group, groups.roots, exclusion))
        withheld.add_checkouts(db, _offshoots(group, project))
        for session in group.sessions:
            if (session.project, session.root) != (place := (project, groups.roots[session.id])):
                places[session.id] = place
    return places


def _offshoots(group: Group, project: str) -> list[tuple[int, str]]:
    """A live clone is the user's to exclude or not. Any other checkout goes with its project."""
    gone = (folder for folder in group.folders if not is_here(folder) or layout_of(folder))
    return [(checkout_key(redact(folder)), project) for folder in gone if folder != project]


def _trace(db: Store, groups: Groups) -> None:
    """This asks git, so its findings are kept, and it runs only when the question has changed."""
    if _question(groups).holds(db):
        return
    from counsel.capture.projects.tracing import Tracer

    candidates = [group for group in groups.all() if group.sessions or group.live]
    lost = [group for group in candidates if not group.live]
    for group, other in list(Tracer(db, candidates, groups.roots).trace(lost)):
        group, other = groups.now(group), groups.now(other)
        if group is not other and not (group.live and other.live):
            target = redact(folder_for(other, groups.roots, Exclusion([])))
            clues.add(db, [Clue(session.id, "traced", target) for session in group.sessions])
            groups.join(group, other)
    _question(groups).keep(db)


def _question(groups: Groups) -> Stamp:
    parts = [
        repr(sorted(group.live) or sorted((s.id, s.ended) for s in group.sessions))
        for group in groups.all()
        if group.live or not any(map(is_here, group.folders))
    ]
    return Stamp("traced", sorted(parts))
