"""What Codex loads."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from counsel.agents.codex.profile import codex_home
from counsel.agents.loading import (
    LARGEST_FILE,
    Cut,
    HookForm,
    Loaded,
    Loading,
    Look,
    described,
    kind_of,
    name_of,
)
from counsel.core.documents import table, texts
from counsel.core.paths import shown
from counsel.core.projects import project_of

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_FALLBACKS = "project_doc_fallback_filenames"
_USUAL_LIMIT = 32 * 1024
_HOOKS = HookForm(
    ("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop"),
    ("Bash", "Edit", "Write"),
)


class CodexLoading(Loading):
    is_assumed = True
    keys: Mapping[str, str] = {
        "env": "shell_environment_policy.set",
        "servers": "mcp_servers",
        "sandbox": "sandbox_workspace_write",
    }

    def files(self, look: Look) -> Iterator[Loaded]:
        home = codex_home()
        yield from _instructions(look)
        users = [home / name for name in _NAMES if look.text(home / name).strip()]
        yield from map(Loaded, users[:1])
        for folder in look.upward():
            yield from look.each(
                folder, {f"{own}/skills/**/SKILL.md": "skill" for own in (".agents", ".codex")}
            )
        yield from look.each(Path.home(), {".agents/skills/**/SKILL.md": "skill"})
        yield from look.each(home, {"skills/[!.]*/**/SKILL.md": "skill"})  # but not its own
        for folder in (look.root / ".codex", home):
            yield from look.each(folder, {"{config.toml,hooks.json}": "settings"}, hooks=_HOOKS)
        for plugin in _plugins(look):
            yield from look.each(
                plugin, {"hooks/hooks.json": "settings"}, hooks=_HOOKS, is_plugins=True
            )

    def fallbacks(self, look: Look) -> list[str]:
        """A teammate may trust the project, whatever this person does."""
        files = (_users(look), look.data(look.root / ".codex/config.toml"))
        names = [name for each in files for name in texts(each.get(_FALLBACKS))]
        return [] if look.sees(look.root / "AGENTS.md") else names

    def why_unread(self, look: Look, file: Path, more: int) -> str:
        if file.name == "AGENTS.md" and look.sees(file.with_name(_NAMES[0])):
            return f"Codex reads {_NAMES[0]} in place of {shown(file)}."
        others = (f.path for f in _instructions(look) if not f.is_skipped and f.path != file)
        size = sum(len(_bytes_of(path)) for path in (file, *others) if path.name in _NAMES)
        if size + more > (limit := _byte_limit(look)):
            return f"Codex reads only the first {limit / 1024:,.0f} KB of {shown(file)}."
        return super().why_unread(look, file, more)

    def entry(self, file: Loaded, text: str) -> tuple[str, str] | None:
        found = described(text, name_of(file))
        return found and (str(file.path), f"{found[0]} {name_of(file)}/SKILL.md")


LOADING = CodexLoading()


def _byte_limit(look: Look) -> int:
    """For all of a project's instruction files together."""
    limit = _settings(look).get("project_doc_max_bytes")
    return limit if type(limit) is int and limit >= 0 else _USUAL_LIMIT


def _users(look: Look) -> dict[str, Any]:
    return look.data(codex_home() / "config.toml")


def _trust(look: Look) -> object:
    if look.is_alone:
        return "trusted"
    projects = table(_users(look).get("projects"))
    names = (look.project, os.path.realpath(look.root), project_of(look.project))
    return next(
        (table(projects[name]).get("trust_level") for name in names if name in projects), ""
    )


def _settings(look: Look) -> dict[str, Any]:
    own = look.data(look.root / ".codex/config.toml")
    return _users(look) | (own if own and _trust(look) == "trusted" else {})


def _instructions(look: Look) -> Iterator[Loaded]:
    if not look.is_here:
        return
    fallbacks = texts(_settings(look).get(_FALLBACKS))
    names = [*_NAMES, *(name for name in fallbacks if name == os.path.basename(name))]
    room = limit = _byte_limit(look)
    markers = texts(_users(look).get("project_root_markers", ".git"))
    for folder in look.upward(markers)[::-1]:
        found = [folder / name for name in dict.fromkeys(names) if look.sees(folder / name)]
        for path in found[:1]:
            if _trust(look) == "untrusted":
                why = "Codex does not load it, since you marked this project as untrusted."
                yield Loaded(path, is_skipped=True, why=why)
                continue
            raw = b"" if look.is_quick else _bytes_of(path)
            yield Loaded(path, kind_of(path), cut=_cut(raw, room, limit))
            room -= len(raw[:room]) if raw[:room].strip() else 0
        if [path.name for path in found[:2]] == list(_NAMES):
            why = "Codex does not load it, since AGENTS.override.md takes its place."
            yield Loaded(found[1], is_skipped=True, why=why)
    yield from look.each(look.root, {"CLAUDE.md": "instructions"}, is_skipped=True)


def _bytes_of(path: Path) -> bytes:
    if not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        return file.read(LARGEST_FILE)


def _cut(raw: bytes, room: int, limit: int) -> Cut | None:
    if not raw[room:].strip():
        return None
    column = len(raw[:room].rpartition(b"\n")[2].decode("utf-8-sig", "ignore"))
    shared = "" if room == limit else " of this file and those above it"
    why = f"Codex reads only the first {limit:,} bytes{shared}"
    return Cut(raw.count(b"\n", 0, room) + 1, column, why)


def _plugins(look: Look) -> Iterator[Path]:
    for key, plugin in table(_users(look).get("plugins")).items():
        name, _, market = key.partition("@")
        copies = look.files(codex_home() / "plugins/cache" / market / name, "*/hooks/hooks.json")
        if copies and table(plugin).get("enabled"):
            yield max(copies, key=os.path.getmtime).parents[1]
