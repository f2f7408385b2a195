"""Where the files of a setup are, and reading one. `Setup` asks which of them may be seen."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counsel.agents.loading import Kind, Loaded, Look, is_what_it_seems, known_agents, loading_of
from counsel.agents.loading import raw_text as raw_text
from counsel.core.path_spellings import as_on_disk
from counsel.core.paths import settings_file
from counsel.core.patterns import regex
from counsel.core.projects import is_within
from counsel.core.redaction import redact

Loads = dict[str, list[Loaded]]  # by agent, one for each time that it takes the file
_IMPORT = regex(r"(?:^|\s)@([\w~./-]+\.md)\b")
_CODE = regex(r"^ *```.*?(?:^ *```|\Z)|`[^`\n]*`", re.M | re.S)
_FOR_ALL: dict[Kind, str] = {
    "tasks": "package.json Makefile justfile Justfile mise.toml .mise.toml Taskfile.yml "
    "mise-tasks/**/* .mise/tasks/**/*",
    "hook": ".husky/[a-z]* .githooks/* .pre-commit-config.yaml lefthook.yml conductor.json",
    "ci": ".github/workflows/*.yml .github/workflows/*.yaml .gitlab-ci.yml",
}


class Place(NamedTuple):
    path: Path
    kind: Kind
    readers: frozenset[str]  # empty for an instruction file that no agent loads


def likely_agents(project: str) -> list[str]:
    """Those that a project is taken to use, where no session shows which it does."""
    return [
        agent
        for agent in known_agents()
        if (loading := loading_of(agent)).is_assumed
        or any(project and os.path.exists(os.path.join(project, sign)) for sign in loading.signs)
    ]


def survey(look: Look, agents: Iterable[str]) -> dict[Place, Loads]:
    """Each file, and how these agents take it. Instructions come first, and the project's first."""
    files: dict[object, Loads] = {}
    shared = list(_shared(look))
    for agent in agents:
        for file in (*loading_of(agent).files(look), *shared):
            if is_what_it_seems(file.path) and (file.kind != "imported" or look.holds(file.path)):
                # CLAUDE.md is often a link to AGENTS.md, and on some disks a name has any case.
                with suppress(OSError):
                    stat = file.path.stat()
                    key = (stat.st_dev, stat.st_ino) if stat.st_ino else file.path
                    files.setdefault(key, {}).setdefault(agent, []).append(file)
    found = {_place(loads): loads for loads in files.values()}
    order = sorted(
        found, key=lambda p: (p.kind != "instructions", not is_within(str(p.path), look.project))
    )
    return {place: found[place] for place in order}


def _shared(look: Look) -> Iterator[Loaded]:
    for kind, globs in _FOR_ALL.items():
        # Where case is ignored, `justfile` and `Justfile` both find the one file.
        found = (file.path for file in look.each(look.root, dict.fromkeys(globs.split(), kind)))
        named = (path.with_name(Path(as_on_disk(str(path))).name) for path in found)
        yield from (Loaded(path, kind) for path in dict.fromkeys(named))


def _place(loads: Loads) -> Place:
    every = (file for files in loads.values() for file in files)
    first = min(every, key=lambda f: (f.is_skipped, f.kind == "imported", f.kind != "instructions"))
    return Place(first.path, first.kind, readers_in(loads))


def readers_in(loads: Loads) -> frozenset[str]:
    return frozenset(a for a, files in loads.items() if not all(f.is_skipped for f in files))


def places(project: str, agents: Iterable[str] = ()) -> list[Place]:
    """For these agents, and for every one that the project's team is likely to use."""
    return list(survey(Look(project), dict.fromkeys([*likely_agents(project), *agents])))


def instruction_files(project: str, agents: Iterable[str] = ()) -> dict[Path, frozenset[str]]:
    """Each file in force there, the project's first, and which agents read it."""
    found = places(project, agents)
    return {path: readers for path, kind, readers in found if kind == "instructions" and readers}


def why_unread(project: str, agent: str, file: Path, more: int) -> str:
    """Why an agent would not get so many more bytes at the end of an instruction file, or ""."""
    return loading_of(agent).why_unread(Look(project), file, more)


def imports_in(text: str) -> list[str]:
    """The Markdown files that a text plainly means to import, whether or not a client would."""
    return _IMPORT.findall(_CODE.sub("", text)) if "@" in text else []


def redacted_text(file: Path) -> str:
    """Every line keeps its number."""
    clean = redact(text := raw_text(file))
    lost = text.count("\n") - clean.count("\n")
    return clean.replace("[redacted:private-key]", "[redacted:private-key]" + "\n" * lost, 1)


def files_stamp(project: str, agents: Collection[str] = ()) -> list[tuple[str, int, int]]:
    """Different whenever these agents' setup is, or any agent's. Most commands take it."""
    look = Look(project, is_quick=True)
    loadings = map(loading_of, agents or known_agents())
    files = [*(file for loading in loadings for file in loading.files(look)), *_shared(look)]
    paths = [
        *(str(f.path) for f in files),
        os.path.join(project, ".gitignore"),
        str(settings_file()),
    ]
    stats = ((path, os.stat(path)) for path in dict.fromkeys(paths) if os.path.isfile(path))
    return [(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats]
