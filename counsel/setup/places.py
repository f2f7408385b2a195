"""Where the files of a setup are, and reading one. `Setup` asks which of them may be seen."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from counsel.core.paths import claude_home, codex_home, settings_file
from counsel.core.patterns import regex
from counsel.core.projects import is_here, is_within
from counsel.core.redaction import redact
from counsel.setup.rules import CLAUDE, OTHERS, Readers

Kind = Literal[
    "instructions", "command", "skill", "subagent", "memory", "settings", "hook", "tasks", "ci"
]
LARGEST_FILE = 1_000_000
CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_MOST_OF_A_KIND = 200
_IMPORT = regex(r"(?:^|\s)@([\w~./-]+\.md)\b")
_CODE = regex(r"^ *```.*?(?:^ *```|\Z)|`[^`\n]*`", re.M | re.S)
_IMPORT_HOPS = 4
_IN_CLAUDE_FOLDER: dict[str, Kind] = {
    "commands/**/*.md": "command",
    "skills/*/SKILL.md": "skill",
    "agents/*.md": "subagent",
    "settings.json": "settings",
    "settings.local.json": "settings",
    "hooks/*.*": "hook",
    "*.local.md": "hook",  # a plugin's own rules
}
_FOR_OTHERS: dict[str, Kind] = {
    ".agents/skills/*/SKILL.md": "skill",
    ".codex/config.toml": "settings",
    ".codex/hooks.json": "settings",
}
_FOR_ALL: dict[Kind, str] = {
    "tasks": "package.json Makefile justfile Justfile mise.toml .mise.toml Taskfile.yml "
    "mise-tasks/**/* .mise/tasks/**/*",
    "hook": ".husky/[a-z]* .githooks/* .pre-commit-config.yaml lefthook.yml conductor.json",
    "ci": ".github/workflows/*.yml .github/workflows/*.yaml .gitlab-ci.yml",
    "settings": ".mcp.json",
}


class Place(NamedTuple):
    path: Path
    kind: Kind
    readers: frozenset[Readers]  # empty for an instruction file that no agent loads


def places(project: str) -> list[Place]:
    """The project's first, then the user's own."""
    found = [Place(p, "instructions", frozenset(r)) for p, r in instruction_files(project).items()]
    claude, others = frozenset([CLAUDE]), frozenset([OTHERS])
    root = Path(project)
    if is_here(project):
        found += _matching(root / ".claude", _IN_CLAUDE_FOLDER, claude)
        found += _matching(root, _FOR_OTHERS, others)
        shared = {glob: kind for kind, globs in _FOR_ALL.items() for glob in globs.split()}
        found += _matching(root, shared, claude | others)
    if project:
        found += _matching(memory_folder(project), {"*.md": "memory"}, claude)
    found += _matching(claude_home(), _IN_CLAUDE_FOLDER, claude)
    found += _matching(codex_home(), {"config.toml": "settings"}, others)
    return list({place.path: place for place in reversed(found)}.values())[::-1]


def memory_folder(project: str) -> Path:
    slug = re.sub(r"[^A-Za-z0-9]", "-", project)[:255]  # No folder has a longer name.
    return claude_home() / "projects" / slug / "memory"


def _matching(folder: Path, globs: dict[str, Kind], readers: frozenset[Readers]) -> Iterator[Place]:
    for glob, kind in globs.items():
        for path in sorted(filter(_is_what_it_seems, folder.glob(glob)))[:_MOST_OF_A_KIND]:
            yield Place(path, kind, readers)


def _is_what_it_seems(path: Path) -> bool:
    """A repository could give a link to a key file the name of an instruction file."""
    return os.path.isfile(path) and Path(os.path.realpath(path)).suffix == path.suffix


def instruction_files(project: str) -> dict[Path, set[Readers]]:
    """Each file in force there, the project's first, and which agents read it."""
    files: dict[Path, set[Readers]] = {}
    names: dict[str, Path] = {}  # CLAUDE.md is often a link to AGENTS.md.
    for readers, found in ((CLAUDE, _claude_files(project)), (OTHERS, _other_files(project))):
        for file in filter(_is_what_it_seems, found):
            files.setdefault(names.setdefault(os.path.realpath(file), file), set()).add(readers)
    return files


def _claude_files(project: str) -> list[Path]:
    root = Path(project)
    files: list[Path] = []
    if is_here(project):
        files += filter(os.path.isfile, (root / name for name in CLAUDE_FILES))
        # A team on macOS or Windows may never notice that its name is in lower case.
        files = files or list(filter(os.path.isfile, (root / n.lower() for n in CLAUDE_FILES)))
        files = files or [root / "AGENTS.md"]
        files += sorted((root / ".claude/rules").rglob("*.md"))
    files += [claude_home() / "CLAUDE.md", *sorted((claude_home() / "rules").rglob("*.md"))]
    seen, newest = set(map(os.path.realpath, files)), files
    for _ in range(_IMPORT_HOPS):
        named = (p for file in filter(_is_what_it_seems, newest) for p in _imports(file, root))
        fresh = {real: p for p in named if (real := os.path.realpath(p)) not in seen}
        seen, newest = seen | set(fresh), list(fresh.values())[:_MOST_OF_A_KIND]
        files = files + newest
    return files


def _other_files(project: str) -> list[Path]:
    root = Path(project)
    own = (
        [_agents_file(root), *sorted(root.glob(".cursor/rules/*.mdc"))] if is_here(project) else []
    )
    return [*own, _agents_file(codex_home())]


def _agents_file(folder: Path) -> Path:
    override = folder / "AGENTS.override.md"
    return override if os.path.isfile(override) else folder / "AGENTS.md"


def imports_in(text: str) -> list[str]:
    """Claude Code takes nothing in a code span or a code block for an import."""
    return _IMPORT.findall(_CODE.sub("", text)) if "@" in text else []


def _imports(file: Path, root: Path) -> Iterator[Path]:
    """Only files in its own project or folder, so that a repository cannot name the user's own."""
    is_users = is_within(str(file), str(claude_home()))
    bounds = os.path.realpath(claude_home() if is_users else root)
    for name in imports_in(raw_text(file)):
        path = Path(os.path.normpath(file.parent / os.path.expanduser(name)))
        if is_within(os.path.realpath(path), bounds):
            yield path


def raw_text(file: Path) -> str:
    if not os.access(file, os.R_OK):
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as handle:
        return handle.read(LARGEST_FILE)


def redacted_text(file: Path) -> str:
    """Every line keeps its number."""
    clean = redact(text := raw_text(file))
    lost = text.count("\n") - clean.count("\n")
    return clean.replace("[redacted:private-key]", "[redacted:private-key]" + "\n" * lost, 1)


def files_stamp(project: str) -> list[tuple[str, int, int]]:
    """Different whenever the setup is."""
    paths = [place.path for place in places(project)]
    paths += filter(os.path.isfile, [Path(project, ".gitignore"), settings_file()])
    stats = ((str(path), path.stat()) for path in paths)
    return [(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats]
