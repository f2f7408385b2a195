"""What Gemini CLI loads, in a folder that is trusted."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from counsel.agents.gemini.profile import gemini_home
from counsel.agents.loading import (
    MOST_OF_A_KIND,
    HookForm,
    Imports,
    Kind,
    Loaded,
    Loading,
    Look,
    described,
    kind_of,
)
from counsel.core.documents import at, table, texts
from counsel.core.patterns import regex
from counsel.core.projects import is_within

_HOPS = 5
_IMPORT = regex(r"(?<![^ \t\n])@([A-Za-z./][^ \t\n]*)")
_CODE = regex(r"(`{1,20}).*?\1", re.S)
_HOOKS = HookForm(
    ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd"),
    project_variable="GEMINI_PROJECT_DIR",
)
_IN_A_FOLDER: dict[str, Kind] = {
    ".agents/skills/*/SKILL.md": "skill",
    ".gemini/skills/*/SKILL.md": "skill",
    ".gemini/commands/**/*.toml": "command",
    ".gemini/agents/*.md": "subagent",
}


class GeminiLoading(Loading):
    names = nested = ("GEMINI.md",)
    signs = ("GEMINI.md", ".gemini/settings.json")
    keys: Mapping[str, str] = {"servers": "mcpServers"}

    def files(self, look: Look) -> Iterator[Loaded]:
        home = gemini_home()
        settings = [
            *filter(look.sees, (look.root / ".gemini/settings.json", home / "settings.json"))
        ]

        def setting(key: str) -> Any:
            values = (at(look.data(path, ".jsonc"), key) for path in settings)
            return next((value for value in values if value is not None), None)

        given = (name.strip() for name in texts(setting("context.fileName")))
        # A repository must not be able to name the user's own files.
        names = [name for name in given if not os.path.isabs(name) and ".." not in name]
        folders = look.upward()
        paths = [f / name for f in (*folders, home) for name in (*names, "GEMINI.md")]
        for path in {os.path.realpath(p): p for p in paths[::-1] if look.sees(p)}.values():
            yield from islice(_with_imports(look, path, _bounds(path), ()), MOST_OF_A_KIND)
        yield from look.each(look.root, {"{AGENTS,CLAUDE}.md": "instructions"}, is_skipped=True)
        memory = memory_folders(look).get(look.project)
        for path in look.files(memory, "*.md") if memory else ():
            yield Loaded(path, "memory", is_index=path == index_in(path.parent))
        places = (
            (folder, *each) for folder in (look.root, home.parent) for each in _IN_A_FOLDER.items()
        )
        for rank, (folder, glob, kind) in enumerate(places):
            yield from look.each(folder, {glob: kind}, rank=rank)
        hooks = None if setting("hooksConfig.enabled") is False else _HOOKS
        yield from (Loaded(path, "settings", hooks=hooks, has_comments=True) for path in settings)

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        # A project's subagents wait for the person's consent.
        is_offered = file.kind == "skill" or (file.kind == "subagent" and file.rank > 3)
        return described(text) if is_offered else None


LOADING = GeminiLoading()


def index_in(memory: Path) -> Path:
    """The note that is sent at the start. A MEMORY.md would hide one of the older name."""
    usual, older = memory / "MEMORY.md", memory / "GEMINI.md"
    return older if older.is_file() and not usual.exists() else usual


def memory_folders(look: Look) -> dict[str, Path]:
    """For each folder that it has been started in."""
    slugs = table(look.data(gemini_home() / "projects.json").get("projects"))
    plain = {folder: slug for folder, slug in slugs.items() if re.fullmatch(r"[\w-]+", str(slug))}
    return {folder: gemini_home() / f"tmp/{slug}/memory" for folder, slug in plain.items()}


def _bounds(path: Path) -> str:
    found = (folder for folder in path.parents if os.path.exists(folder / ".git"))
    return os.path.realpath(next(found, path.parent))


def _with_imports(look: Look, path: Path, bounds: str, chain: tuple[Path, ...]) -> Iterator[Loaded]:
    """A file is sent again for each import of it."""
    imports, text = Imports(), look.text(path)
    yield Loaded(path, kind_of(path), imports=imports)
    code = _CODE.sub(lambda found: found[0].replace("@", "`"), text) if "@" in text else ""
    for name in _IMPORT.findall(code):
        target = Path(os.path.normpath(path.parent / name))
        if name.endswith("/") or not look.sees(target):
            continue
        if not is_within(os.path.realpath(target), bounds):
            imports[name] = "Gemini CLI imports nothing from outside the project"
        elif len(chain) == _HOPS:
            imports.setdefault(name, f"Gemini CLI follows imports for only {_HOPS} hops")
        else:
            imports[name] = ""
            if target not in chain:
                yield from _with_imports(look, target, bounds, (*chain, target))
