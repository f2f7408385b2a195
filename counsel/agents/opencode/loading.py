"""What OpenCode 1 loads."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from counsel.agents.loading import Kind, Loaded, Loading, Look, described, kind_of, name_of
from counsel.agents.opencode.profile import opencode_home
from counsel.core.documents import front_matter, texts

NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_SETTINGS = ("opencode.json", "opencode.jsonc")
_IN_ITS_FOLDER: dict[str, Kind] = {
    "{skill,skills}/**/SKILL.md": "skill",
    "{command,commands}/**/*.md": "command",
    "{agent,agents}/**/*.md": "subagent",
}
_SHARED: dict[str, Kind] = {f"{own}/skills/**/SKILL.md": "skill" for own in (".claude", ".agents")}


class OpenCodeLoading(Loading):
    nested = ("AGENTS.md",)
    signs = (*_SETTINGS, ".opencode")
    keys: Mapping[str, str] = {"servers": "mcp"}

    def files(self, look: Look) -> Iterator[Loaded]:
        home, folders, users = opencode_home(), look.upward(or_all=True), own_settings(look)
        own = [
            folder / inner / name
            for folder in folders
            for inner in ("", ".opencode")
            for name in _SETTINGS
            if look.sees(folder / inner / name)
        ]
        named = [[f / name for f in folders if look.sees(f / name)] for name in NAMES]
        first, *hidden = [paths for paths in named if paths] or [[]]
        listed = [*first, *own_instructions(look), *_listed(look, folders, users, own)]
        yield from (Loaded(path, kind_of(path)) for path in dict.fromkeys(listed))
        for path in (path for paths in hidden for path in paths if path.name == "CLAUDE.md"):
            yield Loaded(path, is_skipped=True)
        # The last that it finds of a name wins.
        for rank, folder in enumerate([*(folder / ".opencode" for folder in folders), home]):
            yield from look.each(folder, _IN_ITS_FOLDER, rank=rank)
        for rank, folder in enumerate([*folders, Path.home()], 100):
            yield from look.each(folder, _SHARED, rank=rank)
        yield from (Loaded(path, "settings", has_comments=True) for path in (*own, *users))

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        if file.kind == "subagent" and front_matter(text).get("mode") != "primary":
            return described(text, name_of(file))
        return described(text) if file.kind == "skill" else None


LOADING = OpenCodeLoading()


def own_settings(look: Look) -> list[Path]:
    return list(filter(look.sees, (opencode_home() / n for n in ("config.json", *_SETTINGS))))


def own_instructions(look: Look) -> list[Path]:
    files = (opencode_home() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
    return list(filter(look.sees, files))[:1]


def _listed(look: Look, folders: list[Path], users: list[Path], own: list[Path]) -> Iterator[Path]:
    """The files that its settings name as `instructions`."""
    users = [file for file in users if "instructions" in look.data(file, ".jsonc")][-1:]
    for file in (*users, *own):
        for glob in texts(look.data(file, ".jsonc").get("instructions")):
            whole = Path(os.path.expanduser(glob) if glob.startswith("~/") else glob)
            if whole.is_absolute():
                found = look.files(whole.parent, whole.name)
            else:
                found = [path for folder in folders for path in look.files(folder, glob)]
            # A repository must not be able to name the user's own files.
            is_trusted = not look.holds(file)
            yield from (Path(os.path.normpath(p)) for p in found if is_trusted or look.holds(p))
