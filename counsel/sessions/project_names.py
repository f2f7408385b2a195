"""What to call projects, or files, that are shown together."""

from collections import Counter
from collections.abc import Iterable

from counsel.core.projects import project_name


def names_of(projects: Iterable[str]) -> dict[str, str]:
    """Each one's name, with as many of the folders above it as tell it from the others."""
    every = list(dict.fromkeys(projects))
    paths = [project.replace("\\", "/").rstrip("/") or project for project in every]
    named = zip(every, file_names(paths), strict=True)
    return {project: name if "/" in name else project_name(project) for project, name in named}


def file_names(paths: list[str]) -> list[str]:
    """Bare names, with as many folders as it takes to tell them apart."""
    parts = [tuple(path.split("/")) for path in paths]
    tails = Counter(part[start:] for part in parts for start in range(len(part)))
    return [
        "/".join(next((p[-n:] for n in range(1, len(p)) if tails[p[-n:]] == 1), p)) for p in parts
    ]
