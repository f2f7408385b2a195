"""From a folder to the project under which its sessions are recorded."""

import os

from counsel.core.path_spellings import as_on_disk, composed, real_path
from counsel.core.projects import project_of, remote_of
from counsel.core.redaction import redact
from counsel.store import clues, record
from counsel.store.connection import Store


def project_at(db: Store, folder: str) -> str:
    """Unlike `project_of`, this knows that a second clone belongs with the first."""
    return recorded_project_at(db, folder) or redact(project_of(folder))


def recorded_project_at(db: Store, folder: str) -> str:
    project = project_of(folder)
    real = project_of(real_path(folder)) if os.path.isabs(folder) else project
    # A path seldom holds a secret, and the redactor takes a while to start.
    names = {project, real, *(map(redact, (project, real)) if clues.has_redacted(db) else ())}
    return clues.project_with(db, names, remote_of(folder)) or _spelled_otherwise(db, real)


def _spelled_otherwise(db: Store, real: str) -> str:
    """A log has a folder as it was typed, which on some disks may be in any case."""
    wanted = composed(real).casefold()
    alike = (each for each in record.projects(db) if composed(each).casefold() == wanted)
    return next((each for each in alike if as_on_disk(each) == real), "")
