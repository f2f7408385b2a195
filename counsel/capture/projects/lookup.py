"""From a folder to the project under which its sessions are recorded."""

import os

from counsel.core.projects import project_of, remote_of
from counsel.core.redaction import redact
from counsel.store import clues
from counsel.store.connection import Store


def project_at(db: Store, folder: str) -> str:
    """Unlike `project_of`, this knows that a second clone belongs with the first."""
    project = project_of(folder)
    real = project_of(os.path.realpath(folder)) if os.path.isabs(folder) else project
    known = clues.project_with(db, {redact(project), redact(real)}, remote_of(folder))
    return known or redact(project)
