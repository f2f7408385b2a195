"""What to call projects that are shown together."""

from collections.abc import Iterable

from counsel.core.projects import project_name
from counsel.sessions.story import file_names


def names_of(projects: Iterable[str]) -> dict[str, str]:
    """Each one's name, with as many of the folders above it as tell it from the others."""
    every = list(dict.fromkeys(projects))
    paths = [project.replace("\\", "/").rstrip("/") or project for project in every]
    named = zip(every, file_names(paths), strict=True)
    return {project: name if "/" in name else project_name(project) for project, name in named}
