"""What the pages call each project."""

from collections.abc import Sequence

from counsel.sessions.story import file_names


def labels_of(projects: Sequence[str]) -> dict[str, str]:
    """A folder's name, with as many of the folders above it as tell it from the others."""
    paths = [project.replace("\\", "/").rstrip("/") or project for project in projects]
    return dict(zip(projects, file_names(paths), strict=True))
