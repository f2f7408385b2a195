"""Deleting recorded sessions. What the counselor made of them goes too."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from counsel.agents.registry import AGENTS
from counsel.capture.excluded import hidden_advice, set_aside
from counsel.capture.excluded.reach import exclusion_in
from counsel.capture.projects.lookup import project_at
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import TERMINAL, Event, Session
from counsel.core.exclusion import Exclusion
from counsel.core.locks import locked
from counsel.core.path_spellings import comparable, joined, native
from counsel.core.paths import shown
from counsel.core.projects import project_name, root_of
from counsel.core.settings import Settings
from counsel.sessions.filters import project_called
from counsel.store import bundles, record, upkeep, withheld
from counsel.store.connection import FILE_NAME, Store
from counsel.store.forgetting import Loss, forget
from counsel.terminal.archive import expired_recordings


@dataclass
class Pruning:
    sessions: list[Session] = field(default_factory=list)
    set_aside: list[Session] = field(default_factory=list)  # which have text that was set aside
    visits: list[Event] = field(default_factory=list)  # to the project, by other sessions
    folders: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.sessions or self.set_aside or self.visits)


def prunable(
    db: Store,
    settings: Settings,
    days: int | None,
    agents: Sequence[str],
    project: str | None,
    *,
    only_excluded: bool = False,
) -> Pruning:
    """With nothing asked for, only terminal recordings past their time."""
    stored = upkeep.all_sessions(db)
    if days is None and not (agents or project or only_excluded):
        expired = set(expired_recordings(db, settings))
        return Pruning([session for session in stored if session.id in expired])
    aside = list(map(set_aside.session_in, set_aside.bundles(db.folder)))
    folders = _folders(db, project, stored + aside) if project else []
    place = exclusion_in(db, folders)
    before = None if days is None else clock.now() - days * clock.DAY

    def is_due(session: Session) -> bool:
        return (before is None or session.ended < before) and session.agent in (
            agents or [session.agent]
        )

    def chosen(sessions: list[Session]) -> list[Session]:
        return [s for s in sessions if is_due(s) and (not project or _is_of(s, folders, place))]

    if only_excluded:
        return Pruning(set_aside=chosen(aside))
    pruning = Pruning(chosen(stored), chosen(aside), folders=folders)
    if project:
        others = {s.id for s in stored if is_due(s)} - {s.id for s in pruning.sessions}
        named = upkeep.events_naming(db, {project_name(folder) for folder in place.folders})
        pruning.visits = [e for e in named if e.session in others and place.touches(e)]
        pruning.set_aside += [
            session
            for bundle in set_aside.bundles(db.folder)
            if (session := set_aside.session_in(bundle)) not in pruning.set_aside
            and is_due(session)
            and any(map(place.touches, set_aside.events_in(bundle)))
        ]
        _refuse_a_near_miss(db, project, pruning)
    return pruning


def _is_of(session: Session, folders: list[str], place: Exclusion) -> bool:
    return session.project in folders or place.covers(session.project) or place.covers(session.cwd)


def _folders(db: Store, given: str, sessions: list[Session]) -> list[str]:
    """A checkout's root stands for its whole project; any other folder, only for what is in it."""
    path, given = native(joined(os.getcwd(), given.strip())), given.strip()
    is_path = project_name(given) != given.rstrip("/") or given in (".", "..", "~")
    named = None if is_path and os.path.isdir(path) else project_called(db, given, sessions)
    if named:
        return [named]
    if not (is_path or os.path.isdir(path)):
        names = ", ".join(sorted({project_name(s.project) for s in sessions if s.project})[:30])
        raise CounselError(f"No recorded project is {given}.", f"Recorded: {names or 'none yet'}")
    real = os.path.realpath(path) if os.path.isabs(path) else path
    roots = {comparable(path), comparable(real)}
    whole = {s.project for s in sessions if comparable(s.root) in roots and s.agent != TERMINAL}
    if root_of(real) == real:
        whole.add(project_at(db, real))
    return [path, *sorted(whole)]


def _refuse_a_near_miss(db: Store, given: str, pruning: Pruning) -> None:
    """Saying that there is nothing to prune would let the user think that the project is gone."""
    around = project_at(db, pruning.folders[0])
    if not pruning and around not in pruning.folders and around in record.projects(db):
        hint = f"To prune all of its project, give --project {shown(around)}"
        raise CounselError(f"No session ran in {given} itself.", hint)


def prune(db: Store, settings: Settings, pruning: Pruning) -> bool:
    """False while another process keeps the deleted pages in the write-ahead log."""
    place = exclusion_in(db, pruning.folders)
    with locked(db.folder, "sync"):
        # Files go first: once the sessions have left the store, nothing would point to them.
        for agent in AGENTS.values():
            drop = agent.reader_class().drop_copies
            for name in (s.id for s in pruning.sessions if s.agent == agent.name):
                drop(name, lambda call: True)
            for name in {event.session for event in pruning.visits}:
                drop(name, place.touches)
        with db.writing():
            for session in pruning.set_aside:
                if not record.session(db, session.id):
                    upkeep.mark_pruned(db, session.id, session.ended)
                set_aside.remove(db.folder, session)
            loss = _loss_of(db, pruning)
            upkeep.delete_sessions(db, [session.id for session in pruning.sessions])
            bundles.delete_events(db, pruning.visits)
            forget(loss, is_private=bool(pruning.folders))
            hidden_advice.erase(db, {*loss.sessions, *(s.id for s in pruning.set_aside)})
            gone = {session.project for session in pruning.sessions} - set(record.projects(db))
            private = exclusion_in(db, settings.exclude)
            withheld.drop_checkouts(db, [main for main in gone if not private.near([main])])
            upkeep.request_scrub(db)
        return upkeep.scrub(db)


def _loss_of(db: Store, pruning: Pruning) -> Loss:
    loss = Loss(db)
    for session in pruning.sessions:
        loss.add(session, record.events_of(db, session.id))
    for event in pruning.visits:
        if visitor := record.session(db, event.session):
            loss.add(visitor, [event])
    return loss


def store_bytes(db: Store) -> int:
    files = [*db.folder.glob(f"{FILE_NAME}*"), *db.folder.glob(f"{set_aside.FOLDER}/*")]
    return sum(file.stat().st_size for file in files)
