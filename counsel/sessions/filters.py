"""From the filters that a person types to those that the store takes."""

import os
from datetime import datetime, timedelta

from counsel.capture.projects.lookup import project_at
from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.events import Session
from counsel.core.path_spellings import comparable, composed, joined
from counsel.core.projects import project_name
from counsel.core.remotes import normalised
from counsel.core.settings import agent_named
from counsel.store import clues, record, upkeep
from counsel.store.connection import Store
from counsel.store.filters import Filters


def filters_from(
    db: Store,
    *,
    user: str | None = None,
    agent: str | None = None,
    project: str | None = None,
    model: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    days: int | None = None,
) -> Filters:
    """`until` is the last day to include."""
    start = clock.last_days(days).since if days else _millis(since)
    agent = agent and agent_named(agent)
    project = chosen_project(db, project)
    return Filters(user, agent, project, model, start, _millis(until, 1))


def _millis(day: datetime | None, later: int = 0) -> int | None:
    if day is None:
        return None
    within = min(max(day, datetime(1970, 1, 3)), datetime(2999, 1, 1))
    return int((within + timedelta(days=later)).timestamp() * 1000)


def chosen_project(db: Store, given: str | None) -> str | None:
    """The recorded project that a path, or a folder's name, stands for."""
    if given is None:
        return None
    known, given = record.projects(db), given.strip()
    path = os.path.abspath(os.path.expanduser(given))
    for candidate in (given, path):
        if candidate and candidate in known:
            return candidate
    # A bare name is not a subfolder of wherever the command happens to run.
    is_path = os.path.exists(path) or project_name(given) != given
    if is_path and (project := project_at(db, joined(os.getcwd(), given))) in known:
        return project
    # Where the folder is gone, no disk can say whether case matters.
    alike = [each for each in known if comparable(each).casefold() == comparable(path).casefold()]
    if len(alike) == 1 and not os.path.exists(alike[0]) and not os.path.exists(path):
        return alike[0]
    if named := project_called(db, given, upkeep.all_sessions(db)):
        return named
    names = ", ".join(sorted({project_name(project) for project in known if project})[:30])
    raise CounselError(f"No recorded project is {given}.", f"Recorded: {names or 'none yet'}")


def project_called(db: Store, given: str, sessions: list[Session]) -> str | None:
    """By its folder's name, or else by its remote or the name of another of its checkouts."""
    name = composed(given).rstrip("/\\").casefold()
    remote = f"/{normalised(given) or name}"
    for named in (
        {s.project for s in sessions if s.project == given},
        {s.project for s in sessions if composed(project_name(s.project)).casefold() == name},
        {project for project, origin in clues.origins(db) if f"/{origin}".endswith(remote)},
        {s.project for s in sessions if composed(project_name(s.root)).casefold() == name},
    ):
        if len(named := named - {""}) > 1:
            hint = "\n".join(sorted(named))
            raise CounselError(f"More than one project is called {given}.", hint)
        if named:
            return named.pop()
    return None
